// The encrypted-file format in memory.
#include "tests/cipher/encrypted_model.hpp"

namespace manylane::test {
namespace {

Data counting(size_t size, uint8_t first = 0, size_t period = 256) {
  Data bytes(size);
  for (size_t i = 0; i < size; ++i) bytes[i] = static_cast<uint8_t>(first + i % period);
  return bytes;
}

constexpr const char* kDocumentedFile =
    "6d616e796c616e652d656e6301000000"
    "202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f"
    "73d69df1f36276a21f082c4d9dcd5e37e04a6b5f06ab29458bf6fb1be9";

TEST(EncryptedModel, GivesTheDocumentedVectorAndTheFixture) {
  EXPECT_EQ(hex(model_file(counting(32), counting(32, 32), bytes_of("Hello, world!"))),
            kDocumentedFile);
  const Data fixture = model_file(counting(32), counting(32, 32), counting(65549, 0, 251));
  EXPECT_EQ(hex(reference::digest("sha3-256", fixture)),
            "75a5adb48856bbfae3d381f81f7e2ceb17112b232131017eb11ea72d5ea35475");
}

MANYLANE_BACKEND_SUITE(Encrypted);

TEST_P(Encrypted, OpensTheDocumentedVector) {
  Data plaintext;
  ASSERT_OK(decrypt(counting(32), from_hex(kDocumentedFile), plaintext, options()));
  EXPECT_EQ(plaintext, bytes_of("Hello, world!"));
}

TEST_P(Encrypted, WritesWhatTheModelDoes) {
  for (const size_t size : {size_t{0}, size_t{1}, kSegment, kSegment + 9}) {
    const Data key = random_bytes(size % 2 == 0 ? 32 : 16, size);
    const Data plaintext = random_bytes(size);
    const Data file = encrypted(key, plaintext, options());
    EXPECT_TRUE(same_bytes(file, model_file(key, View(file).subspan(16, 32), plaintext)));
    Data opened;
    EXPECT_OK(decrypt(key, file, opened, options()));
    EXPECT_TRUE(same_bytes(opened, plaintext));
  }
}

TEST_P(Encrypted, SharesRunsOfSegmentsBetweenThreads) {
  const Data key = random_bytes(32);
  const Data plaintext = random_bytes(17 * kSegment + 5, 2);
  const Data file = encrypted(key, plaintext, options(3));
  const View header = View(file).first(kHeader);
  EXPECT_EQ(hex(View(file).last(21)),
            hex(model_segment(key, header, 17, true, View(plaintext).last(5))));
  Data opened;
  EXPECT_OK(decrypt(key, file, opened, TestOptions("cpu", 1)));
  EXPECT_TRUE(same_bytes(opened, plaintext));
  EXPECT_OK(decrypt(key, file, opened, options(3)));
  EXPECT_TRUE(same_bytes(opened, plaintext));
}

TEST(EncryptedFormat, EachFileHasItsOwnSalt) {
  const Data key = random_bytes(16);
  EXPECT_NE(encrypted(key, {}), encrypted(key, {}));
}

TEST(EncryptedFormat, SizesAreExactAndChecked) {
  for (const size_t size :
       {size_t{0}, size_t{1}, kSegment - 1, kSegment, kSegment + 1, size_t{1} << 40}) {
    EXPECT_EQ(manylane_decrypted_size(manylane_encrypted_size(size)), size);
  }
  EXPECT_EQ(manylane_encrypted_size(kSegment), kHeader + kSealedSegment);
  EXPECT_EQ(manylane_encrypted_size(SIZE_MAX - 1000), 0U);
  EXPECT_EQ(manylane_decrypted_size(5), 0U);

  Data bytes = random_bytes(200);
  const auto encrypt = [&](size_t key_size, size_t output_offset, size_t output_size) {
    return manylane_encrypt(bytes.data(), key_size, bytes.data(), 10, &bytes[output_offset],
                            output_size, nullptr);
  };
  EXPECT_STATUS(encrypt(20, 100, 74), MANYLANE_ERROR_ARGUMENT, "the key has 20 bytes");
  EXPECT_STATUS(encrypt(16, 100, 75), MANYLANE_ERROR_ARGUMENT, "must have 74");
  EXPECT_STATUS(encrypt(16, 0, 74), MANYLANE_ERROR_ARGUMENT, "overlaps");
  EXPECT_EQ(bytes, random_bytes(200));
}

TEST(EncryptedFormat, EveryFlippedBitAndEveryCutIsRefused) {
  const Data file = from_hex(kDocumentedFile);
  Data opened;
  for (size_t bit = 0; bit < 8 * file.size(); ++bit) {
    Data changed = file;
    changed[bit / 8] ^= 1 << bit % 8;
    EXPECT_STATUS(decrypt(counting(32), changed, opened),
                  bit < 8 * 16 ? MANYLANE_ERROR_FORMAT : MANYLANE_ERROR_AUTHENTICATION);
    EXPECT_EQ(opened, Data(13));
  }
  for (size_t size = 1; size < file.size(); ++size) {
    const GuardedBuffer cut(View(file).first(size));
    EXPECT_STATUS(decrypt(counting(32), cut.view(), opened), MANYLANE_ERROR_AUTHENTICATION,
                  "cut short");
  }
  EXPECT_STATUS(decrypt(counting(32), {}, opened), MANYLANE_ERROR_FORMAT, "empty");
}

TEST(EncryptedFormat, EachKindOfDamageIsNamed) {
  const Data key = random_bytes(32);
  const Data plaintext = random_bytes(16 * kSegment, 2);
  const Data file = encrypted(key, plaintext);
  const auto start_of = [](size_t segment) { return kHeader + segment * kSealedSegment; };
  const auto expect_refused = [&](const char* words, auto damage) {
    Data changed = file;
    damage(changed);
    Data opened;
    EXPECT_STATUS(decrypt(key, changed, opened, TestOptions("cpu", 2)),
                  MANYLANE_ERROR_AUTHENTICATION, words);
    EXPECT_TRUE(same_bytes(opened, Data(opened.size()))) << words;
  };
  expect_refused("wrong key",
                 [&](Data& bytes) { bytes = encrypted(random_bytes(32, 9), plaintext); });
  expect_refused("wrong key", [&](Data& bytes) { bytes[20] ^= 1; });
  expect_refused("segment 0 (bytes 48 to 65600) is damaged", [&](Data& bytes) { bytes[48] ^= 1; });
  expect_refused("segment 7 ",
                 [&](Data& bytes) { bytes[start_of(8) - 1] ^= 1, bytes[start_of(8)] ^= 1; });
  expect_refused("segment 3 ", [&](Data& bytes) {
    std::swap_ranges(&bytes[start_of(3)], &bytes[start_of(4)], &bytes[start_of(9)]);
  });
  expect_refused("segment 9 ", [&](Data& bytes) {
    bytes.erase(bytes.begin() + start_of(9), bytes.begin() + start_of(10));
  });
  expect_refused("segment 2 ", [&](Data& bytes) {
    std::copy_n(&encrypted(key, plaintext)[start_of(2)], kSealedSegment, &bytes[start_of(2)]);
  });
  for (const size_t segment : {1, 8, 11}) {
    expect_refused("cut short: there should be more",
                   [&](Data& bytes) { bytes.resize(start_of(segment)); });
    for (const size_t rest : {1, 15, 16, 1000}) {
      expect_refused("cut short", [&](Data& bytes) { bytes.resize(start_of(segment) + rest); });
    }
  }
  for (const size_t extra : {size_t{1}, size_t{16}, kSealedSegment}) {
    expect_refused("extended: it should end at byte 1048880",
                   [&](Data& bytes) { append(bytes, View(file).last(extra)); });
  }

  Data later = file;
  later[12] = 2;
  Data opened;
  EXPECT_STATUS(decrypt(key, later, opened), MANYLANE_ERROR_FORMAT, "version 2");
  EXPECT_STATUS(decrypt(key, plaintext, opened), MANYLANE_ERROR_FORMAT, "not a file that manylane");
}

}  // namespace
}  // namespace manylane::test
