#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/sliced/choice.hpp"
#include "kernels/cuda/sliced/slh_dsa.hpp"
#include "kernels/slh_dsa/gpu.hpp"

namespace manylane::gpu {
namespace {

using slh_dsa::CopyStep;
using slh_dsa::HashStep;

// A block orders this many chains, so that few of its warps have chains of two lengths.
constexpr unsigned kOrderingThreads = 512;
constexpr unsigned kChainsPerThread = 8;
constexpr unsigned kOrderedTogether = kOrderingThreads * kChainsPerThread;

// A counting sort by start.
__global__ void __launch_bounds__(kOrderingThreads, 1)
    order_kernel(const __grid_constant__ HashStep step, uint32_t* order) {
  __shared__ uint32_t counts[slh_dsa::kChainEnd + 1];
  if (threadIdx.x <= slh_dsa::kChainEnd) counts[threadIdx.x] = 0;
  __syncthreads();
  const uint32_t first = blockIdx.x * kOrderedTogether;
  const auto item = [&](int i) { return first + i * kOrderingThreads + threadIdx.x; };
  int starts[kChainsPerThread];
  uint32_t ranks[kChainsPerThread];
  unrolled<kChainsPerThread>([&]<int i>() {
    if (item(i) >= step.count) return;
    starts[i] = step.start(item(i));
    ranks[i] = atomicAdd(&counts[starts[i]], 1);
  });
  __syncthreads();
  if (threadIdx.x == 0) {
    for (uint32_t place = first; uint32_t & count : counts) place += std::exchange(count, place);
  }
  __syncthreads();
  unrolled<kChainsPerThread>([&]<int i>() {
    if (item(i) < step.count) order[counts[starts[i]] + ranks[i]] = item(i);
  });
}

template <int n, bool are_nodes>
__global__ void __launch_bounds__(kBlockThreads, 4)
    calls_kernel(const __grid_constant__ HashStep step, const uint32_t* order) {
  if (thread_index() >= step.count) return;
  run_call<n, are_nodes>(step, call_at(step, order, thread_index()));
}

template <int n, bool are_nodes>
__global__ void __launch_bounds__(kWarpSize, 12)
    sliced_calls_kernel(const __grid_constant__ HashStep step, const uint32_t* order) {
  run_sliced_calls<n, are_nodes>(step, order, first_of_warp());
}

__global__ void copies_kernel(const __grid_constant__ CopyStep step) {
  if (thread_index() < step.count) step.run(static_cast<uint32_t>(thread_index()));
}

}  // namespace

void launch(const HashStep& step, Stream stream) {
  uint32_t* const order = step.is_ragged() ? step.batch.order : nullptr;
  if (order != nullptr) {
    launch_grid(order_kernel, divide_up(step.count, kOrderedTogether), kOrderingThreads, stream,
                step, order);
  }
  slh_dsa::with_call_shape(step.batch.set.n, step.form(), [&]<int n, bool are_nodes>() {
    if (slicing_suits(slh_dsa::kShake256, properties(stream.device))) {
      launch_sliced_warps(sliced_calls_kernel<n, are_nodes>, step.count, stream, step, order);
    } else {
      launch_threads(calls_kernel<n, are_nodes>, step.count, stream, step, order);
    }
  });
}

void launch(const CopyStep& step, Stream stream) {
  launch_threads(copies_kernel, step.count, stream, step);
}

}  // namespace manylane::gpu
