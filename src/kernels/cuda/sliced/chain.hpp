// 32 Keccak hash chains in one warp, which stay sliced from the first hash to the last.
// kernels/chain.hpp describes the members.
#pragma once

#include "kernels/chain.hpp"
#include "kernels/cuda/hashers.hpp"
#include "kernels/cuda/sliced/permutation.hpp"
#include "kernels/cuda/sliced/transpose.hpp"

namespace manylane::gpu {

// The start states, sliced. There are too many for registers. Each thread uses only its own part.
struct ChainMemory {
  using Start = Unit<8>[keccak::kWords][kWarpSize];
  Start starts[2];
};

class SlicedChainHasher {
 public:
  using Lanes = Sliced;
  using Start = const ChainMemory::Start*;

  // The chains from `first` on, of `count` in all.
  MANYLANE_WARP SlicedChainHasher(const Scheme& scheme, size_t first, size_t count,
                                  ChainMemory& memory)
      : permute_(scheme.rounds),
        last_word_(scheme.block_size / 8 - 1),
        first_(first),
        count_(count),
        unused_(memory.starts) {}

  // The start state takes the last bit of every block.
  MANYLANE_WARP void load(Start& start, const State* states) {
    MANYLANE_KEEP_ROLLED
    for (int w = 0; w < keccak::kWords; ++w) {
      const Slices word = slice([&](unsigned t) {
        return states[index(t)].words[w] ^ uint64_t { w == last_word_ } << 63;
      });
      each_thread([&](unsigned t) { (*unused_)[w][t] = {{word.even[t], word.odd[t]}}; });
    }
    start = unused_++;
  }

  MANYLANE_WARP void load(Slices* words, const uint8_t* digests, size_t size) const {
    PerThread<Halves<kDigestWords>> own;
    each_thread([&](unsigned t) {
      const Cursor cursor({}, {digests + index(t) * size, size});
      load_bytewise(own[t].halves, {}, cursor, static_cast<int>(size));
    });
    unrolled<kDigestWords>([&]<int w>() {
      words[w] = slice([&](unsigned t) { return word_at<uint64_t>(own[t].halves, w); });
    });
  }

  MANYLANE_WARP void store(uint8_t* digests, const Slices* words, size_t size) const {
    const auto own = unslice<kDigestWords>(words);
    each_thread([&](unsigned t) {
      if (first_ + t >= count_) return;
      store_bytes(digests + index(t) * size, own[t].halves, static_cast<int>(size));
    });
    synchronize_warp();
  }

  template <int size, int count>
  MANYLANE_WARP void hash(Start start, const Slices (&words)[count]) {
    SlicedState state;
    unrolled<keccak::kWords>([&]<int w>() {
      state[w] = load_slices([&](unsigned t) { return (*start)[w][t]; });
      if constexpr (w < count) {
        state[w] ^= words[w];
      } else {
        state[w] = copy_of<w>(state[w]);
      }
    });
    permute_.for_digest(state);
    unrolled<divide_up(size, 8)>([&]<int w>() { digest[w] = state[w]; });
  }

  Slices digest[kDigestWords];

 private:
  // Threads beyond the last chain repeat it.
  [[nodiscard]] MANYLANE_WARP size_t index(unsigned t) const {
    return lesser(first_ + t, count_ - 1);
  }

  SlicedPermutation permute_;
  int last_word_;
  size_t first_;
  size_t count_;
  ChainMemory::Start* unused_;
};

template <int size>
MANYLANE_WARP void run_sliced_chains(const Pbkdf2Job& job, size_t first, ChainMemory& memory) {
  SlicedChainHasher hasher(job.scheme, first, job.count, memory);
  run_pbkdf2<size>(job, hasher);
  // Shared memory outlives the kernel, and these states are as good as the passwords.
  each_thread([&](unsigned t) {
    for (ChainMemory::Start& start : memory.starts) {
      for (auto& word : start) word[t] = {};
    }
  });
  synchronize_warp();
}

}  // namespace manylane::gpu
