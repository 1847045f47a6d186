// Keccak's fused operations as the Armv8.2 SHA-3 instructions, over the lane type Base.
#pragma once

#include <arm_neon.h>

#include "support/inline.hpp"

namespace manylane::neonsha3 {

template <class Base>
struct Sha3Ops : Base {
  using typename Base::Vector;

  static MANYLANE_INLINE Vector xor3(Vector a, Vector b, Vector c) { return veor3q_u64(a, b, c); }
  static MANYLANE_INLINE Vector chi(Vector a, Vector b, Vector c) { return vbcaxq_u64(a, c, b); }

  template <int bits>
  static MANYLANE_INLINE Vector theta_rho(Vector a, Vector left, Vector right) {
    return vxarq_u64(a, vrax1q_u64(left, right), (64 - bits) % 64);
  }
};

}  // namespace manylane::neonsha3
