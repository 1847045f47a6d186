// Keccak with two threads a state, for batches too small to fill a GPU. One thread holds the low
// half of every word and its neighbour the high half, so only rotations need a shuffle.
#include "kernels/cuda/kernels.cuh"

namespace manylane::gpu {
namespace {

// Unlike __shfl_xor_sync, this is not volatile, so the five words of a column share the rotation of
// one parity. Its inputs keep it inside the permutation, where the warp is converged.
__device__ uint32_t from_neighbour(uint32_t own) {
  uint32_t other;
  asm("shfl.sync.bfly.b32 %0, %1, 1, 31, 0xffffffff;" : "=r"(other) : "r"(own));
  return other;
}

struct Half : LaneOps<Half, uint32_t> {
  static __device__ unsigned side() { return threadIdx.x % 2; }

  static __device__ uint32_t broadcast(uint64_t word) {
    return side() == 0 ? low_half(word) : high_half(word);
  }

  template <int bits>
  static __device__ uint32_t rotl(uint32_t own) {
    if constexpr (bits == 0) {
      return own;
    } else {
      const uint32_t other = from_neighbour(own);
      return bits < 32 ? funnel_left(other, own, bits) : funnel_left(own, other, bits % 32);
    }
  }

  static __device__ uint32_t xor3(uint32_t a, uint32_t b, uint32_t c) {
    return fused_xor3(a, b, c);
  }
};

using Halves = uint32_t[keccak::kWords];

__device__ void permute(Halves& state, int rounds) {
  MANYLANE_KEEP_ROLLED
  for (int i = keccak::kRounds - rounds; i < keccak::kRounds; i += 2) {
    Halves other;
    keccak::round<Half>(state, other, keccak_tables().round_constants[i]);
    keccak::round<Half>(other, state, keccak_tables().round_constants[i + 1]);
  }
}

// This thread's share of the first `size` bytes of the state.
template <int words>
__device__ void store_halves(uint8_t* to, const Halves& state, size_t size) {
  MANYLANE_KEEP_ROLLED
  for (unsigned byte = 0; byte < 4; ++byte) {
    unrolled<words>([&]<int w>() {
      const unsigned at = 8 * w + 4 * Half::side() + byte;
      if (at < size) to[at] = static_cast<uint8_t>(state[w] >> 8 * byte);
    });
  }
}

// Every thread of a warp takes part in every permutation, also after its own message is done.
template <int rate>
__global__ void __launch_bounds__(kBlockThreads)
    pair_kernel(const __grid_constant__ HashLaunch launch) {
  const HashJob& job = launch.job;
  const size_t index = lesser(thread_index() / 2, launch.count - 1);
  auto reader = BlockReader<KeccakHasher<rate>>::of(launch, index);
  bool busy = thread_index() / 2 < launch.count && !reader.is_skipped();
  Halves state;
  unrolled<keccak::kWords>([&]<int w>() {
    const bool own_start = busy && job.starts != nullptr;
    state[w] = Half::broadcast(own_start ? job.starts[index].words[w] : job.start.words[w]);
  });
  __syncwarp();  // both threads have read a start state that an end state may replace

  for (size_t written = 0;; permute(state, job.scheme.rounds)) {
    if (busy && reader.has_more()) {
      uint32_t block[rate / 4];
      reader.read(block);
      reader.prefetch();
      unrolled<rate / 8>(
          [&]<int w>() { state[w] ^= Half::broadcast(word_at<uint64_t>(block, w)); });
    } else if (busy && job.ends != nullptr) {
      auto* const end = reinterpret_cast<uint32_t*>(&job.ends[index]) + Half::side();
      unrolled<keccak::kWords>([&]<int w>() { end[2 * w] = state[w]; });
      busy = false;
    } else if (busy) {
      store_halves<rate / 8>(job.digests + index * job.digest_size + written, state,
                             job.digest_size - written);
      written += rate;
      busy = written < job.digest_size;
    }
    if (!__any_sync(kWholeWarp, busy)) return;
  }
}

}  // namespace

void launch_pairs(const HashLaunch& launch, Stream stream) {
  keccak::with_rate(launch.job.scheme.block_size, [&]<int rate>() {
    launch_threads(pair_kernel<rate>, 2 * launch.count, stream, launch);
  });
}

}  // namespace manylane::gpu
