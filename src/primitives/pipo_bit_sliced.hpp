// PIPO with a vector for each of the 64 bits of a block, which makes the R-layer a renaming.
#pragma once

#include "primitives/bit_transpose.hpp"
#include "primitives/pipo.hpp"

namespace manylane::pipo {

// Eight byte-sliced states, at[state][row], or the same blocks bit-sliced, at[bit][row].
template <class L>
struct Tile {
  typename L::Vector at[8][8];
};

// A round key with each bit spread over a word, as at[bit][row].
template <class Word>
struct KeyMasks {
  alignas(16) alignas(Word) Word at[8][8];
};

// A row of a round key, from that byte of its key word. After round 0, it is as substitute takes
// it.
MANYLANE_INLINE unsigned round_key_row(unsigned byte, int round, int row) {
  if (round == 0) return byte;
  if (row == 0) byte ^= static_cast<unsigned>(round);
  if (is_complemented(row)) byte ^= 0xff;
  return 0x101 * byte >> rotation(row) & 0xff;
}

template <class Word>
MANYLANE_INLINE Word key_mask(unsigned byte, int round, int bit, int row) {
  return Word{0} - (round_key_row(byte, round, row) >> bit & 1);
}

enum class Whiten : uint8_t { never, before, after };

// Takes one row of a tile from byte-sliced to bit-sliced, or back. Round 0's key is added on the
// bit-sliced side, while the row is in registers.
template <Whiten whiten, class L>
MANYLANE_INLINE void reslice_row(Tile<L>& tile, int row, const KeyMasks<typename L::Word>& key) {
  typename L::Vector x[8];
  unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA {
    x[i] = tile.at[i][row];
    if constexpr (whiten == Whiten::before) x[i] ^= L::broadcast(key.at[i][row]);
  });
  if constexpr (requires { L::transpose_bits(x); }) {
    L::transpose_bits(x);
  } else {
    transpose_cells<L, 1>(x);
  }
  unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA {
    if constexpr (whiten == Whiten::after) x[i] ^= L::broadcast(key.at[i][row]);
    tile.at[i][row] = x[i];
  });
}

// from(bit, row) gives the state before the round, to(bit, row) a reference to the one after, and
// mask(bit, row) the round's key_mask as a vector.
//
// Where a gate is two instructions, an S-box is too long a chain for a processor to look past it.
// Such a lane type sets kSBoxesAhead, so that each begins before the last one ends.
template <bool inverse, class L, class From, class To, class Mask>
MANYLANE_INLINE void bit_sliced_round(From from, To to, Mask mask) {
  typename L::Vector x[8][8];
  typename L::Vector key[8];
  const auto read_key = [&](int bit) MANYLANE_INLINE_LAMBDA {
    unrolled<8>([&]<int row>() MANYLANE_INLINE_LAMBDA { key[row] = mask(bit, row); });
  };
  const auto begin = [&]<int bit>() MANYLANE_INLINE_LAMBDA {
    unrolled<8>([&]<int row>() MANYLANE_INLINE_LAMBDA {
      x[bit][row] = from(inverse ? (bit + rotation(row)) % 8 : bit, row);
    });
    read_key(bit);
    inverse ? begin_unsubstitute<L>(x[bit], key) : begin_substitute<L>(x[bit]);
  };
  const auto end = [&]<int bit>() MANYLANE_INLINE_LAMBDA {
    read_key(bit);
    inverse ? end_unsubstitute<L>(x[bit], key) : end_substitute<L>(x[bit], key);
    unrolled<8>([&]<int row>() MANYLANE_INLINE_LAMBDA {
      to(inverse ? bit : (bit + rotation(row)) % 8, row) = x[bit][row];
    });
  };
  unrolled<8 + L::kSBoxesAhead>([&]<int step>() MANYLANE_INLINE_LAMBDA {
    if constexpr (step < 8) begin.template operator()<step>();
    if constexpr (step >= L::kSBoxesAhead) end.template operator()<step - L::kSBoxesAhead>();
  });
}

template <bool inverse, class L>
MANYLANE_INLINE void bit_sliced_round(const Tile<L>& from, Tile<L>& to,
                                      const KeyMasks<typename L::Word>& key) {
  bit_sliced_round<inverse, L>(
      [&](int bit, int row) MANYLANE_INLINE_LAMBDA { return from.at[bit][row]; },
      [&](int bit, int row) MANYLANE_INLINE_LAMBDA -> auto& { return to.at[bit][row]; },
      [&](int bit, int row) MANYLANE_INLINE_LAMBDA { return L::broadcast(key.at[bit][row]); });
}

}  // namespace manylane::pipo
