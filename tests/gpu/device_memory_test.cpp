// Batches that already lie on the GPU.
#include <manylane/manylane.hpp>

#include "tests/gpu/rows.hpp"

namespace manylane::test {
namespace {

class GpuMemory : public GpuTest {};

// Every primitive and every rate.
const char* const kAlgorithms[] = {"sha3-224",    "sha3-256",      "sha3-384",
                                   "sha3-512",    "turboshake128", "keccak-r1024-c576",
                                   "lsh-256-224", "lsh-512-512"};

TEST_F(GpuMemory, EveryLengthAtEveryAlignmentInOneBatch) {
  constexpr size_t kLengths = 3 * kMaxBlockSize + 1;
  for (const size_t count : count_for_each_kernel()) {
    std::vector<size_t> sizes;
    for (size_t i = 0; i < std::max(count, kLengths); ++i) sizes.push_back(i % kLengths);
    const Rows rows = Rows::of_sizes(sizes, 3);
    for (const char* name : kAlgorithms) {
      const TestAlgorithm algorithm(name);
      EXPECT_TRUE(device_digests(algorithm, rows) == cpu_digests(algorithm, rows))
          << name << ", " << count;
    }
  }
}

TEST_F(GpuMemory, EqualLengthsAroundTheShortKernelsLimit) {
  for (const char* name : kAlgorithms) {
    const TestAlgorithm algorithm(name);
    for (const size_t length : {0, 1, 15, 16, 32, 55, 63, 64, 65, 136, 256, 300}) {
      for (const size_t skew : {0, 5}) {
        const Rows rows = Rows::equal(many(), length, skew);
        ASSERT_TRUE(device_digests(algorithm, rows, "cuda", skew) == cpu_digests(algorithm, rows))
            << name << ", " << length << " bytes at " << skew;
      }
    }
  }
}

TEST_F(GpuMemory, SuffixesAndLongOutputs) {
  for (const size_t count : count_for_each_kernel()) {
    for (const Rows& rows : {Rows::of_sizes(Rows::ragged_sizes(count, 700), 1),
                             Rows::equal(count, 61), Rows::equal(count, 134)}) {
      for (const size_t length : {1, 20, 33, 64, 137, 500}) {
        const TestAlgorithm kmac("kmac256", {.length = length, .key = random_bytes(32)});
        ASSERT_TRUE(device_digests(kmac, rows) == cpu_digests(kmac, rows))
            << count << ", " << length;
      }
    }
  }
}

TEST_F(GpuMemory, StatesToStartFromAndToResumeFrom) {
  const Algorithm hmac("hmac-sha3-384");
  for (const size_t count : count_for_each_kernel()) {
    const Rows rows = Rows::of_sizes(Rows::ragged_sizes(count, 300));
    const manylane_batch on_host = rows.batch();
    Data expected(count * hmac.digest_size());
    ASSERT_OK(manylane_mac_batch(hmac.get(), &on_host, &on_host, expected.data(), expected.size(),
                                 TestOptions("cpu")));
    const DeviceData bytes(rows.bytes);
    const DeviceData offsets(rows.offsets);
    const DeviceData tags(expected.size());
    const manylane_batch batch = rows.batch(bytes.data(), offsets.data<int64_t>());
    ASSERT_OK(manylane_mac_batch(hmac.get(), &batch, &batch, tags.data(), expected.size(),
                                 on_device("cuda")));
    EXPECT_TRUE(tags.fetch() == expected) << count;
  }
}

TEST_F(GpuMemory, InterleavedLeaves) {
  // Aligned pieces of one block have a kernel of their own.
  for (const auto& [skew, tail] : {std::pair<size_t, size_t>{4, 77}, {8, 77}, {0, 128}}) {
    const Rows message = Rows::equal(1, (is_emulated() ? 1 << 20 : 9 << 20) + tail, skew);
    for (const char* name : {"keccak-li-h6-d4-b128", "keccak-li-h7-d4-b128", "keccak-li-h8-d4-b128",
                             "keccak-li-h2-d128-b24", "keccak-li-h1-d3-b200"}) {
      const TestAlgorithm tree(name);
      EXPECT_EQ(hex(device_digests(tree, message)), hex(cpu_digests(tree, message)))
          << name << ", " << skew;
    }
  }
}

TEST_F(GpuMemory, TheLeavesOfManyTreesInOneLaunch) {
  for (const char* name : {"keccak-li-h1-d3-b128", "keccak-li-h1-d3-b40"}) {
    const TestAlgorithm tree(name);
    for (const size_t leaves : count_for_each_kernel()) {
      std::vector<size_t> sizes = Rows::ragged_sizes(leaves / 3, 2000);
      for (size_t& size : sizes) size += 3 * 128 + 1;
      sizes.insert(sizes.begin() + 1, {0, 100});
      const Rows rows = Rows::of_sizes(sizes, 3);
      EXPECT_TRUE(device_digests(tree, rows) == cpu_digests(tree, rows)) << name << ", " << leaves;
    }
  }
}

TEST_F(GpuMemory, AFewLongMessagesAmongManyShortOnes) {
  std::vector<size_t> sizes = Rows::ragged_sizes(many(), 300);
  sizes[3] = sizes[20] = (2 << 20) + 1;
  sizes.back() = 300 << 10;
  const Rows rows = Rows::of_sizes(sizes, 1);
  for (const TestAlgorithm& algorithm :
       {TestAlgorithm("lsh-256-256"), TestAlgorithm("kmac128", {.key = random_bytes(16)})}) {
    const Data expected = cpu_digests(algorithm, rows);
    for (const char* backend : {"auto", "hybrid", "cuda"}) {
      EXPECT_TRUE(device_digests(algorithm, rows, backend) == expected) << backend;
    }
  }
}

TEST_F(GpuMemory, BadOffsetsAreNamedAndNothingIsWritten) {
  const TestAlgorithm sha3("sha3-256");
  const DeviceData bytes(Data(100));
  const Data before(3 * 32, 0x55);
  const DeviceData digests(before);
  const auto hash = [&](const std::vector<int32_t>& offsets) {
    const DeviceData index(offsets);
    const manylane_batch batch =
        manylane_batch_offsets32(bytes.data(), 100, index.data<int32_t>(), 3);
    return manylane_hash_batch(sha3, &batch, digests.data(), before.size(), on_device("auto"));
  };
  EXPECT_STATUS(hash({0, 50, 40, 30}), MANYLANE_ERROR_OFFSETS, "item 1 runs from offset 50 to 40");
  EXPECT_STATUS(hash({0, 1, 2, 101}), MANYLANE_ERROR_OFFSETS, "the data has 100 bytes");
  EXPECT_STATUS(hash({-1, 1, 2, 3}), MANYLANE_ERROR_OFFSETS, "item 0");
  EXPECT_EQ(digests.fetch(), before);
  EXPECT_OK(hash({0, 50, 50, 100}));
}

TEST_F(GpuMemory, DigestsThatOverlapRaggedMessagesAreRefused) {
  const TestAlgorithm sha3("sha3-256");
  const DeviceData bytes(Data(200));
  const DeviceData index(std::vector<int32_t>{10, 50, 100});
  const manylane_batch batch =
      manylane_batch_offsets32(bytes.data(), 200, index.data<int32_t>(), 2);
  EXPECT_STATUS(manylane_hash_batch(sha3, &batch, bytes.data() + 99, 64, on_device("cuda")),
                MANYLANE_ERROR_ARGUMENT, "overlaps the messages");
  EXPECT_OK(manylane_hash_batch(sha3, &batch, bytes.data() + 100, 64, on_device("cuda")));
}

TEST_F(GpuMemory, TallTreesThatUseOnlySomeOfTheirLeaves) {
  for (const char* name : {"keccak-li-h6-d4-b128", "keccak-li-h6-d4-b40"}) {
    const TestAlgorithm tree(name);
    const Rows rows = Rows::of_sizes({300'001, 90'000, 5, 280'000, 600'000, 500'000, 86'001}, 3);
    EXPECT_TRUE(device_digests(tree, rows) == cpu_digests(tree, rows)) << name;
  }
}

TEST_F(GpuMemory, MemoryOfTheWrongKindIsRefused) {
  const TestAlgorithm sha3("sha3-256");
  Data host(32);
  const DeviceData device(host);
  EXPECT_STATUS(manylane_hash(sha3, host.data(), 32, device.data(), 32, on_device("cuda")),
                MANYLANE_ERROR_ARGUMENT, "not in the memory of GPU 0");
  EXPECT_STATUS(manylane_hash(sha3, device.data(), 32, host.data(), 32, on_device("cuda")),
                MANYLANE_ERROR_ARGUMENT, "not in the memory of GPU 0");
  EXPECT_STATUS(manylane_hash(sha3, device.data(), 0, device.data(), 32, on_device("portable")),
                MANYLANE_ERROR_UNAVAILABLE, "portable cannot reach");
  EXPECT_STATUS(manylane_options_set_device(TestOptions("auto"), 99, nullptr),
                MANYLANE_ERROR_GPU_NO_DEVICE, "cuda:99");
}

}  // namespace
}  // namespace manylane::test
