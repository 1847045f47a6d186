// XOP rotates in one instruction, and its byte shuffle takes two registers.
#pragma once

#include "kernels/message/registers.hpp"
#include "kernels/x86/intrinsics.hpp"

namespace manylane::xop {

template <class Word>
struct Xmm : Registers<Xmm<Word>, Word, 16> {
  using Base = Registers<Xmm, Word, 16>;
  using typename Base::Vector;
  static constexpr bool kRotates = true;

  template <int bits>
  static MANYLANE_INLINE Vector rotl(Vector x) {
    if constexpr (sizeof(Word) == 4) {
      return Vector(_mm_roti_epi32(__m128i(x), bits));
    } else {
      return Vector(_mm_roti_epi64(__m128i(x), bits));
    }
  }

  template <PerWord words, PerWord bits>
  static MANYLANE_INLINE Vector shuffle_and_rotate(Vector a, Vector b) {
    return Base::template shuffle_bytes<words, bits>(a, b);
  }
};

}  // namespace manylane::xop
