// Encrypting between paths, descriptors and pipes.
#include <fcntl.h>

#include <thread>

#include "tests/cipher/encrypted_model.hpp"
#include "tests/support/descriptors.hpp"
#include "text/digits.hpp"

namespace manylane::test {
namespace {

class EncryptedFile : public ::testing::Test {
 protected:
  using Call = decltype(&manylane_encrypt_file);

  manylane_status run(Call call, manylane_endpoint input, manylane_endpoint output) const {
    return call(key_.data(), key_.size(), &input, &output, options_);
  }

  manylane_status run(Call call, const std::string& input, const std::string& output) const {
    return run(call, {input.c_str()}, manylane_endpoint{output.c_str()});
  }

  const Data key_ = random_bytes(32);
  const TestOptions options_{"cpu", 3};
  TemporaryFolder folder_;
};

TEST_F(EncryptedFile, AgreesWithMemoryAtEveryBoundaryAndReplacesItsInput) {
  for (const size_t size : {size_t{0}, size_t{1}, 8 * kSegment - 1, 8 * kSegment, 8 * kSegment + 1,
                            32 * kSegment, 41 * kSegment + 7}) {
    SCOPED_TRACE(size);
    const Data plaintext = random_bytes(size, size);
    const std::string path = folder_.write("file", plaintext);
    ASSERT_OK(run(manylane_encrypt_file, path, path));
    Data opened;
    EXPECT_OK(decrypt(key_, read_file(path), opened));
    EXPECT_TRUE(same_bytes(opened, plaintext));
    ASSERT_OK(run(manylane_decrypt_file, path, path));
    EXPECT_TRUE(same_bytes(read_file(path), plaintext));
  }
  EXPECT_EQ(folder_.list(), std::vector<std::string>{"file"});
}

TEST_F(EncryptedFile, ReadsAPipeThatArrivesInOddPieces) {
  const Data plaintext = random_bytes(19 * kSegment + 3);
  const Data file = encrypted(key_, plaintext);
  Pipe pipe;
  const std::jthread writing([&] {
    const os::File writer = std::move(pipe.writer);
    Random random(1);
    for (size_t offset = 0, size = 0; offset < file.size(); offset += size) {
      size = std::min(file.size() - offset, 1 + random.below(offset < 100 ? 9 : 30000));
      write_all(writer, &file[offset], size);
    }
  });
  const std::string output = folder_.path("out");
  const os::File reader = std::move(pipe.reader);  // closed first, so that a failure cannot hang
  EXPECT_OK(run(manylane_decrypt_file, {.descriptor = reader.descriptor()},
                manylane_endpoint{output.c_str()}));
  EXPECT_TRUE(same_bytes(read_file(output), plaintext));
}

TEST_F(EncryptedFile, AFailureLeavesAPathAloneAndADescriptorWithAuthenticatedSegments) {
  const Data plaintext = random_bytes(40 * kSegment);
  Data file = encrypted(key_, plaintext);
  file[kHeader + 19 * kSealedSegment + 5] ^= 1;
  file[kHeader + 25 * kSealedSegment] ^= 1;
  const std::string input = folder_.write("in", file);
  const std::string kept = folder_.write("kept", "as it was");
  EXPECT_STATUS(run(manylane_decrypt_file, input, kept), MANYLANE_ERROR_IO, "kept: it exists");
  ASSERT_OK(manylane_options_set_flags(options_, MANYLANE_FORCE));
  for (const std::string& output : {kept, input, folder_.path("new")}) {
    EXPECT_STATUS(run(manylane_decrypt_file, input, output), MANYLANE_ERROR_AUTHENTICATION,
                  "/in: segment 19 ");
  }
  EXPECT_EQ(folder_.list(), (std::vector<std::string>{"in", "kept"}));
  EXPECT_EQ(read_file(kept), bytes_of("as it was"));
  EXPECT_TRUE(same_bytes(read_file(input), file));

  const os::File output = open_with(kept, O_WRONLY | O_TRUNC);
  EXPECT_STATUS(run(manylane_decrypt_file, {input.c_str()}, {.descriptor = output.descriptor()}),
                MANYLANE_ERROR_AUTHENTICATION);
  EXPECT_TRUE(same_bytes(read_file(kept), View(plaintext).first(19 * kSegment)));
}

TEST_F(EncryptedFile, FailuresNameTheirFile) {
  const std::string input = folder_.write("in", random_bytes(20 * kSegment));
  const std::string output = folder_.path("out");
  EXPECT_STATUS(run(manylane_encrypt_file, folder_.path("absent"), output), MANYLANE_ERROR_IO,
                "absent: No such");
  EXPECT_STATUS(run(manylane_encrypt_file, folder_.path(), output), MANYLANE_ERROR_IO,
                "Is a directory");
  EXPECT_STATUS(run(manylane_encrypt_file, {.descriptor = -1, .name = "the source"},
                    manylane_endpoint{output.c_str()}),
                MANYLANE_ERROR_IO, "the source: Bad file");
  const os::File appending = open_with(input, O_WRONLY | O_APPEND);
  EXPECT_STATUS(run(manylane_encrypt_file, {input.c_str()}, {.descriptor = appending.descriptor()}),
                MANYLANE_ERROR_ARGUMENT, "also the output");
  EXPECT_EQ(folder_.list(), std::vector<std::string>{"in"});
}

TEST_F(EncryptedFile, AFullDiskIsNamed) {
  const std::string input = folder_.write("in", random_bytes(20 * kSegment));
  const os::File full(open_binary("/dev/full", O_WRONLY));
  if (!full.is_open()) GTEST_SKIP() << "there is no /dev/full";
  EXPECT_STATUS(
      run(manylane_encrypt_file, {input.c_str()}, {nullptr, full.descriptor(), "the disk"}),
      MANYLANE_ERROR_IO, "the disk: No space");
}

TEST_F(EncryptedFile, CanBeCancelledWhileAPipeIsSilent) {
  const Pipe pipe;
  const auto cancel = [](void* /*user*/, const manylane_progress* /*progress*/) { return 1; };
  ASSERT_OK(manylane_options_set_progress(options_, cancel, nullptr));
  const std::string output = folder_.path("out");
  EXPECT_STATUS(run(manylane_encrypt_file, {.descriptor = pipe.reader.descriptor()},
                    manylane_endpoint{output.c_str()}),
                MANYLANE_ERROR_CANCELLED);
  EXPECT_TRUE(folder_.list().empty());
}

TEST_F(EncryptedFile, CanBeCancelledWhileNobodyReadsTheOutput) {
  const Pipe pipe;
  const auto cancel = [](void* /*user*/, const manylane_progress* /*progress*/) { return 1; };
  ASSERT_OK(manylane_options_set_progress(options_, cancel, nullptr));
  const std::string input = folder_.write("in", random_bytes(20 * kSegment));
  EXPECT_STATUS(
      run(manylane_encrypt_file, {input.c_str()}, {.descriptor = pipe.writer.descriptor()}),
      MANYLANE_ERROR_CANCELLED);
}

TEST_F(EncryptedFile, CanBeCancelledWhileAFifoHasNoOtherEnd) {
  const auto cancel = [](void* /*user*/, const manylane_progress* /*progress*/) { return 1; };
  ASSERT_OK(manylane_options_set_progress(options_, cancel, nullptr));
  const std::string input = folder_.write("in", random_bytes(20 * kSegment));
  const std::string fifo = folder_.path("fifo");
  if (!make_fifo(fifo)) return;
  EXPECT_STATUS(run(manylane_encrypt_file, input, fifo), MANYLANE_ERROR_CANCELLED);
  EXPECT_STATUS(run(manylane_encrypt_file, fifo, folder_.path("out")), MANYLANE_ERROR_CANCELLED);
}

TEST_F(EncryptedFile, NeverReplacesTheKeyInUse) {
  const std::string key_file =
      folder_.write("key", text::to_hex({reinterpret_cast<const char*>(key_.data()), key_.size()}));
  ASSERT_OK(manylane_options_set_flags(options_, MANYLANE_FORCE));
  for (const std::string& input : {folder_.write("in", "abc"), key_file}) {
    EXPECT_STATUS(run(manylane_encrypt_file, input, key_file), MANYLANE_ERROR_IO,
                  "destroy the key");
  }
}

TEST_F(EncryptedFile, RawModesAgreeWithOneCallAcrossChunks) {
  const Data iv = random_bytes(8, 2);
  const std::string path = folder_.path("file");
  const manylane_endpoint file{path.c_str()};
  for (const manylane_pipo_mode mode : {MANYLANE_PIPO_CTR, MANYLANE_PIPO_CBC_PKCS7}) {
    for (const size_t size : {size_t{0}, size_t{13}, size_t{4} << 20, (size_t{4} << 20) + 3}) {
      const Data plaintext = random_bytes(size);
      auto parameters = pipo_parameters(mode, MANYLANE_ENCRYPT, key_, iv);
      Data expected(size + 8);
      size_t written = 0;
      ASSERT_OK(manylane_pipo_crypt(&parameters, plaintext.data(), size, expected.data(),
                                    expected.size(), &written, nullptr));
      folder_.write("file", plaintext);
      uint64_t bytes_read = 0;
      ASSERT_OK(manylane_pipo_crypt_file(&parameters, &file, &file, &bytes_read, options_));
      EXPECT_EQ(bytes_read, size);
      EXPECT_TRUE(same_bytes(read_file(path), View(expected).first(written)));
      parameters.direction = MANYLANE_DECRYPT;
      ASSERT_OK(manylane_pipo_crypt_file(&parameters, &file, &file, nullptr, options_));
      EXPECT_TRUE(same_bytes(read_file(path), plaintext));
    }
  }

  folder_.write("file", "eleven byte");
  const auto ecb = pipo_parameters(MANYLANE_PIPO_ECB, MANYLANE_ENCRYPT, key_);
  EXPECT_STATUS(manylane_pipo_crypt_file(&ecb, &file, &file, nullptr, options_),
                MANYLANE_ERROR_ARGUMENT, "/file: the input has 11 bytes");
  EXPECT_EQ(read_file(path), bytes_of("eleven byte"));
}

}  // namespace
}  // namespace manylane::test
