// The base of the CPU's lane types, which hold one message in each element of a vector.
//
// An instruction set derives from VectorLanes, in a namespace of its own, and hides what it does
// better. All else in this folder is a template over that type, so it shares no code with another.
#pragma once

#include "primitives/lane_ops.hpp"

namespace manylane::lanes {

template <class Element, size_t size>
struct VectorOf {
  using Type [[gnu::vector_size(size)]] = Element;
};

// Element i of the result is element Pattern::source(i) of `a` followed by `b`.
template <class Pattern, class V, int... i>
MANYLANE_INLINE V shuffle(V a, V b, std::integer_sequence<int, i...> /*elements*/) {
  return __builtin_shufflevector(a, b, Pattern::source(i)...);
}

template <class Pattern, class V>
MANYLANE_INLINE V shuffle(V a, V b) {
  return shuffle<Pattern>(a, b, std::make_integer_sequence<int, sizeof(V) / sizeof(a[0])>());
}

// Rotates each word of `size` elements left by `distance` elements.
template <int size, int distance>
struct Rotation {
  static MANYLANE_INLINE constexpr int source(int i) {
    return i - i % size + (i + size - distance) % size;
  }
};

// Makes the compiler load again what it has read through this pointer.
template <class V>
MANYLANE_INLINE void forget_contents(V*& pointer) {
  asm volatile("" : "+r"(pointer));
}

// Swaps two buffers, and hides which is which, so that their contents stay in memory.
template <class V>
MANYLANE_INLINE void exchange(V*& a, V*& b) {
  V* const old_a = a;
  a = b;
  b = old_a;
  asm("" : "+r"(a), "+r"(b));
}

// Or GCC 12 puts off a running sum to the end, and spills its terms: twelve a round in Keccak.
template <class V>
MANYLANE_INLINE void compute_now([[maybe_unused]] V& sum) {
#if defined(__x86_64__) && defined(__OPTIMIZE__)
  asm("" : "+x"(sum));
#endif
}

// Covers `size` bytes with units that overlap at the end. `size` lies between a unit and `bound`.
template <class Unit>
MANYLANE_INLINE void copy_units(uint8_t* to, const uint8_t* from, size_t size, size_t bound) {
  for (size_t next = 0; next < bound; next += sizeof(Unit)) {
    const size_t at = lesser(next, size - sizeof(Unit));
    store(to + at, load<Unit>(from + at));
  }
}

// A memcpy for less than a block. Its loops run up to `bound`, which is at least `size`: where only
// the size varies, copying some bytes twice is cheaper than a mispredicted branch.
MANYLANE_INLINE void copy_short(uint8_t* to, const uint8_t* from, size_t size, size_t bound) {
  if (size >= 16) {
    copy_units<VectorOf<uint8_t, 16>::Type>(to, from, size, bound);
  } else if (size >= 4) {
    copy_units<uint32_t>(to, from, size, 16);
  } else if (size != 0) {
    copy_units<uint8_t>(to, from, size, 3);
  }
}

template <class Self, class Word, size_t size>
struct VectorLanes : LaneOps<Self, Word, typename VectorOf<Word, size>::Type> {
  using Vector = typename VectorOf<Word, size>::Type;

  static constexpr int kRegisters = 16;

  // Through memory, which is the quickest way when the lane is not a constant.
  static MANYLANE_INLINE Word word(const Vector& vector, size_t lane) {
    return load<Word>(reinterpret_cast<const Word*>(&vector) + lane);
  }

  static MANYLANE_INLINE void set_word(Vector& vector, size_t lane, Word word) {
    store(reinterpret_cast<Word*>(&vector) + lane, word);
  }

  // Messages are read a tile at a time: kPieces pieces of 16 bytes from each lane's row.
  static constexpr int kPieces = 1;
  static constexpr int kPieceWords = 16 / sizeof(Word);

  // The n-th 16 bytes of pieces[p] are piece p at `offset` in rows[n * kPieceWords].
  static MANYLANE_INLINE void load_pieces(const uint8_t* const* rows, size_t offset,
                                          Vector* pieces) {
    pieces[0] = load<Vector>(rows[0] + offset);
  }

  static MANYLANE_INLINE void store_pieces(uint8_t* const* rows, size_t offset,
                                           const Vector* pieces) {
    store(rows[0] + offset, pieces[0]);
  }

  // Fills `span` bytes, rounded up to whole vectors: `used` from `front`, the rest from `back` at
  // the same offsets. Reads no more of `front` than that.
  static MANYLANE_INLINE void overlay(uint8_t* to, size_t span, const uint8_t* front, size_t used,
                                      const uint8_t* back) {
    for (size_t at = 0; at < span; at += size) {
      store(to + at, load<Vector>(back + at));
      asm("" : "+r"(at));  // or the compiler turns the loop into a call of memcpy
    }
    copy_short(to, front, used, span);
  }

  // The smallest unit that a shuffle moves. A rotation by whole units is then one shuffle.
  using ShuffleUnit = uint8_t;

  template <int bits>
  static MANYLANE_INLINE Vector rotl(Vector x) {
    using Unit = typename Self::ShuffleUnit;
    constexpr int kUnitBits = 8 * sizeof(Unit);
    if constexpr (bits == 0) {
      return x;
    } else if constexpr (bits % kUnitBits == 0) {
      const auto units = reinterpret_cast<typename VectorOf<Unit, size>::Type>(x);
      using Pattern = Rotation<sizeof(Word) / sizeof(Unit), bits / kUnitBits>;
      return reinterpret_cast<Vector>(shuffle<Pattern>(units, units));
    } else {
      return Self::template rotl_by_shifts<bits>(x);
    }
  }

  // More ports can add than shift.
  template <int bits>
  static MANYLANE_INLINE Vector rotl_by_shifts(Vector x) {
    return (bits == 1 ? x + x : x << bits) | x >> (8 * sizeof(Word) - bits);
  }
};

}  // namespace manylane::lanes
