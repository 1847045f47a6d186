// Streams, memory and copies.
#include <map>
#include <mutex>

#include "kernels/cuda/context.cuh"
#include "kernels/cuda/launch.cuh"
#include "os/gpu_process.hpp"

namespace manylane::gpu {
namespace {

// Released memory up to this much stays in the pool, so that the next call need not map any.
constexpr uint64_t kKeptPoolSize = uint64_t{512} << 20;

// A pool of our own leaves the settings of the caller's alone. It belongs to the device, not to a
// context, so it and its memory outlast a reset.
struct Pools {
  std::mutex mutex;
  std::map<int, cudaMemPool_t> of_device;
};

// Never destroyed: other threads may still be at work while the process exits.
Pools& pools() {
  static auto* const instance = new Pools;
  return *instance;
}

bool has_pool(int device) {
  const std::lock_guard lock(pools().mutex);
  return pools().of_device.contains(device);
}

// Null if the device has no pools.
cudaMemPool_t pool_of(int device) {
  const std::lock_guard lock(pools().mutex);
  auto& known = pools().of_device;
  if (const auto found = known.find(device); found != known.end()) return found->second;

  int supported = 0;
  check(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, device),
        "reading a device's properties");
  cudaMemPool_t pool = nullptr;
  if (supported != 0) {
    const cudaMemPoolProps properties{.allocType = cudaMemAllocationTypePinned,
                                      .location = {cudaMemLocationTypeDevice, device}};
    check(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
    uint64_t kept = kKeptPoolSize;
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept);
  }
  return known[device] = pool;
}

// For clean-up, which has nobody to report to, and which a forked child must leave to its parent.
template <class Action>
void try_on(Stream stream, Action action) noexcept {
  try {
    const ContextScope scope(stream);
    check(action(), "cleaning up");
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

__global__ void copy_many_kernel(const Copy* copies, size_t count) {
  const size_t index = thread_index() / kWarpSize;
  if (index >= count) return;
  const Copy copy = copies[index];
  for (size_t i = threadIdx.x % kWarpSize; i < copy.size; i += kWarpSize) copy.to[i] = copy.from[i];
}

// cudaMemcpy2D is slow on short rows, and refuses strides that are 0 or beyond 2 GiB.
__global__ void copy_rows_kernel(uint8_t* to, size_t to_stride, const uint8_t* from,
                                 size_t from_stride, size_t length, size_t rows) {
  const size_t row = thread_index() / length;
  const size_t column = thread_index() % length;
  if (row < rows) to[row * to_stride + column] = from[row * from_stride + column];
}

}  // namespace

Stream create_stream(int device) {
  const auto scope = ContextScope::primary(device);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return {device, stream};
}

void destroy_stream(Stream stream) noexcept {
  try_on(stream, [&] { return cudaStreamDestroy(native(stream)); });
}

void synchronize(Stream stream) {
  const ContextScope scope(stream);
  check(cudaStreamSynchronize(native(stream)), "running a kernel or a transfer");
}

bool finished(Stream stream) noexcept {
  bool busy = false;
  try_on(stream, [&] {
    busy = cudaStreamQuery(native(stream)) == cudaErrorNotReady;
    return cudaSuccess;
  });
  return !busy;
}

void order(Stream first, Stream waiting) {
  const ContextScope scope(first);
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  cudaError_t result = cudaEventRecord(event, native(first));
  if (result == cudaSuccess) result = cudaStreamWaitEvent(native(waiting), event);
  cudaEventDestroy(event);
  check(result, "ordering two streams");
}

void* allocate(size_t size, Stream stream) {
  const ContextScope scope(stream);
  const cudaMemPool_t pool = pool_of(stream.device);
  void* memory = nullptr;
  check(pool != nullptr ? cudaMallocFromPoolAsync(&memory, size, pool, native(stream))
                        : cudaMalloc(&memory, size),
        "allocating GPU memory");
  return memory;
}

void release(void* memory, Stream stream) noexcept {
  if (memory == nullptr) return;
  try_on(stream, [&] {
    return pool_of(stream.device) != nullptr ? cudaFreeAsync(memory, native(stream))
                                             : cudaFree(memory);
  });
}

void release_after_reset(void* memory, int device) noexcept {
  try_on({device}, [&] { return pool_of(device) != nullptr ? cudaFree(memory) : cudaSuccess; });
}

void trim(int device) {
  if (!has_pool(device) || pool_of(device) == nullptr) return;
  // Memory that was released behind queued work returns to the pool only once that is done.
  if (has_context(device)) try_on({device}, cudaDeviceSynchronize);
  trim_pool(pool_of(device));
}

void* allocate_pinned(size_t size, int device) {
  const auto scope = ContextScope::primary(device);
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, size, cudaHostAllocPortable), "pinning host memory");
  return memory;
}

void release_pinned(void* memory, int device) noexcept {
  try_on({device}, [&] { return cudaFreeHost(memory); });
}

Memory memory_of(const void* pointer, int device) {
  const ContextScope scope(Stream{device});
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), "looking up a pointer");
  switch (attributes.type) {
    case cudaMemoryTypeHost: return Memory::pinned;
    case cudaMemoryTypeManaged: return Memory::device;
    case cudaMemoryTypeDevice: return attributes.device == device ? Memory::device : Memory::other;
    default: return Memory::pageable;
  }
}

void copy(void* to, const void* from, size_t size, Stream stream) {
  if (size == 0) return;
  const ContextScope scope(stream);
  check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, native(stream)), "copying");
}

void copy_rows(void* to, size_t to_stride, const void* from, size_t from_stride, size_t length,
               size_t rows, Stream stream) {
  if (length == 0 || rows == 0) return;
  if (rows == 1) return copy(to, from, length, stream);
  if (memory_of(to, stream.device) == Memory::device &&
      memory_of(from, stream.device) == Memory::device) {
    return launch_threads(copy_rows_kernel, length * rows, stream, static_cast<uint8_t*>(to),
                          to_stride, static_cast<const uint8_t*>(from), from_stride, length, rows);
  }
  if (length <= lesser(to_stride, from_stride) && greater(to_stride, from_stride) <= INT32_MAX) {
    const ContextScope scope(stream);
    return check(cudaMemcpy2DAsync(to, to_stride, from, from_stride, length, rows,
                                   cudaMemcpyDefault, native(stream)),
                 "copying");
  }
  for (size_t row = 0; row < rows; ++row) {
    copy(static_cast<uint8_t*>(to) + row * to_stride,
         static_cast<const uint8_t*>(from) + row * from_stride, length, stream);
  }
}

void copy_many(const Copy* copies, size_t count, Stream stream) {
  launch_threads(copy_many_kernel, count * kWarpSize, stream, copies, count);
}

void zero(void* device_memory, size_t size, Stream stream) {
  if (size == 0) return;
  const ContextScope scope(stream);
  check(cudaMemsetAsync(device_memory, 0, size, native(stream)), "clearing GPU memory");
}

}  // namespace manylane::gpu
