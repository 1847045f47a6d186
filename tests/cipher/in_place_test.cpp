// Work in place that fails or is cancelled must not lose the only copy of the data.
#include "tests/cipher/sites.hpp"

namespace manylane::test {
namespace {

class PipoInPlace : public SiteTest {};

MANYLANE_SITE_SUITE(PipoInPlace);

TEST_P(PipoInPlace, WrongPaddingLeavesTheCiphertext) {
  const Data key = random_bytes(16), wrong_key = random_bytes(16, 5), iv = random_bytes(8, 3);
  for (const size_t size : {0, 7, 8, 100}) {
    const Data plain = random_bytes(size, 4);
    const Data ciphertext = reference_encrypt(MANYLANE_PIPO_CBC_PKCS7, key, iv, plain);
    ASSERT_GT(reference::pipo_cbc_decrypt(wrong_key, iv, ciphertext).back(), 8)
        << "valid by chance";
    const SiteBuffer text = buffer(ciphertext);
    size_t written = 0;
    const auto decrypt = [&](View with) {
      const auto parameters = pipo_parameters(MANYLANE_PIPO_CBC_PKCS7, MANYLANE_DECRYPT, with, iv);
      return manylane_pipo_crypt(&parameters, text.data(), text.size(), text.data(), text.size(),
                                 &written, options());
    };
    EXPECT_STATUS(decrypt(wrong_key), MANYLANE_ERROR_AUTHENTICATION, "padding");
    EXPECT_EQ(text.read(), ciphertext);
    ASSERT_OK(decrypt(key));
    EXPECT_EQ(text.read(written), plain);
  }
}

TEST_P(PipoInPlace, AStreamWithWrongPaddingLeavesItsLastBlock) {
  const Data key = random_bytes(16), iv = random_bytes(8, 2), ciphertext = random_bytes(24, 3);
  const auto parameters = pipo_parameters(MANYLANE_PIPO_CBC_PKCS7, MANYLANE_DECRYPT, key, iv);
  const SiteBuffer text = buffer(ciphertext);
  manylane_pipo* cipher = nullptr;
  ASSERT_OK(manylane_pipo_new(&parameters, options(), &cipher));
  EXPECT_OK(manylane_pipo_update(cipher, text.data(), 24, text.data(), 24, nullptr));
  EXPECT_STATUS(manylane_pipo_finish(cipher, text.data() + 16, 8, nullptr),
                MANYLANE_ERROR_AUTHENTICATION, "padding");
  manylane_pipo_free(cipher);
  Data restored = reference::pipo_cbc_encrypt(key, iv, text.read(16));
  append(restored, View(text.read()).last(8));
  EXPECT_EQ(restored, ciphertext);
}

// Long enough for several reports on any processor.
constexpr size_t kLongSize = size_t{48} << 20;

TestOptions with_progress(int answer) {
  TestOptions options("portable", 1);
  const manylane_progress_fn go_on = [](void*, const manylane_progress*) { return 0; };
  const manylane_progress_fn stop = [](void*, const manylane_progress*) { return 1; };
  require_ok(manylane_options_set_progress(options, answer == 0 ? go_on : stop, nullptr));
  return options;
}

TEST(PipoCancelled, OneMessageInPlaceRunsToItsEnd) {
  const Data key = random_bytes(16), iv = random_bytes(8, 2);
  Data text(kLongSize), apart(kLongSize);
  const auto crypt = [&](manylane_direction direction, Data& output) {
    const auto parameters = pipo_parameters(MANYLANE_PIPO_CBC, direction, key, iv);
    return manylane_pipo_crypt(&parameters, text.data(), kLongSize, output.data(), kLongSize,
                               nullptr, with_progress(1));
  };
  EXPECT_STATUS(crypt(MANYLANE_ENCRYPT, apart), MANYLANE_ERROR_CANCELLED);
  EXPECT_OK(crypt(MANYLANE_ENCRYPT, text));
  EXPECT_OK(crypt(MANYLANE_DECRYPT, text));
  EXPECT_TRUE(same_bytes(text, Data(kLongSize)));
}

// A long packet between two short ones, all in place.
TEST(PipoCancelled, ALongPacketStopsAndKeepsItsInput) {
  const Data key = random_bytes(32), nonces = random_bytes(3 * 8, 2);
  const Data plain = random_bytes(64 + kLongSize + 11, 3);
  Data text = plain, verdicts(3);
  const manylane_span texts[] = {{&text[0], 24}, {&text[64], kLongSize + 3}, {&text[32], 24}};
  const manylane_span rooms[] = {{&text[0], 32}, {&text[64], kLongSize + 11}, {&text[32], 32}};
  const auto run = [&](bool decrypt, const TestOptions& options) {
    const manylane_batch rows = manylane_batch_strided(nonces.data(), 8, 8, 3);
    const manylane_packets call{.keys = manylane_batch_strided(key.data(), 32, 0, 3),
                                .nonces = rows,
                                .associated = rows,
                                .inputs = manylane_batch_spans(decrypt ? rooms : texts, 3),
                                .outputs = manylane_batch_spans(rooms, 3)};
    return (decrypt ? manylane_pipo_decrypt_batch : manylane_pipo_encrypt_batch)(
        &call, verdicts.data(), options);
  };
  const auto expect_cancelled = [&](bool decrypt) {
    const Data before = text;
    EXPECT_STATUS(run(decrypt, with_progress(1)), MANYLANE_ERROR_CANCELLED);
    EXPECT_EQ(verdicts, (Data{1, 0, 0}));
    EXPECT_TRUE(same_bytes(View(text).subspan(32), View(before).subspan(32)));
    text = before;
  };
  expect_cancelled(false);
  ASSERT_OK(run(false, with_progress(0)));
  expect_cancelled(true);

  text.back() ^= 1;
  const Data forged = text;
  ASSERT_OK(run(true, with_progress(0)));
  EXPECT_EQ(verdicts, (Data{1, 0, 1}));
  EXPECT_TRUE(same_bytes(View(text).subspan(64), View(forged).subspan(64)));
}

// With a progress callback a long packet leaves the lanes, and without one it stays in them.
TEST(PipoLongPacket, HasOneResultWithOrWithoutProgress) {
  constexpr size_t kSize = (size_t{8} << 20) + 5;
  const Data key = random_bytes(16), plain = random_bytes(kSize, 2);
  const auto run = [&](View input, size_t size, const TestOptions& options) {
    Data output(size), verdict(1);
    const manylane_batch row = manylane_batch_strided(key.data(), 16, 0, 1);
    const manylane_packets call{row,
                                nullptr,
                                row,
                                row,
                                manylane_batch_strided(input.data(), input.size(), 0, 1),
                                manylane_batch_strided(output.data(), size, 0, 1),
                                5};
    require_ok((size == kSize ? manylane_pipo_decrypt_batch : manylane_pipo_encrypt_batch)(
        &call, verdict.data(), options));
    EXPECT_EQ(verdict[0], 1);
    return output;
  };
  const Data sealed = run(plain, kSize + 5, with_progress(0));
  EXPECT_TRUE(same_bytes(sealed, run(plain, kSize + 5, TestOptions("portable", 1))));
  EXPECT_TRUE(same_bytes(run(sealed, kSize, with_progress(0)), plain));
}

}  // namespace
}  // namespace manylane::test
