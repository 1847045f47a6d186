// Batches that are large enough for the sliced kernels, through the public calls.
#include "kernels/cuda/sliced/choice.hpp"
#include "tests/gpu/rows.hpp"

namespace manylane::test {
namespace {

class GpuSliced : public GpuTest {
 protected:
  // The last warp is not full.
  static size_t count() {
    return gpu::kMostUnslicedPerMultiprocessor * gpu::devices()[0].multiprocessors + 5;
  }

  static ::testing::AssertionResult agrees(const TestAlgorithm& algorithm, const Rows& rows,
                                           size_t skew = 0) {
    if (device_digests(algorithm, rows, "cuda", skew) == cpu_digests(algorithm, rows)) {
      return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure() << "a first row of " << rows.offsets[1] - rows.offsets[0]
                                         << " bytes at " << rows.offsets[0];
  }
};

TEST_F(GpuSliced, EveryRateInOneBlockInTilesAndRagged) {
  const Rows batches[] = {Rows::equal(count(), 64), Rows::equal(count(), 71, 3),
                          Rows::equal(count(), 700), Rows::equal(count(), 701, 1),
                          Rows::of_sizes(Rows::ragged_sizes(count(), 8000), 1)};
  for (const char* name :
       {"sha3-224", "sha3-256", "sha3-384", "sha3-512", "shake128", "keccak-r1024-c576"}) {
    for (const Rows& rows : batches) EXPECT_TRUE(agrees(TestAlgorithm(name), rows)) << name;
  }
}

TEST_F(GpuSliced, SuffixesTwelveRoundsAndLongOutputs) {
  for (const Rows& rows : {Rows::equal(count(), 34), Rows::equal(count(), 1400)}) {
    for (const size_t length : {20, 64, 500, 501}) {
      const TestAlgorithm kmac("kmac256", {.length = length, .key = random_bytes(32)});
      EXPECT_TRUE(agrees(kmac, rows)) << length;
      EXPECT_TRUE(agrees(TestAlgorithm("turboshake128", {.length = length}), rows, 4)) << length;
    }
  }
}

TEST_F(GpuSliced, AKeyForEachMessage) {
  const Algorithm hmac("hmac-sha3-512");
  const Rows keys = Rows::equal(count(), 20);
  const Rows rows = Rows::equal(count(), 400);
  const manylane_batch host_batches[] = {keys.batch(), rows.batch()};
  Data expected(count() * hmac.digest_size());
  ASSERT_OK(manylane_mac_batch(hmac.get(), &host_batches[0], &host_batches[1], expected.data(),
                               expected.size(), TestOptions("cpu")));
  const DeviceData key_bytes(keys.bytes);
  const DeviceData bytes(rows.bytes);
  const DeviceData tags(expected.size());
  const manylane_batch batches[] = {keys.batch(key_bytes.data(), nullptr),
                                    rows.batch(bytes.data(), nullptr)};
  ASSERT_OK(manylane_mac_batch(hmac.get(), &batches[0], &batches[1], tags.data(), expected.size(),
                               on_device("cuda")));
  EXPECT_TRUE(tags.fetch() == expected);
}

TEST_F(GpuSliced, TheLeavesOfOneTreeAndOfSeveral) {
  const size_t leaves = is_emulated() ? 1 << 10 : 1 << 16;
  const TestAlgorithm tree(is_emulated() ? "keccak-li-h5" : "keccak-li-h8");
  const size_t size = leaves * 128 * 9 / 2 + 77;
  for (const Rows& rows : {Rows::equal(1, size), Rows::equal(1, size, 1),
                           Rows::of_sizes({size, size - leaves * 100})}) {
    EXPECT_TRUE(agrees(tree, rows));
  }
}

TEST_F(GpuSliced, Pbkdf2ChainsOfEveryDigestSize) {
  const Rows passwords = Rows::of_sizes(Rows::ragged_sizes(35, 200));
  const manylane_batch batch = passwords.batch();
  for (const char* name : {"sha3-224", "sha3-256", "sha3-384", "sha3-512"}) {
    const auto keys_from = [&](const char* backend) {
      Data keys(batch.count * 70);
      require_ok(manylane_pbkdf2_batch(TestAlgorithm(name), &batch, &batch, 20, keys.data(),
                                       keys.size(), TestOptions(backend)));
      return keys;
    };
    EXPECT_TRUE(keys_from("cuda") == keys_from("cpu")) << name;
  }
}

TEST(SlicingRule, PicksWhatIsFasterOnAnH100AndLeavesOtherDevicesAlone) {
  constexpr manylane_gpu kH100{0, "", 9, 0, 132, 0};
  constexpr Scheme kSha3{Primitive::keccak, 24, 6, 136};
  const auto wins = [](const HashJob& job, const manylane_gpu& device) {
    return gpu::slicing_wins(gpu::HashLaunch(job, ~size_t{0}), device);
  };
  const auto job = [&](size_t count, size_t length, size_t digest_size = 32) {
    const Messages messages{Layout::strided, count, nullptr, count * length, length, length};
    return HashJob{.scheme = kSha3, .messages = messages, .digest_size = digest_size};
  };
  EXPECT_TRUE(wins(job(1 << 20, 4096), kH100));
  EXPECT_TRUE(wins(job(1 << 20, 34, 504), kH100));
  EXPECT_FALSE(wins(job(1 << 14, 4096), kH100));
  const State start{};
  for (const size_t length : {256, 1024}) {
    HashJob keyed = job(1 << 20, length);
    keyed.starts = &start;
    EXPECT_EQ(wins(keyed, kH100), length == 1024);
  }
  for (const auto& [major, minor] : {std::pair{7, 5}, {8, 6}, {8, 9}, {12, 0}}) {
    EXPECT_FALSE(wins(job(1 << 20, 4096), {0, "", major, minor, 40, 0})) << major << minor;
  }
}

}  // namespace
}  // namespace manylane::test
