// Keys and their files, refusals, and what is left of a secret.
#include "tests/sign/signing.hpp"
#include "tests/support/remains.hpp"
#include "text/key_file.hpp"

namespace manylane::test {
namespace {

class SlhDsa : public ::testing::Test {
 protected:
  manylane_status read_private(std::string_view pem) const {
    manylane_private_key* made = nullptr;
    const manylane_status status =
        manylane_private_key_from_pem(pem.data(), pem.size(), options_, &made);
    const PrivateKey read(made);
    EXPECT_EQ(status == MANYLANE_OK, made != nullptr);
    EXPECT_TRUE(made == nullptr || exported(manylane_private_key_to_pem, read) == pem_);
    return status;
  }

  manylane_status sign_with(const manylane_signing& signing, size_t size = 17088) const {
    Data signature(size);
    return manylane_slh_dsa_sign(key_.get(), &signing, "abc", 3, signature.data(), size, options_);
  }

  static std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (size_t at = text.find(from); at != text.npos; at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
    return text;
  }

  const TestOptions options_{unemulated_cpu(), 1};
  const PrivateKey key_ = generate(sign::find_set(kFastSet));
  const PublicKey public_key_ = public_key_of(key_);
  const std::string pem_ = exported(manylane_private_key_to_pem, key_);
  const std::string public_pem_ = exported(manylane_public_key_to_pem, public_key_);
};

TEST_F(SlhDsa, ListsItsSetsWithTheStandardsSizes) {
  const size_t sizes[] = {7856, 17088, 16224, 35664, 29792, 49856};
  for (size_t i = 0; i < std::size(sizes); ++i) {
    const Data raw(32 + i / 2 * 16);
    manylane_public_key* made = nullptr;
    ASSERT_OK(
        manylane_public_key_from_bytes(manylane_slh_dsa_list(i), raw.data(), raw.size(), &made));
    const PublicKey key(made);
    EXPECT_STREQ(manylane_public_key_name(made), manylane_slh_dsa_list(i));
    EXPECT_EQ(manylane_public_key_signature_size(made), sizes[i]);
  }
  EXPECT_EQ(manylane_slh_dsa_list(std::size(sizes)), nullptr);
}

TEST_F(SlhDsa, DrawsEverySeedAfresh) {
  std::string raw[2];
  for (std::string& bytes : raw) {
    manylane_private_key* made = nullptr;
    ASSERT_OK(manylane_private_key_generate(kFastSet, nullptr, 0, options_, &made));
    bytes = exported(manylane_private_key_to_bytes, PrivateKey(made));
  }
  for (size_t at = 0; at < 64; at += 16) EXPECT_NE(raw[0].substr(at, 16), raw[1].substr(at, 16));
}

TEST_F(SlhDsa, RefusesADamagedPrivateKey) {
  // SK.prf, at 16, has no part in the root.
  for (const size_t at : {0, 15, 32, 47, 48, 63}) {
    std::string raw = exported(manylane_private_key_to_bytes, key_);
    raw[at] ^= 4;
    manylane_private_key* made = nullptr;
    EXPECT_STATUS(manylane_private_key_from_bytes(kFastSet, raw.data(), 64, options_, &made),
                  MANYLANE_ERROR_FORMAT, "damaged");
  }
}

TEST_F(SlhDsa, ReadsPemAsPeopleSaveIt) {
  std::string wide = "\xFF\xFE";
  for (const char letter : replaced(pem_, "\n", "\r\n")) wide.append({letter, '\0'});
  for (const std::string& pem :
       {pem_, "\xEF\xBB\xBF" + pem_, wide, replaced(pem_, "\n", "\r"), replaced(pem_, "\n", " "),
        replaced(pem_, "\n", " \n\n\t"), replaced(pem_, "\n", "\xC2\xA0\n"),
        "Our key\n" + public_pem_ + pem_ + "priv:\n  00:01\n"}) {
    EXPECT_OK(read_private(pem));
  }
}

TEST_F(SlhDsa, SaysWhatIsWrongWithAPemFile) {
  const auto with_der = [&](auto change) {
    std::string der = text::from_pem("PRIVATE KEY", pem_, "key").text;
    change(der);
    return text::to_pem("PRIVATE KEY", der).text;
  };
  constexpr size_t kOidAt = 17;
  const std::pair<std::string, const char*> cases[] = {
      {"", "not a PEM file"},
      {public_pem_, "holds a PUBLIC KEY, where a PRIVATE KEY is needed"},
      {replaced(pem_, "PRIVATE", "ENCRYPTED PRIVATE"), "encrypted"},
      {replaced(pem_, "PRIVATE", "RSA PRIVATE"), "no line -----BEGIN PRIVATE KEY-----"},
      {pem_ + pem_, "more than one"},
      {pem_.substr(0, pem_.size() - 2), "truncated"},
      {replaced(pem_, "MFIC", "MF*C"), "not Base64"},
      {replaced(pem_, "MFIC",
                "MF\xC5\x89"
                "C"),
       "not Base64"},
      {replaced(pem_, "MFIC", "MFI"), "not Base64"},
      {with_der([](std::string& der) { der.clear(); }), "not an SLH-DSA key"},
      {with_der([](std::string& der) { der[kOidAt] = 17; }), "not an SLH-DSA key"},
      {with_der([](std::string& der) { der[kOidAt] = 21; }), "SHA-2"},
      {with_der([](std::string& der) { der[kOidAt] = 29; }), "slh-dsa-shake-192f"},
      {with_der([](std::string& der) { der += '\0'; }), "damaged"},
      {with_der([](std::string& der) { der.pop_back(); }), "damaged"},
      {with_der([](std::string& der) { der.back() ^= 1; }), "do not give the public key"}};
  for (const auto& [pem, words] : cases) {
    EXPECT_STATUS(read_private(pem), MANYLANE_ERROR_FORMAT, words);
  }
  EXPECT_STATUS(read_private(pem_ + std::string(65536, '\n')), MANYLANE_ERROR_LIMIT);
  manylane_public_key* made = nullptr;
  EXPECT_STATUS(manylane_public_key_from_pem(pem_.data(), pem_.size(), &made),
                MANYLANE_ERROR_FORMAT, "holds a PRIVATE KEY");
}

TEST_F(SlhDsa, RefusesWrongArguments) {
  const Data bytes(256);
  manylane_private_key* key = nullptr;
  manylane_public_key* public_key = nullptr;
  EXPECT_STATUS(manylane_private_key_generate("slh-dsa-sha2-128s", nullptr, 0, nullptr, &key),
                MANYLANE_ERROR_ALGORITHM, "slh-dsa-shake-128s");
  EXPECT_STATUS(manylane_private_key_generate(kFastSet, bytes.data(), 0, nullptr, &key),
                MANYLANE_ERROR_ARGUMENT, "48 bytes, not 0");
  EXPECT_STATUS(manylane_private_key_from_bytes(kFastSet, bytes.data(), 48, nullptr, &key),
                MANYLANE_ERROR_ARGUMENT, "64 bytes, not 48");
  EXPECT_STATUS(manylane_public_key_from_bytes(kFastSet, bytes.data(), 64, &public_key),
                MANYLANE_ERROR_ARGUMENT, "32 bytes, not 64");
  EXPECT_STATUS(sign_with({.context = Input(bytes)}), MANYLANE_ERROR_LIMIT, "255");
  EXPECT_STATUS(sign_with({.prehash = "md5"}), MANYLANE_ERROR_ALGORITHM, "sha3-256");
  EXPECT_STATUS(sign_with({.prehash = "sha256"}), MANYLANE_ERROR_ALGORITHM, "give its digest");
  EXPECT_STATUS(sign_with({.prehash = "sha256", .hashed = 1}), MANYLANE_ERROR_ARGUMENT, "not 3");
  EXPECT_STATUS(sign_with({.hashed = 1}), MANYLANE_ERROR_ARGUMENT, "prehash");
  EXPECT_STATUS(sign_with({}, 17087), MANYLANE_ERROR_ARGUMENT, "17088");
  EXPECT_STATUS(check(public_key_, {}, bytes), MANYLANE_ERROR_AUTHENTICATION, "17088 bytes");
  EXPECT_STATUS(check(public_key_, {}, Data(17088)), MANYLANE_ERROR_AUTHENTICATION, "not valid");
  EXPECT_STATUS(check(public_key_, {}, Data(17088), {.context = Input(bytes)}),
                MANYLANE_ERROR_AUTHENTICATION, "context");

  Data room(17088);
  EXPECT_STATUS(
      manylane_slh_dsa_sign(key_.get(), nullptr, &room[9], 1, room.data(), 17088, nullptr),
      MANYLANE_ERROR_ARGUMENT, "overlaps");
  const manylane_batch two = manylane_batch_strided(bytes.data(), 1, 1, 2);
  const manylane_batch three = manylane_batch_strided(bytes.data(), 1, 1, 3);
  EXPECT_STATUS(
      manylane_slh_dsa_verify_batch(public_key_.get(), nullptr, &two, &three, room.data(), nullptr),
      MANYLANE_ERROR_ARGUMENT, "3 signatures for 2 messages");
}

TEST_F(SlhDsa, ACancelledBatchLeavesZeros) {
  constexpr size_t kCount = 2000;
  const auto cancel = [](void* /*user*/, const manylane_progress* /*progress*/) { return 1; };
  ASSERT_OK(manylane_options_set_progress(options_, cancel, nullptr));
  const manylane_batch messages = manylane_batch_strided("abc", 3, 0, kCount);
  Data signatures(kCount * 17088, 1);
  EXPECT_STATUS(manylane_slh_dsa_sign_batch(key_.get(), nullptr, &messages, signatures.data(),
                                            signatures.size(), options_),
                MANYLANE_ERROR_CANCELLED);
  EXPECT_TRUE(signatures == Data(signatures.size()));
}

MANYLANE_ROW_SUITE(SlhDsaWiping);

TEST_P(SlhDsaWiping, SigningLeavesNoSeedOnTheStack) {
  if (std::getenv("MANYLANE_SANITIZER") != nullptr) GTEST_SKIP() << "a sanitizer moves the frames";
  const PrivateKey key = generate(kSmallSets[0]);
  const Data raw = bytes_of(exported(manylane_private_key_to_bytes, key));
  const TestOptions one_thread = options(1);
  signature_of(key, {}, {}, one_thread);  // the dynamic linker saves registers at a first call
  const Data stack = stack_after([&] { signature_of(key, {}, {}, one_thread); });
  // A word at a time, since lanes hold them apart.
  for (size_t at = 0; at < 32; at += 8) EXPECT_FALSE(holds(stack, View(raw).subspan(at, 8))) << at;
}

}  // namespace
}  // namespace manylane::test
