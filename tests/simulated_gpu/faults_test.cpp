// GPU faults, and what the runtime promises about memory and placement.
#include "hash/algorithm.hpp"
#include "tests/gpu/rows.hpp"
#include "tests/simulated_gpu/simulation.hpp"

namespace manylane::test {
namespace {

using simulation::Call;
using simulation::Fault;

constexpr size_t kBudget = size_t{1} << 20;

class SimulatedGpu : public ::testing::Test {
 protected:
  void SetUp() override { start_afresh(); }

  static void start_afresh() {
    for (const manylane_gpu& each : gpu::devices()) gpu::synchronize({each.device});
    manylane_gpu_trim();
    simulation::reset_usage();
  }

  static size_t launches() {
    return simulation::usage().launches[0] + simulation::usage().launches[1];
  }

  const TestAlgorithm lsh_{"lsh-256-256"};
  // Short rows cost enough for their size that "auto" copies them to a GPU even from wide cores.
  const Rows rows_ = Rows::equal(40000, 100);
  const Data expected_ = cpu_digests(lsh_, rows_);
};

constexpr std::pair<Call, manylane_status> kFaults[] = {
    {Call::create_stream, MANYLANE_ERROR_GPU_FAILED},   {Call::allocate, MANYLANE_ERROR_GPU_MEMORY},
    {Call::allocate_pinned, MANYLANE_ERROR_GPU_MEMORY}, {Call::copy, MANYLANE_ERROR_GPU_FAILED},
    {Call::launch, MANYLANE_ERROR_GPU_FAILED},          {Call::run, MANYLANE_ERROR_GPU_FAILED}};

TEST_F(SimulatedGpu, ANamedBackEndReportsEachFaultAndReturnsNoDigest) {
  const manylane_batch batch = rows_.batch();
  for (const auto& [call, status] : kFaults) {
    for (const char* backend : {"cuda", "hybrid"}) {
      for (const size_t spared : {0, 2}) {
        start_afresh();
        const auto digests = pinned_copy(Data(expected_.size()));
        const TestOptions options = with_budget(backend, kBudget, spared == 0 ? 1 : 2);
        const Fault fault(call, status, spared);
        const manylane_status result =
            manylane_hash_batch(lsh_, &batch, digests.get(), expected_.size(), options);
        // With two threads, the cores may have finished before the fault was due.
        if (spared != 0 && !Fault::struck()) continue;
        EXPECT_STATUS(result, status) << backend << ", call " << static_cast<int>(call);
        EXPECT_EQ(std::count(digests.get(), digests.get() + expected_.size(), 0),
                  static_cast<ptrdiff_t>(expected_.size()));
      }
    }
  }
  start_afresh();
  EXPECT_EQ(simulation::usage().device_size + simulation::usage().pinned_size, 0U);
}

TEST_F(SimulatedGpu, AutoFinishesOnTheCpuAfterEachFault) {
  const manylane_batch batch = rows_.batch();
  for (const auto& [call, status] : kFaults) {
    for (const size_t spared : {0, 1, 5}) {
      start_afresh();
      const auto digests = pinned_copy(Data(expected_.size()));
      const Fault fault(call, status, spared);
      ASSERT_OK(manylane_hash_batch(lsh_, &batch, digests.get(), expected_.size(),
                                    with_budget("auto", kBudget, 1)));
      EXPECT_TRUE(Fault::struck()) << "call " << static_cast<int>(call);
      EXPECT_TRUE(std::equal(expected_.begin(), expected_.end(), digests.get()));
    }
  }
}

TEST_F(SimulatedGpu, AutoLosesNoSliceWhenManyThreadsMeetAFault) {
  for (const auto& [call, status] : kFaults) {
    for (const size_t spared : {0, 3, 7}) {
      start_afresh();
      const Fault fault(call, status, spared);
      EXPECT_TRUE(digests_of(lsh_, rows_.batch(), with_budget("auto", kBudget, 5)) == expected_)
          << "call " << static_cast<int>(call) << " after " << spared;
      EXPECT_TRUE(spared != 0 || Fault::struck()) << "call " << static_cast<int>(call);
    }
  }
}

TEST_F(SimulatedGpu, AutoRedoesWorkThatOverwritesItsOwnInput) {
  const TestAlgorithm tree("keccak-li-h6-d4-b128");
  const auto pinned = pinned_copy(rows_.bytes);
  const std::vector<size_t> pieces{size_t{2} << 20};  // the leaves' states advance in place
  const Fault fault(Call::run, MANYLANE_ERROR_GPU_FAILED);
  EXPECT_EQ(tree.hash_in_pieces({pinned.get(), rows_.bytes.size()}, pieces, TestOptions("auto", 1)),
            tree.hash(rows_.bytes, TestOptions("cpu")));
  EXPECT_TRUE(Fault::struck());
}

TEST_F(SimulatedGpu, WithoutAUsableDriverCudaSaysWhyAndAutoUsesTheCpu) {
  for (const manylane_status status : {MANYLANE_ERROR_GPU_NO_DRIVER, MANYLANE_ERROR_GPU_OLD_DRIVER,
                                       MANYLANE_ERROR_GPU_NO_DEVICE}) {
    const Fault fault(Call::devices, status);
    EXPECT_STATUS(manylane_backend_check("cuda"), status);
    EXPECT_STATUS(manylane_backend_check("hybrid"), status);
    EXPECT_TRUE(digests_of(lsh_, rows_.batch(), TestOptions("auto", 1)) == expected_);
  }
}

TEST_F(SimulatedGpu, TheBudgetBoundsDeviceAndPinnedMemory) {
  EXPECT_TRUE(digests_of(lsh_, rows_.batch(), with_budget("cuda:1", kBudget, 4)) == expected_);
  EXPECT_EQ(simulation::usage().launches[0], 0U);
  EXPECT_GT(simulation::usage().launches[1], rows_.bytes.size() / kBudget);
  EXPECT_LE(simulation::usage().peak_device_size, kBudget);
  EXPECT_LE(simulation::usage().peak_pinned_size, kBudget);
}

TEST_F(SimulatedGpu, MessagesLargerThanAStagingBufferStayWithinTheBudget) {
  std::vector<size_t> sizes(1500, 1000);
  sizes.insert(sizes.end(), 4, kBudget / 2);
  const Rows rows = Rows::of_sizes(sizes);
  for (const size_t threads : {1, 4}) {
    start_afresh();
    EXPECT_TRUE(digests_of(lsh_, rows.batch(), with_budget("cuda:0", kBudget, threads)) ==
                cpu_digests(lsh_, rows));
    EXPECT_LE(simulation::usage().peak_device_size, kBudget);
    EXPECT_LE(simulation::usage().peak_pinned_size, kBudget);
  }
}

TEST_F(SimulatedGpu, OverlappedLeavesKeepTheBudgetAndReportEachFault) {
  const TestAlgorithm tree("keccak-li-h2-d4-b128");
  const size_t size = kBudget / 2;
  const auto pinned = pinned_copy(View(rows_.bytes).first(size));
  const auto hash = [&](Data& digest) {
    return manylane_hash(tree, pinned.get(), size, digest.data(), digest.size(),
                         with_budget("cuda:1", kBudget));
  };
  for (const auto& [call, status] : kFaults) {
    for (size_t spared = 0;; ++spared) {
      start_afresh();
      Data digest(tree.digest_size());
      const Fault fault(call, status, spared);
      const manylane_status result = hash(digest);
      if (!Fault::struck()) {
        EXPECT_GT(spared, 0U);
        break;
      }
      EXPECT_STATUS(result, status) << "call " << static_cast<int>(call) << " after " << spared;
      EXPECT_EQ(digest, Data(digest.size()));
    }
  }
  start_afresh();
  EXPECT_EQ(simulation::usage().device_size, 0U);
  Data digest(tree.digest_size());
  ASSERT_OK(hash(digest));
  EXPECT_EQ(digest, tree.hash({pinned.get(), size}, TestOptions("cpu")));
  EXPECT_LE(simulation::usage().peak_device_size, kBudget);
  EXPECT_EQ(launches(), 3U + 2) << "the rounds, and a launch for each level above the leaves";
}

TEST_F(SimulatedGpu, OverlappedLeavesCanBeCancelled) {
  const TestAlgorithm tree("keccak-li-h2-d4-b128");
  const size_t size = 128 * kBudget;
  const auto pinned = pinned_copy(Data(size));
  const TestOptions options = with_budget("cuda:1", kBudget);
  const auto cancel = [](void* /*user*/, const manylane_progress* /*progress*/) { return 1; };
  ASSERT_OK(manylane_options_set_progress(options, cancel, nullptr));
  Data digest(tree.digest_size());
  EXPECT_STATUS(manylane_hash(tree, pinned.get(), size, digest.data(), digest.size(), options),
                MANYLANE_ERROR_CANCELLED);
  EXPECT_LT(launches(), size / (kBudget / 4));
}

TEST_F(SimulatedGpu, TreesOfLikeSizeShareALaunchALevel) {
  const TestAlgorithm tree("keccak-li-h2-d4-b128");
  const auto launches_for = [&](const Rows& rows) {
    start_afresh();
    EXPECT_EQ(device_digests(tree, rows), cpu_digests(tree, rows));
    return launches() - (rows.uniform ? 0 : 1);  // which checks the offsets
  };
  EXPECT_EQ(launches_for(Rows::equal(30, 5000)), 3U);
  EXPECT_EQ(launches_for(Rows::of_sizes({16 << 20, 3 << 20})), 3U);
  EXPECT_EQ(launches_for(Rows::of_sizes({90'000, 80'000, 5000, 3000})), 4U);
}

TEST_F(SimulatedGpu, EveryGpuDrawsFromTheQueue) {
  for (const char* backend : {"cuda", "hybrid"}) {
    start_afresh();
    EXPECT_TRUE(digests_of(lsh_, rows_.batch(), with_budget(backend, kBudget, 1)) == expected_);
    EXPECT_GT(simulation::usage().launches[0], 0U) << backend;
    EXPECT_GT(simulation::usage().launches[1], 0U) << backend;
  }
}

TEST_F(SimulatedGpu, AutoKeepsSmallWorkAndLongMessagesOnTheCpu) {
  for (const Rows& rows : {Rows::equal(100, 100), Rows::equal(2, 3 << 20)}) {
    EXPECT_EQ(digests_of(lsh_, rows.batch(), TestOptions("auto")), cpu_digests(lsh_, rows));
  }
  EXPECT_EQ(launches(), 0U);
}

TEST_F(SimulatedGpu, StridedDeviceDataNeedsNoWait) {
  EXPECT_TRUE(device_digests(lsh_, rows_, "auto") == expected_);
  EXPECT_EQ(simulation::usage().waits, 1U) << "only the test's own, for the digests";
}

TEST_F(SimulatedGpu, AutoFetchesALongMessageFromTheDevice) {
  const Rows rows = Rows::equal(1, 3 << 20);
  EXPECT_EQ(device_digests(lsh_, rows, "cuda"), cpu_digests(lsh_, rows));
  EXPECT_EQ(simulation::usage().waits, 1U);
  EXPECT_EQ(device_digests(lsh_, rows, "auto"), cpu_digests(lsh_, rows));
  EXPECT_GT(simulation::usage().waits, 3U);
}

TEST_F(SimulatedGpu, KeyedWorkLeavesNothingAfterAFault) {
  const TestAlgorithm kmac("kmac256", {.key = Data(9, 1)});
  const manylane_batch batch = rows_.batch();
  Data tags(batch.count * kmac.digest_size());
  for (const Call call : {Call::launch, Call::run}) {
    start_afresh();
    const Fault fault(call, MANYLANE_ERROR_GPU_FAILED);
    EXPECT_STATUS(manylane_hash_batch(kmac, &batch, tags.data(), tags.size(),
                                      with_budget("cuda", kBudget, 1)),
                  MANYLANE_ERROR_GPU_FAILED);
    EXPECT_FALSE(simulation::memory_holds({rows_.bytes.data(), 24}));
  }
}

TEST_F(SimulatedGpu, AKeyForEachMessageLeavesNeitherKeysNorTheirStates) {
  const Data key = random_bytes(24, 9);
  const Rows rows = Rows::equal(40, 100);
  const manylane_batch keys = manylane_batch_strided(key.data(), key.size(), 0, rows.count());
  const manylane_batch messages = rows.batch();
  for (const char* name : {"hmac-sha3-256", "hmac-lsh-256-256", "kmac128"}) {
    manylane_algorithm* mac = nullptr;
    ASSERT_OK(manylane_algorithm_new(name, nullptr, &mac));
    Data tags(32 * rows.count());
    start_afresh();
    EXPECT_OK(
        manylane_mac_batch(mac, &keys, &messages, tags.data(), tags.size(), TestOptions("cuda")));
    manylane_algorithm_free(mac);

    const hash::Algorithm keyed(name, {.key = {key.data(), key.size()}});
    EXPECT_FALSE(simulation::memory_holds({reinterpret_cast<const uint8_t*>(&keyed.start), 32}));
    for (const uint8_t pad : {0x00, 0x36, 0x5c}) {
      Data padded = key;
      for (uint8_t& byte : padded) byte ^= pad;
      EXPECT_FALSE(simulation::memory_holds({padded.data(), padded.size()})) << name;
    }
  }
}

TEST_F(SimulatedGpu, DerivingKeysLeavesNoneOfThem) {
  const Data secrets = random_bytes(64, 9);
  const manylane_batch keys = manylane_batch_strided(secrets.data(), 32, 32, 2);
  const manylane_batch none = manylane_batch_strided(nullptr, 0, 0, 2);
  const TestOptions cuda("cuda");
  Data derived(128);
  start_afresh();
  ASSERT_OK(manylane_hkdf_batch(lsh_, &keys, &none, &none, 32, derived.data(), 64, cuda));
  ASSERT_OK(manylane_kbkdf_batch(lsh_, nullptr, &keys, &none, 32, &derived[64], 64, cuda));
  EXPECT_GT(launches(), 0U);
  append(derived, secrets);
  append(derived, reference::hmac("lsh-256-256", {}, View(secrets).first(32)));
  for (size_t at = 0; at < derived.size(); at += 32) {
    EXPECT_FALSE(simulation::memory_holds({&derived[at], 32})) << at;
  }
}

TEST_F(SimulatedGpu, KeyedWorkLeavesNothingInStagingBuffers) {
  const Rows rows = Rows::equal(40, 100);
  const Bytes sample{rows.bytes.data(), 24};
  digests_of(TestAlgorithm("hmac-sha3-256", {.key = Data(9, 1)}), rows.batch(),
             TestOptions("cuda"));
  EXPECT_FALSE(simulation::memory_holds(sample));
  digests_of(lsh_, rows.batch(), TestOptions("cuda"));
  EXPECT_TRUE(simulation::memory_holds(sample));
}

}  // namespace
}  // namespace manylane::test
