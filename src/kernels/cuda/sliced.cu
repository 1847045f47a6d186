// A warp to each 32 Keccak messages, bit-sliced.
#include "kernels/cuda/kernels.cuh"
#include "kernels/cuda/sliced/chain.hpp"
#include "kernels/cuda/sliced/choice.hpp"
#include "kernels/cuda/sliced/hash.hpp"
#include "kernels/cuda/sliced/one_block.hpp"

namespace manylane::gpu {
namespace {

// Warps on a multiprocessor. Sixteen are 2% faster than twelve, and leave a thread 128 registers,
// which are just enough on the one architecture that this was tuned for.
#if __CUDA_ARCH__ == 900
constexpr unsigned kWarps = 16;
#else
constexpr unsigned kWarps = 12;
#endif

__global__ void __launch_bounds__(kWarpSize, kWarps)
    sliced_kernel(const __grid_constant__ HashLaunch launch, const uint32_t* order) {
  __shared__ SlicedHash::Memory memory;
  SlicedHash(launch, order, first_of_warp(), memory).run();
}

template <int most_digest_size>
__global__ void __launch_bounds__(kWarpSize, kWarps)
    one_block_kernel(const __grid_constant__ OneBlockLaunch launch) {
  __shared__ OneBlockRing ring;
  hash_one_block<most_digest_size>(launch, first_of_warp(), ring);
}

template <int size>
__global__ void __launch_bounds__(kWarpSize, kWarps)
    sliced_pbkdf2_kernel(const __grid_constant__ Pbkdf2Job job) {
  __shared__ ChainMemory memory;
  run_sliced_chains<size>(job, first_of_warp(), memory);
}

}  // namespace

bool try_launch_sliced(const HashLaunch& launch, const uint32_t* order, Stream stream) {
  if (!slicing_wins(launch, properties(stream.device))) return false;
  launch_sliced_warps(sliced_kernel, launch.count, stream, launch, order);
  return true;
}

bool try_launch_one_block(const HashJob& job, Stream stream) {
  if (!one_block_slicing_wins(job, properties(stream.device))) return false;
  launch_sliced_warps(job.digest_size <= 32 ? one_block_kernel<32> : one_block_kernel<64>,
                      job.messages.count, stream, OneBlockLaunch(job));
  return true;
}

bool try_launch_sliced(const Pbkdf2Job& job, Stream stream) {
  if (!slicing_wins(job, properties(stream.device))) return false;
  with_digest_size<uint64_t>(job.digest_size, [&]<int size>() {
    launch_sliced_warps(sliced_pbkdf2_kernel<size>, job.count, stream, job);
  });
  return true;
}

}  // namespace manylane::gpu
