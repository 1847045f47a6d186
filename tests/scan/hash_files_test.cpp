#include <thread>

#include "tests/support/cancelling.hpp"
#include "tests/support/descriptors.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

// "path digest size", or the message.
using Results = std::vector<std::string>;

manylane_status hash_files(const TestAlgorithm& algorithm, const std::vector<std::string>& paths,
                           const manylane_options* options, Results& results) {
  std::vector<const char*> pointers;
  for (const std::string& path : paths) pointers.push_back(path.c_str());
  const auto collect = [](void* user, const manylane_file_result* file) {
    static_cast<Results*>(user)->push_back(file->status != MANYLANE_OK
                                               ? file->message
                                               : file->path + hex(file->digest, file->digest_size) +
                                                     std::to_string(file->size));
    return 0;
  };
  return manylane_hash_files(algorithm, pointers.data(), pointers.size(), 0, collect, &results,
                             options);
}

void expect_as_in_memory(const std::vector<size_t>& sizes, const std::vector<std::string>& names,
                         const manylane_options* options) {
  TemporaryFolder folder;
  std::vector<Data> contents;
  std::vector<std::string> paths;
  for (const size_t size : sizes) {
    contents.push_back(random_bytes(size, paths.size()));
    paths.push_back(folder.write(std::to_string(paths.size()), contents.back()));
  }
  paths.insert(paths.begin() + 1, folder.path("gone"));
  for (const std::string& name : names) {
    const TestAlgorithm algorithm(name, {.key = bytes_of("key"), .custom = bytes_of("custom")});
    Results expected;
    for (const Data& data : contents) {
      expected.push_back(folder.path(std::to_string(expected.size())) +
                         hex(algorithm.hash(data, TestOptions("cpu", 1))) +
                         std::to_string(data.size()));
    }
    expected.insert(expected.begin() + 1, paths[1] + ": No such file or directory");
    Results results;
    ASSERT_OK(hash_files(algorithm, paths, options, results));
    EXPECT_EQ(results, expected) << name;
  }
}

MANYLANE_BACKEND_SUITE(HashFiles);

TEST_P(HashFiles, KeepsUnevenFilesApartInTheLanes) {
  Random random(1);
  std::vector<size_t> sizes = {0, 8191, 8192, 32640, 32768, 2 * 32640, kMiB, kMiB + 77};
  for (int i = 0; i < 50; ++i) sizes.push_back(random.below(size_t{1} << (10 + i % 8)));
  for (const size_t threads : {1, 5}) {
    expect_as_in_memory(sizes, {"kmac256", "hmac-lsh-256-256", "lsh-512-384"}, options(threads));
  }
}

TEST_P(HashFiles, SplitsTreesOfEveryShape) {
  expect_as_in_memory({0, 8192, kMiB - 1, kMiB, 5000, 2 * kMiB + 8192},
                      {"kt256", "parallelhash128-b1024", "parallelhashxof256-b1000", "keccak-li"},
                      options(4));
}

TEST_P(HashFiles, JoinsTheStretchesOfALargeFileInOrder) {
  expect_as_in_memory({33 * kMiB + 1}, {"kt128"}, options(7));
}

TEST(HashFile, GivesAnXofAnyLength) {
  TemporaryFolder folder;
  for (const size_t size : {size_t{3}, kMiB + 3}) {
    const Data data = random_bytes(size);
    const std::string path = folder.write("f", data);
    for (const char* name : {"shake128", "kt128"}) {
      Data digest(500);
      ASSERT_OK(manylane_hash_file(TestAlgorithm(name), path.c_str(), digest.data(), 500, nullptr));
      EXPECT_EQ(digest, TestAlgorithm(name, {.length = 500}).hash(data, nullptr));
    }
  }
}

TEST(HashFile, LeavesTheDigestAloneOnFailure) {
  const TemporaryFolder folder;
  const TestAlgorithm sha3("sha3-256");
  Data digest(32, 7);
  EXPECT_STATUS(manylane_hash_file(sha3, folder.path().c_str(), digest.data(), 32, nullptr),
                MANYLANE_ERROR_IO, "Is a directory");
  EXPECT_EQ(manylane_last_errno(), EISDIR);
  EXPECT_STATUS(manylane_hash_descriptor(sha3, -1, digest.data(), 32, nullptr), MANYLANE_ERROR_IO);
  EXPECT_STATUS(manylane_hash_file(sha3, nullptr, digest.data(), 32, nullptr),
                MANYLANE_ERROR_ARGUMENT, "path");
  EXPECT_STATUS(manylane_hash_file(sha3, "/dev/null", digest.data(), 31, nullptr),
                MANYLANE_ERROR_ARGUMENT);
  EXPECT_EQ(digest, Data(32, 7));
}

TEST(HashDescriptor, WaitsOnANonBlockingPipe) {
  Pipe pipe(false);
  const Data data = random_bytes(3 * kMiB);
  const std::jthread writer(
      [&] { write_all(os::File(std::move(pipe.writer)), data.data(), data.size()); });
  const os::File reader = std::move(pipe.reader);  // closed first, so that a failure cannot hang
  const TestAlgorithm kt128("kt128");
  Data digest(32);
  EXPECT_OK(manylane_hash_descriptor(kt128, reader.descriptor(), digest.data(), 32, nullptr));
  EXPECT_EQ(digest, kt128.hash(data, nullptr));
}

TEST(HashDescriptor, CanBeCancelledWhileAPipeIsSilent) {
  const Pipe pipe;
  std::thread::id reporter;
  Data digest(32);
  EXPECT_STATUS(manylane_hash_descriptor(TestAlgorithm("sha3-256"), pipe.reader.descriptor(),
                                         digest.data(), 32, cancelling_options(reporter)),
                MANYLANE_ERROR_CANCELLED);
}

TEST(HashManyFiles, StopsEveryThreadWhenCancelled) {
  TemporaryFolder folder;
  const std::string path = folder.write("sparse", "");
  lengthen(path, uint64_t{1} << 40);
  for (const char* name : {"sha3-256", "kt128", "keccak-li"}) {
    std::thread::id reporter;
    Results results;
    EXPECT_STATUS(
        hash_files(TestAlgorithm(name), {path, path}, cancelling_options(reporter), results),
        MANYLANE_ERROR_CANCELLED);
    EXPECT_EQ(reporter, std::this_thread::get_id());
    EXPECT_EQ(results, Results());
  }
}

TEST(HashManyFiles, StopsWhenTheCallbackSaysSo) {
  TemporaryFolder folder;
  for (const char* name : {"a", "b", "c"}) folder.write(name, name);
  const char* const paths[] = {folder.path().c_str()};
  const auto stop = [](void* calls, const manylane_file_result* /*file*/) {
    return ++*static_cast<int*>(calls);
  };
  const TestAlgorithm sha3("sha3-256");
  int calls = 0;
  EXPECT_STATUS(
      manylane_hash_files(sha3, paths, 1, MANYLANE_FILES_RECURSIVE, stop, &calls, nullptr),
      MANYLANE_ERROR_CANCELLED);
  EXPECT_STATUS(manylane_hash_files(sha3, paths, 1, 64, stop, &calls, nullptr),
                MANYLANE_ERROR_ARGUMENT, "flag");
  EXPECT_OK(manylane_hash_files(sha3, nullptr, 0, 0, stop, &calls, nullptr));
  EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace manylane::test
