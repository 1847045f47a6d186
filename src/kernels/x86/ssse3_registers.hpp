#pragma once

#include "kernels/x86/sse2_registers.hpp"

namespace manylane::ssse3 {

template <class Word>
struct Xmm : Registers<Xmm<Word>, Word, 16> {
  // Whole 32-bit halves of two registers move in one SSE2 shuffle, where bytes would take two.
  template <PerWord words, PerWord bits, class Vector>
  static MANYLANE_INLINE Vector shuffle_and_rotate(Vector a, Vector b) {
    constexpr bool by_halves = sizeof(Word) == 8 && bits.of[0] % 32 == 0 && bits.of[1] % 32 == 0;
    using Best = std::conditional_t<by_halves, sse2::Xmm<Word>, Registers<Xmm, Word, 16>>;
    return Best::template shuffle_and_rotate<words, bits>(a, b);
  }
};

}  // namespace manylane::ssse3
