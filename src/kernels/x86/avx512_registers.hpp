// AVX-512 rotates in one instruction, even each word by its own count.
#pragma once

#include "kernels/message/registers.hpp"
#include "kernels/x86/intrinsics.hpp"

namespace manylane::avx512 {

// Four 32-bit words. Gamma stays a byte shuffle, which runs on other ports than the rotations.
struct Xmm : Registers<Xmm, uint32_t, 16> {
  static constexpr bool kRotates = true;

  template <int bits>
  static MANYLANE_INLINE Vector rotl(Vector x) {
    return Vector(_mm_rol_epi32(__m128i(x), bits));
  }
};

// Eight 64-bit words.
struct Zmm : Registers<Zmm, uint64_t, 64> {
  static constexpr bool kRotates = true;
  static constexpr bool kRotatesEach = true;

  template <int bits>
  static MANYLANE_INLINE Vector rotl(Vector x) {
    return Vector(_mm512_rol_epi64(__m512i(x), bits));
  }

  template <PerWord bits>
  static MANYLANE_INLINE Vector rotl_each(Vector x) {
    return Vector(_mm512_rolv_epi64(__m512i(x), __m512i(constant<bits>())));
  }
};

}  // namespace manylane::avx512
