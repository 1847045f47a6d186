// AVX2's byte shuffle stays within 128-bit lanes. A shuffle across them takes 3 cycles on Intel's
// cores and 6 on Zen 3.
#pragma once

#include "kernels/message/registers.hpp"
#include "kernels/x86/intrinsics.hpp"

namespace manylane::avx2 {

template <class Word>
struct Xmm : Registers<Xmm<Word>, Word, 16> {
  static constexpr bool kExpandsWithinMix = sizeof(Word) == 4;
};

template <class Word>
struct Ymm : Registers<Ymm<Word>, Word, 32> {
  using Base = Registers<Ymm, Word, 32>;
  using Base::kWidth;
  using typename Base::Vector;

  template <PerWord words, PerWord bits>
  static MANYLANE_INLINE Vector shuffle_and_rotate(Vector a, Vector b) {
    if constexpr (stays_in_lanes(words)) {
      return Base::template shuffle_bytes<words, bits>(a, a);
    } else {
      const Vector moved = Base::template shuffle<words>(a, b);
      return Base::template shuffle_bytes<Base::kInPlace, bits>(moved, moved);
    }
  }

 private:
  static constexpr bool stays_in_lanes(PerWord words) {
    for (int i = 0; i < kWidth; ++i) {
      if (words.of[i] / (kWidth / 2) != i / (kWidth / 2)) return false;
    }
    return true;
  }
};

}  // namespace manylane::avx2
