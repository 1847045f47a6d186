// A bit-sliced lane type, for instruction sets that need three operations to rotate a word.
//
// A byte holds the same bit of eight messages, so a word of theirs takes 64 bytes. These are dealt
// to four parts of 16 bytes: bit z is byte z / 4 of part z % 4. A rotation then renames the parts
// and takes one byte shuffle for each. A further 16 bytes of a register hold eight more messages.
#pragma once

#include "kernels/lanes/vector_lanes.hpp"
#include "primitives/bit_transpose.hpp"

namespace manylane::lanes {

// L is the instruction set's plain lane type for 64-bit words.
template <class L>
class SlicedLanes {
 public:
  using Word = uint64_t;
  using Part = typename L::Vector;
  static constexpr int kParts = 4;
  static constexpr size_t kLanes = kParts * L::kLanes;
  static constexpr int kRegisters = L::kRegisters / kParts;
  static constexpr int kPieces = 1;
  static constexpr int kPieceWords = 2;

  struct Vector {
    Part parts[kParts];

    MANYLANE_INLINE void operator^=(const Vector& other) {
      unrolled<kParts>([&]<int p>() MANYLANE_INLINE_LAMBDA { parts[p] ^= other.parts[p]; });
    }

    MANYLANE_INLINE Vector operator&(Vector other) const {
      unrolled<kParts>([&]<int p>() MANYLANE_INLINE_LAMBDA { other.parts[p] &= parts[p]; });
      return other;
    }
  };

  // One part of a word that is rotated left. part_of(p) gives the parts before the rotation.
  template <int bits, int part, class PartOf>
  static MANYLANE_INLINE Part rotl(PartOf part_of) {
    constexpr int kSource = (part + 64 - bits) % kParts;
    return L::template rotate_pieces<(kSource + bits) / kParts % 16>(part_of(kSource));
  }

  static MANYLANE_INLINE Vector broadcast(Word word) {
    const Part words = L::broadcast(word);
    const Part twice = shuffle_bytes<Zip<0>>(words, words);
    Vector sliced;
    unrolled<kParts>([&]<int p>() MANYLANE_INLINE_LAMBDA {
      const Part bits = L::broadcast(0x1001'1001'1001'1001U << p);
      sliced.parts[p] = reinterpret_cast<Part>(as_bytes(twice & bits) == as_bytes(bits));
    });
    return sliced;
  }

  static MANYLANE_INLINE Word word(const Vector& vector, size_t lane) {
    using Piece = VectorOf<uint16_t, 16>::Type;
    Piece nibbles{};
    unrolled<kParts>([&]<int p>() MANYLANE_INLINE_LAMBDA {
      const auto* pieces = reinterpret_cast<const Piece*>(&vector.parts[p]);
      nibbles |= (load<Piece>(pieces + piece_of(lane)) >> bit_of(lane) & 0x0101) << p;
    });
    const auto bytes = __builtin_convertvector(nibbles | nibbles >> 4, VectorOf<uint8_t, 8>::Type);
    return load<Word>(&bytes);
  }

  static MANYLANE_INLINE void set_word(Vector& vector, size_t lane, Word word) {
    constexpr Word kPieceNumbers[] = {0, 0, 1, 1, 2, 2, 3, 3};
    const Part mask = (load<Part>(kPieceNumbers) == piece_of(lane)) &
                      L::broadcast(0x0101'0101'0101'0101U << bit_of(lane));
    const Vector sliced = broadcast(word);
    unrolled<kParts>([&]<int p>() MANYLANE_INLINE_LAMBDA {
      vector.parts[p] ^= (vector.parts[p] ^ sliced.parts[p]) & mask;
    });
  }

  static MANYLANE_INLINE void load_tile(const uint8_t* const* rows, size_t offset, Vector* tile) {
    Part x[8];
    unrolled<8>([&]<int bit>() MANYLANE_INLINE_LAMBDA {
      L::load_pieces(rows + first_lane(bit), offset, x + bit);
    });
    transpose_cells<L, 1>(x);
    unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      tile[i % 2].parts[i / 2] = shuffle_bytes<Zip<i % 2>>(x[i / 2], x[i / 2 + kParts]);
    });
  }

  static MANYLANE_INLINE void store_tile(uint8_t* const* rows, size_t offset, const Vector* tile) {
    Part x[8];
    unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      x[i] = shuffle_bytes<Unzip<i / kParts>>(tile[0].parts[i % kParts], tile[1].parts[i % kParts]);
    });
    transpose_cells<L, 1>(x);
    unrolled<8>([&]<int bit>() MANYLANE_INLINE_LAMBDA {
      L::store_pieces(rows + first_lane(bit), offset, x + bit);
    });
  }

  static MANYLANE_INLINE void overlay(uint8_t* to, size_t span, const uint8_t* front, size_t used,
                                      const uint8_t* back) {
    L::overlay(to, span, front, used, back);
  }

 private:
  using ByteVector = typename VectorOf<uint8_t, sizeof(Part)>::Type;

  // A lane is one bit of each byte in one piece of 16 bytes. The order is that of L::load_pieces.
  static MANYLANE_INLINE size_t piece_of(size_t lane) { return lane % L::kLanes / 2; }
  static MANYLANE_INLINE int bit_of(size_t lane) {
    return static_cast<int>(lane / L::kLanes * 2 + lane % 2);
  }
  static MANYLANE_INLINE size_t first_lane(size_t bit) { return bit / 2 * L::kLanes + bit % 2; }

  // Within each 16 bytes: the bytes of the low or high halves of two vectors, by turns.
  template <int half>
  struct Zip {
    static MANYLANE_INLINE constexpr int source(int i) {
      return i % 2 * static_cast<int>(sizeof(Part)) + i / 16 * 16 + 8 * half + i % 16 / 2;
    }
  };

  // The inverse: the even or odd bytes of one vector, then those of the other.
  template <int odd>
  struct Unzip {
    static MANYLANE_INLINE constexpr int source(int i) {
      return i % 16 / 8 * static_cast<int>(sizeof(Part)) + i / 16 * 16 + i % 8 * 2 + odd;
    }
  };

  static MANYLANE_INLINE ByteVector as_bytes(Part x) { return reinterpret_cast<ByteVector>(x); }

  template <class Pattern>
  static MANYLANE_INLINE Part shuffle_bytes(Part a, Part b) {
    return reinterpret_cast<Part>(shuffle<Pattern>(as_bytes(a), as_bytes(b)));
  }
};

}  // namespace manylane::lanes
