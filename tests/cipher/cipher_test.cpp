// ECB, CTR and CBC through the C API.
#include <algorithm>
#include <map>
#include <memory>

#include "tests/cipher/sites.hpp"

namespace manylane::test {
namespace {

constexpr manylane_pipo_mode kModes[] = {MANYLANE_PIPO_ECB, MANYLANE_PIPO_CTR, MANYLANE_PIPO_CBC,
                                         MANYLANE_PIPO_CBC_PKCS7};

using Cipher = std::unique_ptr<manylane_pipo, decltype(&manylane_pipo_free)>;

Cipher new_cipher(const manylane_pipo_parameters& parameters, const manylane_options* options) {
  manylane_pipo* cipher = nullptr;
  require_ok(manylane_pipo_new(&parameters, options, &cipher));
  return {cipher, manylane_pipo_free};
}

size_t size_for(manylane_pipo_mode mode, size_t size) {
  return mode == MANYLANE_PIPO_ECB || mode == MANYLANE_PIPO_CBC ? size / 8 * 8 : size;
}

class PipoCipher : public SiteTest {
 protected:
  struct Placement {
    bool in_place = false;
    size_t shift = 0;
    size_t threads = 0;
  };

  Data crypt(const manylane_pipo_parameters& parameters, View input, Placement how) const {
    Data padded(input.begin(), input.end());
    padded.resize(input.size() + 16, GuardedBuffer::kFill);
    const SiteBuffer from = buffer(padded, how.shift);
    const SiteBuffer other = buffer(Data(how.in_place ? 0 : padded.size(), GuardedBuffer::kFill));
    const SiteBuffer& to = how.in_place ? from : other;
    size_t written = 0;
    require_ok(manylane_pipo_crypt(&parameters, from.data(), input.size(), to.data(),
                                   input.size() + 8, &written, options(how.threads)));
    Data output = to.read();
    const size_t end = std::max(written, input.size());
    EXPECT_EQ(Data(output.begin() + end, output.end()),
              Data(output.size() - end, GuardedBuffer::kFill));
    output.resize(written);
    return output;
  }

  void expect_both_ways(manylane_pipo_mode mode, View key, View iv, View plaintext, View ciphertext,
                        Placement how) const {
    EXPECT_TRUE(same_bytes(crypt(pipo_parameters(mode, MANYLANE_ENCRYPT, key, iv), plaintext, how),
                           ciphertext));
    EXPECT_TRUE(same_bytes(crypt(pipo_parameters(mode, MANYLANE_DECRYPT, key, iv), ciphertext, how),
                           plaintext));
  }

