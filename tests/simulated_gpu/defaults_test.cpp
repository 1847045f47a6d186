// What "auto" leaves alone, and what a program may do to CUDA between calls.
#include <manylane/manylane.hpp>

#include "tests/cipher/encrypted_model.hpp"
#include "tests/gpu/rows.hpp"
#include "tests/simulated_gpu/simulation.hpp"

namespace manylane::test {
namespace {

class SimulatedDefaults : public ::testing::Test {
 protected:
  void SetUp() override {
    gpu::devices();
    manylane_gpu_trim();
    simulation::reset_devices();
    simulation::reset_usage();
  }

  // Whether the call launched anything.
  template <class Call>
  static bool reaches_gpu(Call call) {
    simulation::reset_usage();
    call();
    return simulation::usage().launches[0] + simulation::usage().launches[1] != 0;
  }

  const TestAlgorithm lsh_{"lsh-256-256"};
  const Rows rows_ = Rows::equal(40000, 100);
  const Data expected_ = cpu_digests(lsh_, rows_);
};

TEST_F(SimulatedDefaults, AutoUsesOnlyTheGpusThatHaveAContext) {
  EXPECT_TRUE(digests_of(lsh_, rows_.batch(), TestOptions("auto", 1)) == expected_);
  EXPECT_EQ(gpu::context_id(0) + gpu::context_id(1), 0U);

  EXPECT_TRUE(digests_of(lsh_, rows_.batch(), TestOptions("cuda:1")) == expected_);
  EXPECT_TRUE(reaches_gpu([&] { digests_of(lsh_, rows_.batch(), TestOptions("auto", 1)); }));
  manylane_gpu_trim();
  EXPECT_EQ(gpu::context_id(0), 0U);
}

TEST_F(SimulatedDefaults, KeyedWorkOnHostDataReachesAGpuOnlyByName) {
  gpu::synchronize(kDefaultStream);
  const auto pinned = pinned_copy(rows_.bytes);
  const manylane_batch rows = rows_.batch(pinned.get(), nullptr);
  const manylane_batch keys = manylane_batch_strided(pinned.get(), 16, 16, rows.count);
  const Data key = random_bytes(32);
  const Data nonce = random_bytes(8);
  Data output(rows.count * 108);
  const std::function<void(const TestOptions&)> calls[] = {
      [&](const auto& options) {
        digests_of(TestAlgorithm("hmac-sha3-256", {.key = key}), rows, options);
      },
      [&](const auto& options) {
        digests_of(TestAlgorithm("kmac128", {.key = key}), rows, options);
      },
      [&](const auto& options) {
        EXPECT_OK(manylane_mac_batch(Algorithm("hmac-lsh-256-256").get(), &keys, &rows,
                                     output.data(), 32 * rows.count, options));
      },
      [&](const auto& options) {
        EXPECT_OK(
            manylane_pbkdf2_batch(lsh_, &keys, &keys, 3, output.data(), 32 * rows.count, options));
      },
      [&](const auto& options) {
        const auto ctr = pipo_parameters(MANYLANE_PIPO_CTR, MANYLANE_ENCRYPT, key, nonce);
        EXPECT_OK(manylane_pipo_crypt(&ctr, pinned.get(), rows_.bytes.size(), output.data(),
                                      rows_.bytes.size(), nullptr, options));
      },
      [&](const auto& options) {
        const manylane_packets packets{
            .keys = keys,
            .nonces = keys,
            .inputs = rows,
            .outputs = manylane_batch_strided(output.data(), 108, 108, rows.count)};
        EXPECT_OK(manylane_pipo_encrypt_batch(&packets, Data(rows.count).data(), options));
      },
      [&](const auto& options) {
        const manylane_packets packets{
            .keys = keys,
            .inputs = rows,
            .outputs = manylane_batch_strided(output.data(), 8, 8, rows.count)};
        EXPECT_OK(manylane_pipo_cmac_batch(&packets, Data(rows.count).data(), options));
      },
      [&](const auto& options) {
        const manylane_batch master = manylane_batch_strided(key.data(), 32, 0, rows.count);
        EXPECT_OK(manylane_hkdf_batch(lsh_, &master, &master, &rows, 32, output.data(),
                                      32 * rows.count, options));
      },
      [&](const auto& options) {
        EXPECT_OK(manylane_kbkdf_batch(lsh_, nullptr, &keys, &rows, 32, output.data(),
                                       32 * rows.count, options));
      },
      [&](const auto& options) { encrypted(key, rows_.bytes, options); }};
  for (const auto& call : calls) {
    EXPECT_FALSE(reaches_gpu([&] { call(TestOptions("auto", 1)); })) << &call - calls;
    EXPECT_TRUE(reaches_gpu([&] { call(TestOptions("hybrid", 1)); })) << &call - calls;
  }
  EXPECT_TRUE(reaches_gpu([&] { digests_of(lsh_, rows, TestOptions("auto", 1)); }));
}

TEST_F(SimulatedDefaults, CallsWorkAfterAResetAndNothingLeaks) {
  for (const char* backend : {"cuda", "cuda", "hybrid", "auto"}) {
    EXPECT_TRUE(digests_of(lsh_, rows_.batch(), with_budget(backend, 1 << 20)) == expected_);
    simulation::reset_devices();
  }
  manylane_gpu_trim();
  EXPECT_EQ(simulation::usage().device_size + simulation::usage().pinned_size, 0U);
}

TEST_F(SimulatedDefaults, MemoryThatWasRegisteredInPieces) {
  Data digests(expected_.size());
  const simulation::Registered input({rows_.bytes.data(), rows_.bytes.size()}, 256 << 10);
  const simulation::Registered output({digests.data(), digests.size()}, 4096);
  const manylane_batch batch = rows_.batch();
  ASSERT_OK(manylane_hash_batch(lsh_, &batch, digests.data(), digests.size(), TestOptions("cuda")));
  EXPECT_TRUE(digests == expected_);
  const TestAlgorithm tree("keccak-li-h2-d16-b1024");
  EXPECT_EQ(tree.hash(rows_.bytes, TestOptions("cuda:0")),
            tree.hash(rows_.bytes, TestOptions("cpu")));
}

}  // namespace
}  // namespace manylane::test
