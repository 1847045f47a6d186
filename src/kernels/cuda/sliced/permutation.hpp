// Keccak-p on a warp's 32 bit-sliced states.
#pragma once

#include "kernels/cuda/sliced/lanes.hpp"

namespace manylane::gpu {

using SlicedState = Slices[keccak::kWords];

// The round constants, sliced: a thread's two bits of each round. A byte has three rounds, since
// one instruction makes six predicates of it.
struct IotaBits {
  uint64_t threads[kWarpSize] = {};

  static MANYLANE_INLINE constexpr int place(int round) { return round / 3 * 8 + round % 3 * 2; }

  constexpr IotaBits() {
    for (unsigned t = 0; t < kWarpSize; ++t) {
      for (int i = 0; i < keccak::kRounds; ++i) {
        threads[t] |= (keccak::kTables.round_constants[i] >> 2 * t & 3) << place(i);
      }
    }
  }
};

// Not in constant memory, which serves a warp one address at a time.
#ifdef __CUDACC__
static __device__ const IotaBits kIotaBits;
#else
inline constexpr IotaBits kIotaBits;
#endif

class SlicedPermutation {
 public:
  // The last `rounds` rounds: 12 or 24.
  MANYLANE_WARP explicit SlicedPermutation(int rounds) : rounds_(rounds) {}

  MANYLANE_WARP void operator()(SlicedState& state) const {
    const Sliced lanes;
    Constants constants = first_constants(lanes);
    MANYLANE_KEEP_ROLLED
    for (int left = rounds_; left != 0; left -= kRoundsPerTurn) {
      unrolled<kRoundsPerTurn>([&]<int i>() { round<i>(lanes, state, constants); });
    }
  }

  // With the last round outside the loop, the compiler drops the part that no digest needs.
  MANYLANE_WARP void for_digest(SlicedState& state) const {
    const Sliced lanes;
    Constants constants = first_constants(lanes);
    for (int left = rounds_;; left -= kRoundsPerTurn) {
      unrolled<kRoundsPerTurn - 1>([&]<int i>() { round<i>(lanes, state, constants); });
      if (left == kRoundsPerTurn) break;
      round<kRoundsPerTurn - 1>(lanes, state, constants);
    }
    round<kRoundsPerTurn - 1>(lanes, state, constants);
  }

 private:
  using Constants = PerThread<uint64_t>;

  // More are no faster, and crowd the instruction cache.
  static constexpr int kRoundsPerTurn = 3;

  [[nodiscard]] MANYLANE_WARP Constants first_constants(const Sliced& lanes) const {
    return per_thread<uint64_t>([&](unsigned t) {
      return kIotaBits.threads[lanes.thread(t)] >>
             (rounds_ == keccak::kRounds ? 0 : IotaBits::place(12));
    });
  }

  // Round i of a turn. The last moves the next turn's constants down.
  template <int i>
  static MANYLANE_WARP void round(const Sliced& lanes, SlicedState& state, Constants& constants) {
    SlicedState next;
    keccak::round_before_iota(state, next, lanes);
    each_thread([&](unsigned t) {
      invert_if(next[0].even[t], low_half(constants[t]) & 1U << IotaBits::place(i));
      invert_if(next[0].odd[t], low_half(constants[t]) & 2U << IotaBits::place(i));
      if constexpr (i + 1 == kRoundsPerTurn) constants[t] >>= IotaBits::place(kRoundsPerTurn);
    });
    unrolled<keccak::kWords>([&]<int w>() { state[w] = next[w]; });
  }

  int rounds_;
};

}  // namespace manylane::gpu
