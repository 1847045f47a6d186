// What every CUDA source shares: error checks and launch shapes.
#pragma once

#include <cuda_runtime.h>

#include "kernels/cuda/context.cuh"
#include "kernels/cuda/lane.hpp"

namespace manylane::gpu {

// Four warps: one for each scheduler of a multiprocessor, on every supported device.
inline constexpr unsigned kBlockThreads = 4 * kWarpSize;

// Throws, naming `action` ("launching a kernel") and the cause.
void check(cudaError_t result, const char* action);

inline cudaStream_t native(Stream stream) { return static_cast<cudaStream_t>(stream.handle); }

// Device memory that lasts until the work queued in its lifetime is done.
template <class T>
class Scratch {
 public:
  Scratch(size_t count, Stream stream)
      : stream_(stream), data_(static_cast<T*>(allocate(count * sizeof(T), stream))) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { release(data_, stream_); }

  [[nodiscard]] T* data() const { return data_; }

 private:
  Stream stream_;
  T* data_;
};

const manylane_gpu& properties(int device);

inline size_t multiprocessors(int device) { return properties(device).multiprocessors; }

__device__ inline size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class... Parameters, class... Arguments>
void launch_grid(void (*kernel)(Parameters...), size_t blocks, unsigned threads, Stream stream,
                 const Arguments&... arguments) {
  const ContextScope scope(stream);
  // A count that does not fit is refused by the driver, rather than wrapped.
  const auto grid = static_cast<unsigned>(lesser<size_t>(blocks, ~0U));
  const cudaLaunchConfig_t config{.gridDim = grid, .blockDim = threads, .stream = native(stream)};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

// At least `threads` threads, which find their item with thread_index(). A small launch gets small
// blocks, so that it spreads over all multiprocessors.
template <class... Parameters, class... Arguments>
void launch_threads(void (*kernel)(Parameters...), size_t threads, Stream stream,
                    const Arguments&... arguments) {
  if (threads == 0) return;
  const bool fills_device = threads >= multiprocessors(stream.device) * kBlockThreads;
  const unsigned block = fills_device ? kBlockThreads : kWarpSize;
  launch_grid(kernel, divide_up(threads, block), block, stream, arguments...);
}

// A sliced kernel's block is one warp.
__device__ inline size_t first_of_warp() { return size_t{blockIdx.x} * kWarpSize; }

// A warp to each 32 items, from first_of_warp() on.
template <class... Parameters, class... Arguments>
void launch_sliced_warps(void (*kernel)(Parameters...), size_t items, Stream stream,
                         const Arguments&... arguments) {
  launch_grid(kernel, divide_up(items, kWarpSize), kWarpSize, stream, arguments...);
}

}  // namespace manylane::gpu
