// Batches wherever they can run, and what a verifier must reject.
#include <set>

#include "tests/sign/signing.hpp"

namespace manylane::test {
namespace {

class SlhDsaBatches : public PlaceTest {
 protected:
  Data sign_all(const PrivateKey& key, const std::vector<Data>& messages,
                const manylane_signing& signing, const TestOptions& how) {
    const manylane_batch batch = place_batch(messages);
    return output_of(
        messages.size() * key->key.set().signature_size(), [&](uint8_t* to, size_t size) {
          return manylane_slh_dsa_sign_batch(key.get(), &signing, &batch, to, size, how);
        });
  }

  Data verdicts(const PublicKey& key, const std::vector<Data>& messages,
                const std::vector<Data>& signatures, const manylane_signing& signing = {}) {
    const manylane_batch texts = place_batch(messages);
    const manylane_batch given = place_batch<int32_t>(signatures);
    return output_of(messages.size(), [&](uint8_t* to, size_t /*size*/) {
      return manylane_slh_dsa_verify_batch(key.get(), &signing, &texts, &given, to,
                                           with_least_scratch(3));
    });
  }
};
INSTANTIATE_TEST_SUITE_P(, SlhDsaBatches, PlaceTest::places(),
                         [](const auto& test) { return test.param; });

TEST_P(SlhDsaBatches, SignAsOneCallDoes) {
  const std::vector<Data> messages = random_strings({0, 1, 85, 86, 87, 136, 1000, 3, 3, 70, 9});
  const Data context = random_bytes(255);
  for (const sign::Set& set : kSmallSets) {
    const PrivateKey key = generate(set);
    for (const char* prehash : {static_cast<const char*>(nullptr), "shake256"}) {
      const manylane_signing signing{Input(context), prehash, 0, 1};
      const Data expected = joined(
          messages.size(), [&](size_t i) { return signature_of(key, messages[i], signing); });
      EXPECT_TRUE(sign_all(key, messages, signing, prehash ? options() : with_least_scratch()) ==
                  expected);
    }
  }
}

TEST_P(SlhDsaBatches, SignWithAKeyEach) {
  const sign::Set& set = kSmallSets[1];
  const PrivateKey keys[] = {generate(set, 1), generate(set, 2), generate(set, 3)};
  const std::vector<Data> messages = random_strings({0, 200, 3, 3, 3, 3, 70});
  std::vector<const manylane_private_key*> each;
  for (size_t i = 0; i < messages.size(); ++i) each.push_back(keys[i % 3].get());
  const manylane_signing signing{.deterministic = 1};
  const manylane_batch batch = place_batch(messages);
  const Data found =
      output_of(messages.size() * set.signature_size(), [&](uint8_t* to, size_t size) {
        return manylane_slh_dsa_sign_batch_with_keys(each.data(), &signing, &batch, to, size,
                                                     with_least_scratch());
      });
  EXPECT_TRUE(found == joined(messages.size(), [&](size_t i) {
                return signature_of(keys[i % 3], messages[i], signing);
              }));
}

TEST_P(SlhDsaBatches, WriteAtAnyAlignment) {
  const PrivateKey key = generate(kSmallSets[0]);
  const manylane_signing signing{.deterministic = 1};
  const Data signature = signature_of(key, {}, signing);
  for (const size_t skip : {1, 4}) {
    const Data found = output_of(skip + signature.size() + 1, [&](uint8_t* to, size_t /*size*/) {
      return manylane_slh_dsa_sign(key.get(), &signing, nullptr, 0, to + skip, signature.size(),
                                   options());
    });
    Data expected(found.size(), 0xa5);
    std::ranges::copy(signature, &expected[skip]);
    EXPECT_TRUE(found == expected);
  }
}

TEST_P(SlhDsaBatches, HedgeEachSignature) {
  const PrivateKey key = generate(kSmallSets[0]);
  const std::vector<Data> messages(2, bytes_of("the same"));
  const size_t size = kSmallSets[0].signature_size();
  std::vector<Data> signatures;
  for (int call = 0; call < 2; ++call) {
    const Data both = sign_all(key, messages, {}, options());
    signatures.emplace_back(both.data(), both.data() + size);
    signatures.emplace_back(both.data() + size, both.data() + 2 * size);
  }
  EXPECT_EQ(std::set(signatures.begin(), signatures.end()).size(), 4U);
  EXPECT_EQ(verdicts(public_key_of(key), std::vector(4, messages[0]), signatures), Data(4, 1));
}

TEST_P(SlhDsaBatches, RejectAFlippedBitInEveryValueAndAnyOtherSize) {
  Random random(17);
  for (const sign::Set& set : kSmallSets) {
    const PrivateKey key = generate(set);
    const Data message = random.bytes(40);
    const Data sound = signature_of(key, message, {.deterministic = 1});
    std::vector<Data> signatures;
    for (size_t at = 0; at < sound.size(); at += set.n) {
      signatures.push_back(sound);
      signatures.back()[at + random.below(set.n)] ^= 1 << random.below(8);
      if (random.below(8) == 0) signatures.push_back(sound);
    }
    for (const size_t size : {size_t{0}, size_t{5}, sound.size() - 1, sound.size() + 1, kMiB}) {
      signatures.emplace_back(sound).resize(size);
    }
    signatures.push_back(sound);
    Data expected;
    for (const Data& signature : signatures) expected.push_back(signature == sound ? 1 : 0);
    EXPECT_EQ(verdicts(public_key_of(key), std::vector(signatures.size(), message), signatures),
              expected);
  }
}

TEST_P(SlhDsaBatches, TakeAKeyEach) {
  const sign::Set& set = sign::find_set(kFastSet);
  const PrivateKey keys[] = {generate(set, 1), generate(set, 2)};
  const Data message = bytes_of("abc");
  const Data first = signature_of(keys[0], message);
  const Data second = signature_of(keys[1], message);
  const Data one = bytes_of(exported(manylane_public_key_to_bytes, public_key_of(keys[0])));
  const Data other = bytes_of(exported(manylane_public_key_to_bytes, public_key_of(keys[1])));
  Data longer = one;
  longer.push_back(0);
  const manylane_batch public_keys = place_batch({one, other, other, {}, longer, one});
  const manylane_batch signatures = place_batch({first, second, first, first, first, first});
  const manylane_batch messages = manylane_batch_strided(place(message), 3, 0, 6);
  const Data found = output_of(6, [&](uint8_t* to, size_t /*size*/) {
    return manylane_slh_dsa_verify_batch_with_keys(kFastSet, &public_keys, nullptr, &messages,
                                                   &signatures, to, options());
  });
  EXPECT_EQ(found, (Data{1, 1, 0, 0, 0, 1}));
}

TEST_P(SlhDsaBatches, BindTheContextAndThePrehash) {
  const PrivateKey key = generate(kSmallSets[0]);
  const Data message = bytes_of("abc");
  const Data digest = reference::digest("sha3-256", message);
  const manylane_signing ways[] = {{},
                                   {.context = Input("a")},
                                   {.context = Input("b")},
                                   {.prehash = "sha3-256"},
                                   {.prehash = "shake128"},
                                   {.context = Input("a"), .prehash = "sha3-256"}};
  std::vector<Data> signatures;
  for (const manylane_signing& way : ways) signatures.push_back(signature_of(key, message, way));
  const PublicKey public_key = public_key_of(key);
  const std::vector messages(signatures.size(), message);
  for (size_t i = 0; i < signatures.size(); ++i) {
    Data expected(signatures.size());
    expected[i] = 1;
    EXPECT_EQ(verdicts(public_key, messages, signatures, ways[i]), expected);
  }
  const std::vector digests(signatures.size(), digest);
  EXPECT_EQ(verdicts(public_key, digests, signatures, {.prehash = "sha3-256", .hashed = 1}),
            (Data{0, 0, 0, 1, 0, 0}));
  EXPECT_EQ(verdicts(public_key, digests, signatures, {.prehash = "sha256", .hashed = 1}), Data(6));
  EXPECT_EQ(verdicts(public_key, messages, signatures, {.context = Input(Data(256))}), Data(6));
}

TEST_P(SlhDsaBatches, GoOnPastTheMessagesThatAreHashedAtOnce) {
  if (is_emulated()) GTEST_SKIP() << "too many signatures for emulated kernels";
  constexpr size_t kCount = 65536 + 3;
  constexpr sign::Set kLeastSet{{16, 2, 1, 4, 8}, "least", 0};
  const PrivateKey key = generate(kLeastSet);
  const Data signature = signature_of(key, bytes_of("a"));
  Data messages(kCount, 'b');
  Data expected(kCount);
  for (const size_t valid : {size_t{1}, kCount - 2}) {
    messages[valid] = 'a';
    expected[valid] = 1;
  }
  const manylane_batch texts = manylane_batch_strided(place(messages), 1, 1, kCount);
  const manylane_batch given =
      manylane_batch_strided(place(signature), signature.size(), 0, kCount);
  const Data found = output_of(kCount, [&](uint8_t* to, size_t /*size*/) {
    return manylane_slh_dsa_verify_batch(public_key_of(key).get(), nullptr, &texts, &given, to,
                                         options(0));
  });
  EXPECT_TRUE(found == expected);
}

TEST_P(SlhDsaBatches, MayBeEmpty) {
  const PrivateKey key = generate(kSmallSets[0]);
  EXPECT_TRUE(sign_all(key, {}, {}, options()).empty());
  EXPECT_TRUE(verdicts(public_key_of(key), {}, {}).empty());
}

}  // namespace
}  // namespace manylane::test
