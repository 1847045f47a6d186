// Known answers and the plain reference, on every back end.
#include <numeric>

#include "tests/sign/signing.hpp"
#include "text/key_file.hpp"

namespace manylane::test {
namespace {

std::string_view as_text(const Data& data) {
  return {reinterpret_cast<const char*>(data.data()), data.size()};
}

class SlhDsaAnswers : public BackendTest {
 protected:
  // An "s" signature is millions of hashes, so the slower back ends leave those to the best one.
  static bool is_affordable(const sign::Set& set, const Vector& line) {
    if (line.text("op") == "verify" || line.text("op") == "spki") return true;
    if (is_emulated()) return set.n == 16 && set.height == 3 && line.text("op") != "sign";
    return set.height <= 4 || on_gpu() || backend() == manylane_cpu_backend();
  }

  static void check_line(const sign::Set& set, const Vector& line) {
    const runtime::Options where = api::resolve(options());
    const std::string& operation = line.text("op");
    const Data out = line.bytes("out");
    if (operation == "keygen") {
      const Data seed = line.bytes("seed");
      EXPECT_EQ(sign::PrivateKey::generate(set, bytes_in(seed), where).to_bytes().text,
                as_text(out));
    } else if (operation == "pkcs8") {
      const text::Secret pem = text::to_pem("PRIVATE KEY", as_text(out));
      const auto key = sign::PrivateKey::from_pem(pem.text, "key", where);
      EXPECT_EQ(key.to_bytes().text, as_text(line.bytes("key")));
      EXPECT_EQ(key.to_pem().text, pem.text);
    } else if (operation == "spki") {
      const text::Secret pem = text::to_pem("PUBLIC KEY", as_text(out));
      const auto key = sign::PublicKey::from_pem(pem.text, "key");
      EXPECT_EQ(hex(key.bytes().data, key.bytes().size), line.text("key"));
      EXPECT_EQ(key.to_pem().text, pem.text);
    } else if (operation == "sign") {
      check_signing(set, line, where);
    } else {
      ASSERT_EQ(operation, "verify");
      const sign::PublicKey key(set, bytes_in(line.bytes("key")));
      Data message;
      const sign::Framing framing = framing_of(line, message);
      EXPECT_EQ(verdict(key, framing, message, out, where), line.has("reject") ? 0 : 1);
    }
  }

  static void check_signing(const sign::Set& set, const Vector& line,
                            const runtime::Options& where) {
    const auto key = sign::PrivateKey::from_bytes(set, bytes_in(line.bytes("key")), where);
    Data message;
    const sign::Framing framing = framing_of(line, message);
    const Data randomness = line.has("rand") ? line.bytes("rand") : Data();
    Data signature(set.signature_size());
    sign::sign(std::array{&key}, framing, Messages::one(message.data(), message.size()),
               {randomness.empty(), randomness.data()}, signature.data(), where);
    EXPECT_TRUE((line.has("digest") ? reference::digest("sha3-256", signature) : signature) ==
                line.bytes("out"));
    EXPECT_EQ(verdict(key.public_key(), framing, message, signature, where), 1);
  }

  // Python's tests have the lines with SHA-2, since hashlib computes it.
  static bool needs_sha2(const Vector& line) {
    if (!line.has("prehash")) return false;
    return !line.text("prehash").starts_with("sha3-") && !line.text("prehash").starts_with("shake");
  }

  static sign::Framing framing_of(const Vector& line, Data& message) {
    message = line.bytes("msg");
    const Data context = line.has("context") ? line.bytes("context") : Data();
    if (line.has("prehash")) return {as_text(context), line.text("prehash"), false};
    sign::Framing framing(as_text(context));
    if (line.has("internal")) framing.header.clear();
    return framing;
  }

  static int verdict(const sign::PublicKey& key, const sign::Framing& framing, View message,
                     View signature, const runtime::Options& where) {
    uint8_t verdict = 2;
    sign::verify(key, framing, Messages::one(message.data(), message.size()),
                 Messages::one(signature.data(), signature.size()), &verdict, where);
    return verdict;
  }
};
INSTANTIATE_TEST_SUITE_P(, SlhDsaAnswers, ::testing::ValuesIn(all_backends()),
                         [](const auto& test) { return test.param; });

TEST_P(SlhDsaAnswers, MatchTheVectors) {
  SKIP_WITHOUT_VECTORS();
  size_t checked = 0;
  for (const sign::Set& set : sign::sets()) {
    for (const Vector& line : read_vectors(set.name)) {
      if (!is_affordable(set, line) || needs_sha2(line)) continue;
      SCOPED_TRACE(line.where);
      check_line(set, line);
      ++checked;
    }
  }
  EXPECT_GE(checked, 25U);
}

// The signature's SHA3-256 is from OpenSSL 3.5.
TEST_P(SlhDsaAnswers, MatchOneWithoutTheVectors) {
  Data seed(48);
  std::iota(seed.begin(), seed.end(), 0);
  manylane_private_key* made = nullptr;
  ASSERT_OK(manylane_private_key_generate("SLH_DSA-SHAKE-128F", seed.data(), seed.size(), options(),
                                          &made));
  const PrivateKey key(made);
  EXPECT_EQ(hex(bytes_of(exported(manylane_private_key_to_bytes, key))),
            hex(seed) + "a90e4715b9a925c332801767fd786371");
  const Data signature = signature_of(key, bytes_of("abc"), {.deterministic = 1}, options());
  EXPECT_EQ(hex(reference::digest("sha3-256", signature)),
            "a31c9c7b3c16377d4757b949516db326e9b27cb34af9f4ab159bc125de87b2e6");
  EXPECT_OK(check(public_key_of(key), bytes_of("abc"), signature, {}, options()));
}

TEST_P(SlhDsaAnswers, MatchTheReferenceOnSmallSets) {
  Random random(205);
  for (const sign::Set& set : kSmallSets) {
    const reference::SlhDsaSet same{set.n, set.layers, set.height, set.fors_height, set.fors_trees};
    const Data seed = random.bytes(set.seed_size());
    const Data raw = reference::slh_dsa_key(same, seed);
    const PrivateKey key(new manylane_private_key{
        sign::PrivateKey::generate(set, bytes_in(seed), api::resolve(options()))});
    ASSERT_EQ(bytes_of(exported(manylane_private_key_to_bytes, key)), raw);
    // With the context, what stands before the message ends before, at and after a block's end.
    for (const size_t head : {size_t{135}, size_t{136}, size_t{137}, size_t{272}}) {
      const Data context = random.bytes(head - 2 - set.bytes(2 + random.below(2)));
      const Data message = random.bytes(random.below(300));
      Data framed = {0, static_cast<uint8_t>(context.size())};
      append(framed, context);
      append(framed, message);
      const manylane_signing signing{.context = Input(context), .deterministic = 1};
      const Data signature = signature_of(key, message, signing, options(3));
      EXPECT_TRUE(signature ==
                  reference::slh_dsa_sign(same, raw, framed, View(raw).subspan(2 * set.n, set.n)))
          << set.name << ", a context of " << context.size();
      EXPECT_OK(check(public_key_of(key), message, signature, signing, options()));
    }
  }
}

}  // namespace
}  // namespace manylane::test
