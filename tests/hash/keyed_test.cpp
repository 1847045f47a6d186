#include <cstring>
#include <manylane/manylane.hpp>

#include "tests/hash/places.hpp"

namespace manylane::test {
namespace {

class Keyed : public PlaceTest {
 protected:
  Data mac_batch(const Algorithm& mac, const manylane_batch& keys, const manylane_batch& messages,
                 const TestOptions& how = options()) {
    return output_of(keys.count * mac.digest_size(), [&](uint8_t* tags, size_t size) {
      return manylane_mac_batch(mac.get(), &keys, &messages, tags, size, how);
    });
  }
};

INSTANTIATE_TEST_SUITE_P(, Keyed, PlaceTest::places(), [](const auto& test) { return test.param; });

TEST_P(Keyed, AKeyOfAnySizeForEachMessage) {
  const std::vector<Data> keys =
      random_strings({0, 1, 31, 32, 72, 73, 128, 129, 131, 132, 163, 164, 256, 257, 9000});
  const std::vector<Data> messages =
      random_strings({300, 0, 1, 71, 72, 127, 128, 133, 134, 135, 165, 166, 255, 256, 5}, 2);
  for (const char* name :
       {"hmac-lsh-256-224", "hmac-lsh-512-384", "hmac-sha3-512", "kmac128", "kmacxof256"}) {
    const Data expected = joined(keys.size(), [&](size_t i) {
      return reference::digest(name, messages[i], {.key = keys[i]});
    });
    EXPECT_EQ(mac_batch(Algorithm(name), place_batch<int32_t>(keys), place_batch(messages)),
              expected)
        << name;
  }
}

// In GPU memory these are padded there.
TEST_P(Keyed, KeysThatFitOneBlock) {
  const std::vector<Data> keys = random_strings({0, 1, 3, 4, 8, 31, 32, 33, 64, 127, 128, 131});
  const std::vector<Data> messages = random_strings(std::vector<size_t>(keys.size(), 20), 2);
  for (const char* name : {"hmac-lsh-512-256", "hmac-sha3-256", "kmac128", "kmac256"}) {
    const Data expected = joined(keys.size(), [&](size_t i) {
      return reference::digest(name, messages[i], {.key = keys[i]});
    });
    EXPECT_EQ(mac_batch(Algorithm(name), place_batch(keys), place_batch(messages)), expected)
        << name;
  }
}

TEST_P(Keyed, StridedKeysOverSeveralSlices) {
  constexpr size_t kCount = 1700;
  const Data data = random_bytes(kCount * 140);
  const uint8_t* const placed = place(data);
  const auto row = [&](size_t start, size_t size) { return View(data).subspan(start, size); };
  // Keys of 132 bytes are a little too long for a GPU to pad.
  for (const auto& [size, stride] :
       {std::pair<size_t, size_t>{32, 40}, {132, 0}, {132, 8}, {132, 140}}) {
    const char* name = stride == 8 ? "kmac256" : "hmac-lsh-256-256";
    const Data expected = joined(kCount, [&, size = size, stride = stride](size_t i) {
      const View key = row(i * stride, size);
      return reference::digest(name, row(i, 9), {.key = Data(key.begin(), key.end())});
    });
    EXPECT_EQ(mac_batch(Algorithm(name), manylane_batch_strided(placed, size, stride, kCount),
                        manylane_batch_strided(placed, 9, 1, kCount), with_least_scratch()),
              expected)
        << stride;
  }
}

TEST_P(Keyed, OneKeyOverSeveralSlices) {
  constexpr size_t kCount = 17'000;
  const Data data = random_bytes(kCount + 8);
  const TestAlgorithm hmac("hmac-lsh-512-512", {.key = random_bytes(20)});
  const TestOptions cpu(unemulated_cpu());
  EXPECT_EQ(
      hash_batch(hmac, manylane_batch_strided(place(data), 8, 1, kCount), with_least_scratch()),
      joined(kCount, [&](size_t i) { return hmac.hash(View(data).subspan(i, 8), cpu); }));
}

TEST_P(Keyed, OneMessageAndAStream) {
  const Data message = random_bytes(700);
  const uint8_t* const placed = place(message);
  for (const char* name : {"hmac-lsh-256-256", "hmac-sha3-224", "kmac256", "kmacxof128"}) {
    const reference::Parameters parameters{.length = 300, .key = random_bytes(33), .custom = {1}};
    const TestAlgorithm mac(name, parameters);
    const Data expected = reference::digest(name, message, parameters);
    EXPECT_EQ(hash(mac, message), expected) << name;
    EXPECT_EQ(mac.hash_in_pieces({placed, message.size()}, {1, 290, 0, 100}, options()), expected);
  }
}

TEST_P(Keyed, Pbkdf2OfABatch) {
  const std::vector<Data> passwords = random_strings({0, 8, 128, 129, 300, 20, 1, 64, 9});
  const std::vector<Data> salts = random_strings({16, 0, 124, 128, 133, 600, 252, 255, 1}, 2);
  const manylane_batch password_batch = place_batch(passwords);
  const manylane_batch salt_batch = place_batch<int32_t>(salts);
  for (const auto& [name, size] :
       {std::pair<const char*, size_t>{"lsh-256-224", 57}, {"lsh-512-512", 1}, {"sha3-256", 64}}) {
    const TestAlgorithm hash(name);
    Data expected;
    for (size_t i = 0; i < salts.size(); ++i) {
      append(expected, reference::pbkdf2(name, passwords[i], salts[i], 5, size));
    }
    const Data keys = output_of(expected.size(), [&](uint8_t* to, size_t total) {
      return manylane_pbkdf2_batch(hash, &password_batch, &salt_batch, 5, to, total, options());
    });
    EXPECT_EQ(keys, expected) << name;
  }
}

TEST_P(Keyed, Pbkdf2OfAKeyLongerThanTheScratch) {
  const Data password = random_bytes(10);
  const Data salt = random_bytes(140, 2);
  const Data key = output_of(32 * 700 + 1, [&](uint8_t* to, size_t size) {
    return manylane_pbkdf2(TestAlgorithm("lsh-256-256"), place(password), password.size(),
                           place(salt), salt.size(), 2, to, size, with_least_scratch());
  });
  EXPECT_EQ(key, reference::pbkdf2("lsh-256-256", password, salt, 2, key.size()));
}

TEST(KeyedSlices, ThreadsTakeWholeSlicesOfShortMessages) {
  constexpr size_t kCount = 5000;
  const Data data = random_bytes(kCount + 16);
  const manylane_batch keys = manylane_batch_strided(data.data(), 16, 1, kCount);
  const manylane_batch messages = manylane_batch_strided(&data[1], 7, 1, kCount);
  Data tags(kCount * 32);
  Algorithm("kmac128").mac_batch(keys, messages, tags,
                                 Options().backend(unemulated_cpu()).threads(2));
  EXPECT_EQ(tags, joined(kCount, [&](size_t i) {
              return Algorithm("kmac128", {.key = {&data[i], 16}}).hash({&data[i + 1], 7});
            }));
}

TEST(KeyedSlices, KeysTooLargeToHoldTogetherAreTakenInTurn) {
  const Data data = random_bytes((9 << 20) + 2);
  const manylane_batch keys = manylane_batch_strided(data.data(), 9 << 20, 1, 3);
  const manylane_batch messages = manylane_batch_strided(data.data(), 5, 5, 3);
  Data tags(3 * 32);
  Algorithm("hmac-lsh-256-256").mac_batch(keys, messages, tags);
  EXPECT_EQ(tags, joined(3, [&](size_t i) {
              const Digest key = Algorithm("lsh-256-256").hash({&data[i], 9 << 20});
              return reference::hmac("lsh-256-256", key, View(data).subspan(5 * i, 5));
            }));
}

}  // namespace
}  // namespace manylane::test
