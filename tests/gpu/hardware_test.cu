// What only a real GPU can show.
#include <cuda_runtime.h>

#include "tests/gpu/rows.hpp"

namespace manylane::test {
namespace {

class GpuHardware : public GpuTest {
 protected:
  const TestAlgorithm sha3_{"sha3-256"};
};

// Holds its stream until the host sets the flag, or for some seconds at most.
__global__ void wait_for(const volatile int* flag) {
  for (int i = 0; i < 5'000'000 && *flag == 0; ++i) __nanosleep(1000);
}

__host__ __device__ uint8_t byte_at(size_t position) {
  return static_cast<uint8_t>((position * 0x9e3779b97f4a7c15) >> 56);
}

__global__ void fill(uint8_t* data, size_t size) {
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < size;
       i += size_t{gridDim.x} * blockDim.x) {
    data[i] = byte_at(i);
  }
}

TEST_F(GpuHardware, InputStillBeingWrittenIsHashedWithoutWaiting) {
  const Rows rows = Rows::equal(many(), 1000);
  const manylane_batch on_host = rows.batch();
  const gpu::Stream stream = gpu::create_stream(0);
  {
    const DeviceData source(rows.bytes, stream);
    const DeviceData input(Data(rows.bytes.size()), stream);
    const DeviceData digests(rows.count() * 32, stream);
    const manylane_batch batch = rows.batch(input.data(), nullptr);
    const auto hash = [&] {
      return manylane_hash_batch(sha3_, &batch, digests.data(), rows.count() * 32,
                                 on_device("auto", stream));
    };
    // Loading a kernel for the first time may wait for the device.
    ASSERT_OK(hash());
    const auto flag = pinned_copy(Data(sizeof(int)));
    wait_for<<<1, 1, 0, static_cast<cudaStream_t>(stream.handle)>>>(
        reinterpret_cast<int*>(flag.get()));
    gpu::copy(input.data(), source.data(), rows.bytes.size(), stream);
    ASSERT_OK(hash());
    EXPECT_FALSE(gpu::finished(stream));
    *static_cast<volatile uint8_t*>(flag.get()) = 1;
    EXPECT_TRUE(digests.fetch() == digests_of(sha3_, on_host, TestOptions("cpu")));
  }
  gpu::destroy_stream(stream);
}

TEST_F(GpuHardware, AFailureLeavesNoErrorBehindAndTheCurrentDeviceAsItWas) {
  int last = 0;
  ASSERT_EQ(cudaGetDeviceCount(&last), cudaSuccess);
  ASSERT_EQ(cudaSetDevice(--last), cudaSuccess);
  const Rows rows = Rows::equal(10, 100);
  const manylane_batch batch = rows.batch();
  Data digests(10 * 32);
  EXPECT_STATUS(manylane_hash_batch(sha3_, &batch, digests.data(), digests.size(),
                                    with_budget("cuda:0", size_t{1} << 46)),
                MANYLANE_ERROR_GPU_MEMORY, "out of memory");
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(digests_of(sha3_, batch, TestOptions("cuda:0")), cpu_digests(sha3_, rows));
  int current = -1;
  ASSERT_EQ(cudaGetDevice(&current), cudaSuccess);
  EXPECT_EQ(current, last);
  ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
}

class HugeOnGpuHardware : public GpuTest {};

TEST_F(HugeOnGpuHardware, BatchesAndTheirDigestsPassFourGibibytes) {
  constexpr size_t kSize = (size_t{9} << 29) + 12345;
  const DeviceData input(kSize);
  fill<<<4096, 256>>>(input.data(), kSize);
  const auto check = [&](const char* name, const manylane_batch& batch, auto bounds_of) {
    const TestAlgorithm algorithm(name);
    const size_t size = algorithm.digest_size();
    const DeviceData digests(batch.count * size);
    ASSERT_OK(manylane_hash_batch(algorithm, &batch, digests.data(), batch.count * size,
                                  on_device("cuda")));
    for (size_t step = 0; step <= 100; ++step) {
      const size_t i = (batch.count - 1) * step / 100;
      const auto [begin, end] = bounds_of(i);
      Data message;
      for (size_t at = begin; at < end; ++at) message.push_back(byte_at(at));
      Data digest(size);
      gpu::copy(digest.data(), digests.data() + i * size, size, kDefaultStream);
      ASSERT_EQ(hex(digest), hex(reference::digest(name, message))) << name << ", message " << i;
    }
  };
  for (const size_t length : {size_t{33}, size_t{4099}}) {
    for (const char* name : {"sha3-256", "lsh-512-512"}) {
      check(name, manylane_batch_strided(input.data(), length, length, kSize / length),
            [=](size_t i) { return std::pair(i * length, (i + 1) * length); });
    }
  }
  // More messages than are ordered at once.
  std::vector<int64_t> offsets = {1};
  for (Random random(5); offsets.back() + 500 < static_cast<int64_t>(kSize);) {
    offsets.push_back(offsets.back() + static_cast<int64_t>(random.below(500)));
  }
  const DeviceData index(offsets);
  check("lsh-256-256",
        manylane_batch_offsets64(input.data(), kSize, index.data<int64_t>(), offsets.size() - 1),
        [&](size_t i) { return std::pair<size_t, size_t>(offsets[i], offsets[i + 1]); });
}

}  // namespace
}  // namespace manylane::test
