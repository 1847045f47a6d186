// Transposing bits across eight vectors, which is the way into and out of a bit-sliced form.
#pragma once

#include "support/inline.hpp"

namespace manylane {

// Swaps the bits of `low` that `mask << shift` picks with those of `high` that `mask` picks.
template <class L, int shift, class V>
MANYLANE_INLINE void swap_bits(V& low, V& high, V mask) {
  if constexpr (requires { requires L::kTernary; }) {
    const V moved_down = low >> shift;
    low = L::select(~mask, high << shift, low);
    high = L::select(mask, moved_down, high);
  } else {
    const V change = ((low >> shift) ^ high) & mask;
    high ^= change;
    low ^= change << shift;
  }
}

// Transposes the 8 by 8 matrix whose rows are the vectors, and whose cells are `width` bits wide.
template <class L, int width, class V>
MANYLANE_INLINE void transpose_cells(V (&x)[8]) {
  unrolled<3>([&]<int stage>() MANYLANE_INLINE_LAMBDA {
    constexpr int step = 1 << stage;
    using Word = typename L::Word;
    const V mask = L::broadcast(~Word{0} / ((Word{1} << width * step) + 1));
    unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      if constexpr ((i & step) == 0) swap_bits<L, width * step>(x[i], x[i + step], mask);
    });
  });
}

}  // namespace manylane
