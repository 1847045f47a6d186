// PIPO's lane type for SSE2 and XOP.
#pragma once

#include "kernels/pipo/kernels.hpp"
#include "kernels/x86/intrinsics.hpp"

namespace manylane::pipo {

using Vector128 = uint64_t __attribute__((vector_size(16)));

template <class Self>
struct Lanes128 : ZipLanes<Self, Vector128> {
  static MANYLANE_INLINE Vector128 zip_low(Vector128 a, Vector128 b) {
    return (Vector128)_mm_unpacklo_epi8((__m128i)a, (__m128i)b);
  }

  static MANYLANE_INLINE Vector128 zip_high(Vector128 a, Vector128 b) {
    return (Vector128)_mm_unpackhi_epi8((__m128i)a, (__m128i)b);
  }
};

}  // namespace manylane::pipo
