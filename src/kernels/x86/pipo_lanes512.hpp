// PIPO's lane type for AVX-512, with or without GFNI.
#pragma once

#include "kernels/pipo/kernels.hpp"
#include "kernels/x86/intrinsics.hpp"

// SIMDe's versions of the byte operations are long, and slow to compile at every use.
#ifdef MANYLANE_EMULATED
#define MANYLANE_INLINE_IF_NATIVE __attribute__((noinline))
#else
#define MANYLANE_INLINE_IF_NATIVE MANYLANE_INLINE
#endif

namespace manylane::pipo {

using Vector512 = uint64_t __attribute__((vector_size(64)));

template <class Self>
struct Lanes512 : ZipLanes<Self, Vector512> {
  static constexpr bool kTernary = true;
  static constexpr size_t kStates = 3;

#ifndef MANYLANE_EMULATED
  // GCC 12 reorders the intrinsic, and must then copy or reload what it overwrites.
  template <int table>
  static MANYLANE_INLINE Vector512 ternary(Vector512 a, Vector512 b, Vector512 c) {
    asm("vpternlogq %3, %2, %1, %0" : "+v"(a) : "v"(b), "v"(c), "n"(table));
    return a;
  }
#endif

  static MANYLANE_INLINE_IF_NATIVE Vector512 zip_low(Vector512 a, Vector512 b) {
    return (Vector512)_mm512_unpacklo_epi8((__m512i)a, (__m512i)b);
  }

  static MANYLANE_INLINE_IF_NATIVE Vector512 zip_high(Vector512 a, Vector512 b) {
    return (Vector512)_mm512_unpackhi_epi8((__m512i)a, (__m512i)b);
  }
};

}  // namespace manylane::pipo
