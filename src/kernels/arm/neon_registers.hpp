#pragma once

#include "kernels/arm/neon_lanes.hpp"
#include "kernels/message/registers.hpp"

namespace manylane::neon {

template <class Word>
struct Quad : Registers<Quad<Word>, Word, 16> {
  using typename Registers<Quad, Word, 16>::Vector;
  static constexpr bool kRotates = true;

  template <int bits>
  static MANYLANE_INLINE Vector rotl(Vector x) {
    return lanes::NeonLanes<Quad, Word>::template rotl_by_shifts<bits>(x);
  }
};

}  // namespace manylane::neon
