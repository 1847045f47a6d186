// Programs that manage CUDA themselves: contexts, resets, registered memory.
#include <cuda.h>
#include <cuda_runtime.h>

#include <thread>

#include "tests/gpu/rows.hpp"

namespace manylane::test {
namespace {

template <class Function>
Function* driver_function(const char* name) {
  void* found = nullptr;
  cudaGetDriverEntryPointByVersion(name, &found, CUDART_VERSION, cudaEnableDefault);
  return reinterpret_cast<Function*>(found);
}

CUcontext current_context() {
  CUcontext context = nullptr;
  driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent")(&context);
  return context;
}

size_t free_gpu_memory() {
  size_t free = 0;
  size_t total = 0;
  EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  return free;
}

class GpuContext : public GpuTest {
 protected:
  void expect_right_digests() const {
    for (const char* backend : {"cuda", "hybrid", "auto"}) {
      EXPECT_TRUE(digests_of(sha3_, rows_.batch(), TestOptions(backend)) == expected_) << backend;
    }
    // Memory of the current context, which a pool's is not.
    uint8_t* memory = nullptr;
    ASSERT_EQ(cudaMalloc(&memory, rows_.bytes.size() + expected_.size()), cudaSuccess);
    cudaMemcpy(memory, rows_.bytes.data(), rows_.bytes.size(), cudaMemcpyDefault);
    const DeviceData offsets(rows_.offsets);
    const manylane_batch batch = rows_.batch(memory, offsets.data<int64_t>());
    uint8_t* const output = memory + rows_.bytes.size();
    EXPECT_OK(manylane_hash_batch(sha3_, &batch, output, expected_.size(), on_device("auto")));
    Data digests(expected_.size());
    EXPECT_EQ(cudaMemcpy(digests.data(), output, digests.size(), cudaMemcpyDefault), cudaSuccess);
    EXPECT_TRUE(digests == expected_);
    cudaFree(memory);
  }

  const TestAlgorithm sha3_{"sha3-256"};
  const Rows rows_ = Rows::of_sizes(Rows::ragged_sizes(20'000, 20'000));
  const Data expected_ = cpu_digests(sha3_, rows_);
};

TEST_F(GpuContext, CallsWorkInsideAndAfterAContextOfTheCallers) {
  // The signature of cuCtxCreate changed with CUDA 13.
  void* create = nullptr;
  cudaGetDriverEntryPointByVersion("cuCtxCreate", &create, 11000, cudaEnableDefault);
  manylane_gpu_trim();
  for (int round = 0; round < 2; ++round) {
    CUcontext own = nullptr;
    ASSERT_EQ(reinterpret_cast<CUresult (*)(CUcontext*, unsigned, CUdevice)>(create)(&own, 0, 0),
              CUDA_SUCCESS);
    expect_right_digests();
    EXPECT_EQ(current_context(), own);
    ASSERT_EQ(driver_function<decltype(cuCtxDestroy)>("cuCtxDestroy")(own), CUDA_SUCCESS);
    expect_right_digests();
  }
  manylane_gpu_trim();
}

TEST_F(GpuContext, CallsWorkAfterAResetAndNothingLeaks) {
  ASSERT_EQ(cudaDeviceReset(), cudaSuccess);
  expect_right_digests();
  manylane_gpu_trim();
  const size_t before = free_gpu_memory();
  for (const bool trims_first : {false, true}) {
    expect_right_digests();
    ASSERT_EQ(cudaDeviceReset(), cudaSuccess);
    if (trims_first) manylane_gpu_trim();
    EXPECT_EQ(manylane_gpu_wait(on_device("cuda")), MANYLANE_OK);
  }
  expect_right_digests();
  manylane_gpu_trim();
  EXPECT_GE(free_gpu_memory() + (size_t{8} << 20), before);
}

TEST_F(GpuContext, AutoMakesNoneAndANamedDeviceMakesOnlyItsOwn) {
  for (const manylane_gpu& each : gpu::devices()) {
    ASSERT_EQ(cudaSetDevice(each.device), cudaSuccess);
    ASSERT_EQ(cudaDeviceReset(), cudaSuccess);
  }
  const int last = gpu::devices().back().device;
  std::jthread([&] {
    EXPECT_TRUE(digests_of(sha3_, rows_.batch(), TestOptions("auto", 1)) == expected_);
    for (const manylane_gpu& each : gpu::devices()) EXPECT_EQ(gpu::context_id(each.device), 0U);
    const TestOptions named("cuda:" + std::to_string(last));
    EXPECT_TRUE(digests_of(sha3_, rows_.batch(), named) == expected_);
    for (const manylane_gpu& each : gpu::devices()) {
      EXPECT_EQ(gpu::context_id(each.device) != 0, each.device == last);
    }
    EXPECT_EQ(current_context(), nullptr) << "with one, the thread's device would have changed";
  }).join();
  ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
}

TEST_F(GpuContext, MemoryThatWasRegisteredInPieces) {
  constexpr size_t kPiece = size_t{256} << 10;
  constexpr size_t kPieces = 64;
  const Data bytes = random_bytes((kPieces + 1) * kPiece);
  uint8_t* const start = const_cast<uint8_t*>(bytes.data()) + -uintptr_t(bytes.data()) % 4096;
  const size_t size = kPieces * kPiece;
  const manylane_batch batch = manylane_batch_strided(start, 1024, 1024, size / 1024);
  const manylane_batch with_gaps = manylane_batch_strided(start, 2048, 4096, size / 4096);
  const TestAlgorithm tree("keccak-li");
  for (size_t i = 0; i < kPieces; ++i) {
    ASSERT_EQ(cudaHostRegister(start + i * kPiece, kPiece, 0), cudaSuccess);
  }
  EXPECT_TRUE(gpu::is_pinned(start, kPiece, kDefaultStream));
  EXPECT_FALSE(gpu::is_pinned(start, kPiece + 1, kDefaultStream));
  EXPECT_TRUE(gpu::is_pinned(pinned_copy(bytes).get(), bytes.size(), kDefaultStream));
  for (const manylane_batch& each : {batch, with_gaps}) {
    EXPECT_TRUE(digests_of(sha3_, each, TestOptions("cuda")) ==
                digests_of(sha3_, each, TestOptions("cpu")));
  }
  EXPECT_EQ(tree.hash({start, size}, TestOptions("cuda:0")),
            tree.hash({start, size}, TestOptions("cpu")));
  for (size_t i = 0; i < kPieces; ++i) cudaHostUnregister(start + i * kPiece);
}

TEST_F(GpuContext, TrimmingRightAfterQueuedWorkFreesItsScratch) {
  const TestAlgorithm hmac("hmac-sha3-256", {.key = random_bytes(32)});
  constexpr size_t kCount = size_t{4} << 20;
  uint8_t* memory = nullptr;
  ASSERT_EQ(cudaMalloc(&memory, kCount * 32 + 4096), cudaSuccess);
  const manylane_batch batch = manylane_batch_strided(memory + kCount * 32, 4096, 0, kCount);
  const auto queue = [&] {
    return manylane_hash_batch(hmac, &batch, memory, kCount * 32, on_device("cuda"));
  };
  ASSERT_OK(queue());
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  manylane_gpu_trim();
  const size_t before = free_gpu_memory();
  ASSERT_OK(queue());
  manylane_gpu_trim();
  EXPECT_GE(free_gpu_memory() + (size_t{8} << 20), before);
  cudaFree(memory);
}

}  // namespace
}  // namespace manylane::test
