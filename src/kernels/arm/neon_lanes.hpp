// Two or four messages in a NEON register.
#pragma once

#include <arm_neon.h>

#include "kernels/lanes/vector_lanes.hpp"

namespace manylane::lanes {

template <class Self, class Word>
struct NeonLanes : VectorLanes<Self, Word, 16> {
  using Vector = typename VectorOf<Word, 16>::Type;

  static constexpr int kRegisters = 32;

  // SRI shifts and merges in one instruction.
  template <int bits>
  static MANYLANE_INLINE Vector rotl_by_shifts(Vector x) {
    const Vector left = bits == 1 ? x + x : x << bits;
    if constexpr (sizeof(Word) == 4) {
      return vsriq_n_u32(left, x, 32 - bits);
    } else {
      return vsriq_n_u64(left, x, 64 - bits);
    }
  }
};

}  // namespace manylane::lanes