  Data in_pieces(const manylane_pipo_parameters& parameters, View input, Random& random) const {
    const Cipher cipher = new_cipher(parameters, options());
    Data output;
    size_t written = 0;
    while (!input.empty()) {
      const size_t size = std::min(input.size(), random.below(random.below(3) == 0 ? 300 : 12));
      Data piece(input.begin(), input.begin() + size);
      piece.resize(size + 8);
      const SiteBuffer from = buffer(piece, random.below(8));
      const SiteBuffer other = buffer(piece);
      const SiteBuffer& to = random.below(2) == 0 ? from : other;
      require_ok(
          manylane_pipo_update(cipher.get(), from.data(), size, to.data(), size + 8, &written));
      append(output, to.read(written));
      input = input.subspan(size);
    }
    const SiteBuffer last = buffer(Data(8));
    require_ok(manylane_pipo_finish(cipher.get(), last.data(), 8, &written));
    append(output, last.read(written));
    return output;
  }
};

MANYLANE_SITE_SUITE(PipoCipher);

TEST_P(PipoCipher, GivesTheDesignersAnswers) {
  const Data key = from_hex("9722152ead201d7ed2289477dd16c46d3356d1260612a754b56da976a43a9a00");
  const Data plaintext = from_hex("2600271ef6528509");
  expect_both_ways(MANYLANE_PIPO_ECB, View(key).first(16), {}, plaintext,
                   from_hex("27035dad81296b6b"), {});
  expect_both_ways(MANYLANE_PIPO_ECB, key, {}, plaintext, from_hex("893852b66fae6d81"), {});
}

TEST_P(PipoCipher, PassesTheVectors) {
  SKIP_WITHOUT_VECTORS();
  const std::pair<const char*, manylane_pipo_mode> modes[] = {
      {"ecb", MANYLANE_PIPO_ECB}, {"ctr", MANYLANE_PIPO_CTR}, {"cbc", MANYLANE_PIPO_CBC_PKCS7}};
  for (const std::string cipher : {"pipo-128-", "pipo-256-"}) {
    for (const auto& [name, mode] : modes) {
      for (const Vector& line : read_vectors(cipher + name)) {
        SCOPED_TRACE(line.where);
        const Data key = line.bytes("key");
        const Data iv = line.has("iv") ? line.bytes("iv") : Data();
        if (!line.has("reject")) {
          expect_both_ways(mode, key, iv, line.bytes("msg"), line.bytes("out"), {});
          continue;
        }
        const SiteBuffer text = buffer(line.bytes("out"));
        const auto parameters = pipo_parameters(mode, MANYLANE_DECRYPT, key, iv);
        const bool has_blocks = text.size() != 0 && text.size() % 8 == 0;
        EXPECT_STATUS(manylane_pipo_crypt(&parameters, text.data(), text.size(), text.data(),
                                          text.size(), nullptr, options()),
                      has_blocks ? MANYLANE_ERROR_AUTHENTICATION : MANYLANE_ERROR_ARGUMENT);
      }
    }
  }
}

TEST_P(PipoCipher, AgreesWithTheReferenceAroundEveryWidth) {
  Random random(1);
  for (const size_t width : {8, 64, 128, 256, 512, 2048, 4096, 16384, 32768}) {
    for (const size_t size : {width - 8, width - 1, width, width + 9}) {
      for (const manylane_pipo_mode mode : kModes) {
        if (mode == MANYLANE_PIPO_CBC_PKCS7 && width > 512) continue;
        SCOPED_TRACE("mode " + std::to_string(mode) + ", size " + std::to_string(size));
        const Data key = random.bytes(random.below(2) == 0 ? 16 : 32);
        const Data iv = random.bytes(8);
        const Data plaintext = random.bytes(size_for(mode, size));
        expect_both_ways(
            mode, key, iv, plaintext, reference_encrypt(mode, key, iv, plaintext),
            {.in_place = random.below(2) == 0, .shift = random.below(2) * random.below(64)});
      }
    }
  }
}

// Long enough for several threads, and for several trips through the least GPU budget.
TEST_P(PipoCipher, SharesALongMessageBetweenThreads) {
  static std::map<manylane_pipo_mode, Data> expected;
  const Data iv = random_bytes(8, 2);
  for (const manylane_pipo_mode mode : {MANYLANE_PIPO_ECB, MANYLANE_PIPO_CTR, MANYLANE_PIPO_CBC}) {
    SCOPED_TRACE(mode);
    const Data key = random_bytes(mode == MANYLANE_PIPO_CTR ? 32 : 16, 3);
    const Data plaintext = random_bytes(size_for(mode, 500'003), 4);
    if (!expected.contains(mode)) expected[mode] = reference_encrypt(mode, key, iv, plaintext);
    expect_both_ways(mode, key, iv, plaintext, expected[mode], {.in_place = true, .threads = 3});
    const auto parameters = pipo_parameters(mode, MANYLANE_DECRYPT, key, iv);
    EXPECT_TRUE(
        same_bytes(crypt(parameters, expected[mode], {.in_place = true, .shift = 3}), plaintext));
  }
}

TEST_P(PipoCipher, GivesTheSameForAnySplit) {
  Random random(5);
  for (int round = 0; round < 6; ++round) {
    for (const manylane_pipo_mode mode : kModes) {
      const Data key = random.bytes(round % 2 == 0 ? 16 : 32);
      const Data iv = random.bytes(8);
      const Data plaintext = random.bytes(size_for(mode, random.below(600)));
      const Data ciphertext = reference_encrypt(mode, key, iv, plaintext);
      EXPECT_EQ(in_pieces(pipo_parameters(mode, MANYLANE_ENCRYPT, key, iv), plaintext, random),
                ciphertext);
      EXPECT_EQ(in_pieces(pipo_parameters(mode, MANYLANE_DECRYPT, key, iv), ciphertext, random),
                plaintext);
    }
  }
}

TEST_P(PipoCipher, SeeksToAnyByte) {
  const Data key = random_bytes(16);
  const uint64_t first = 0xfffffffffffffff0;
  const Data iv = counter_block(first);
  const Cipher cipher =
      new_cipher(pipo_parameters(MANYLANE_PIPO_CTR, MANYLANE_ENCRYPT, key, iv), options());
  for (const uint64_t offset :
       {uint64_t{125}, uint64_t{0}, uint64_t{7}, (uint64_t{1} << 35) + 3, ~uint64_t{0}}) {
    const Data stream =
        reference::pipo_ctr(key, counter_block(first + offset / 8), Data(offset % 8 + 40));
    const SiteBuffer text = buffer(Data(40));
    ASSERT_OK(manylane_pipo_seek(cipher.get(), offset));
    ASSERT_OK(manylane_pipo_update(cipher.get(), text.data(), 20, text.data(), 20, nullptr));
    ASSERT_OK(
        manylane_pipo_update(cipher.get(), text.data() + 20, 20, text.data() + 20, 20, nullptr));
    EXPECT_EQ(text.read(), Data(stream.end() - 40, stream.end())) << offset;
  }
}

TEST_P(PipoCipher, RefusesEveryKindOfWrongPadding) {
  const Data key = random_bytes(16);
  const Data iv = random_bytes(8, 2);
  const auto parameters = pipo_parameters(MANYLANE_PIPO_CBC_PKCS7, MANYLANE_DECRYPT, key, iv);
  for (const char* last :
       {"0000000000000000", "0909090909090909", "ffffffffffffffff", "8181818181818181",
        "0708080808080808", "0303030303030203", "0202020202020102"}) {
    Data padded = random_bytes(16, 3);
    append(padded, from_hex(last));
    const SiteBuffer input = buffer(reference::pipo_cbc_encrypt(key, iv, padded));
    const SiteBuffer output = buffer(Data(24, 1));
    size_t written = 1;
    EXPECT_STATUS(
        manylane_pipo_crypt(&parameters, input.data(), 24, output.data(), 24, &written, options()),
        MANYLANE_ERROR_AUTHENTICATION, "padding");
    EXPECT_EQ(written, 0U);
    EXPECT_EQ(output.read(), Data(24));
  }
}

TEST(PipoArguments, WrongLengthsAreRefusedByName) {
  const Data bytes = random_bytes(64);
  Data output(64, 1);
  const auto crypt = [&](manylane_pipo_mode mode, size_t key_size, size_t iv_size, size_t size,
                         size_t capacity) {
    const manylane_pipo_parameters parameters{
        mode, MANYLANE_ENCRYPT, {bytes.data(), key_size}, {bytes.data(), iv_size}};
    return manylane_pipo_crypt(&parameters, bytes.data(), size, output.data(), capacity, nullptr,
                               nullptr);
  };
  constexpr manylane_status kRefused = MANYLANE_ERROR_ARGUMENT;
  EXPECT_STATUS(crypt(MANYLANE_PIPO_CTR, 24, 8, 8, 8), kRefused, "the key has 24 bytes");
  EXPECT_STATUS(crypt(MANYLANE_PIPO_CTR, 0, 8, 8, 8), kRefused, "the key has 0 bytes");
  EXPECT_STATUS(crypt(MANYLANE_PIPO_CTR, 16, 16, 8, 8), kRefused,
                "the IV has 16 bytes, but CTR needs 8");
  EXPECT_STATUS(crypt(MANYLANE_PIPO_CBC, 16, 0, 8, 8), kRefused, "the IV has 0 bytes");
  EXPECT_STATUS(crypt(MANYLANE_PIPO_ECB, 16, 8, 8, 8), kRefused, "ECB takes none");
  EXPECT_STATUS(crypt(MANYLANE_PIPO_ECB, 16, 0, 20, 24), kRefused,
                "20 bytes, but ECB needs whole blocks");
  EXPECT_STATUS(crypt(MANYLANE_PIPO_CBC, 16, 8, 9, 16), kRefused, "CBC needs whole blocks");
  EXPECT_STATUS(crypt(MANYLANE_PIPO_CBC_PKCS7, 16, 8, 16, 23), kRefused, "needs 24");
  EXPECT_STATUS(crypt(MANYLANE_PIPO_CTR, 16, 8, SIZE_MAX, SIZE_MAX), kRefused, "input");
  EXPECT_STATUS(crypt(static_cast<manylane_pipo_mode>(0), 16, 8, 8, 8), kRefused, "mode");
  EXPECT_EQ(output, Data(64, 1));

  const auto parameters =
      pipo_parameters(MANYLANE_PIPO_ECB, MANYLANE_ENCRYPT, View(bytes).first(16));
  EXPECT_STATUS(
      manylane_pipo_crypt(&parameters, output.data(), 32, &output[8], 32, nullptr, nullptr),
      kRefused, "overlaps");
  EXPECT_STATUS(manylane_pipo_crypt(&parameters, nullptr, 8, output.data(), 8, nullptr, nullptr),
                kRefused, "NULL");
  EXPECT_STATUS(manylane_pipo_crypt(nullptr, nullptr, 0, nullptr, 0, nullptr, nullptr), kRefused,
                "NULL");
  EXPECT_OK(manylane_pipo_crypt(&parameters, nullptr, 0, nullptr, 0, nullptr, nullptr));
}

TEST(PipoArguments, AStreamOutlivesARefusalButNotItsEnd) {
  const Data key = random_bytes(16);
  const Data text = random_bytes(8, 2);
  const Cipher cipher =
      new_cipher(pipo_parameters(MANYLANE_PIPO_ECB, MANYLANE_ENCRYPT, key), nullptr);
  Data output(8);
  ASSERT_OK(manylane_pipo_update(cipher.get(), text.data(), 5, nullptr, 0, nullptr));
  EXPECT_STATUS(manylane_pipo_finish(cipher.get(), nullptr, 0, nullptr), MANYLANE_ERROR_ARGUMENT,
                "5 bytes");
  EXPECT_STATUS(manylane_pipo_seek(cipher.get(), 0), MANYLANE_ERROR_ARGUMENT, "only CTR");
  EXPECT_STATUS(manylane_pipo_update(cipher.get(), &text[5], 3, output.data(), 3, nullptr),
                MANYLANE_ERROR_ARGUMENT, "needs 8");
  ASSERT_OK(manylane_pipo_update(cipher.get(), &text[5], 3, output.data(), 8, nullptr));
  EXPECT_EQ(output, reference::pipo_ecb_encrypt(key, text));
  ASSERT_OK(manylane_pipo_finish(cipher.get(), nullptr, 0, nullptr));
  EXPECT_STATUS(manylane_pipo_update(cipher.get(), text.data(), 8, output.data(), 8, nullptr),
                MANYLANE_ERROR_STATE, "ended");
}

TEST(PipoArguments, KeygenGivesFreshKeysOfTheTwoSizes) {
  Data first(32);
  Data second(32);
  ASSERT_OK(manylane_keygen(first.data(), 32));
  ASSERT_OK(manylane_keygen(second.data(), 16));
  EXPECT_NE(hex(first.data(), 16), hex(second.data(), 16));
  EXPECT_NE(hex(&first[16], 16), hex(&second[16], 16));
  EXPECT_EQ(hex(&second[16], 16), hex(Data(16)));
  EXPECT_STATUS(manylane_keygen(first.data(), 24), MANYLANE_ERROR_ARGUMENT, "16 or 32");
}

}  // namespace
}  // namespace manylane::test
