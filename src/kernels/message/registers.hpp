// Vector registers that hold several words of one message.
//
// A register type derives from Registers and hides whichever operations its instruction set does
// better. The defaults suit any 128-bit unit that has a byte shuffle.
#pragma once

#include "kernels/lanes/vector_lanes.hpp"

namespace manylane {

// One number for each word of a register.
struct PerWord {
  int of[8];

  constexpr bool operator==(const PerWord&) const = default;
};

// How to build one register of an array from another array. `words` counts through the register
// `first`, then through `second`.
struct Pick {
  int first;
  int second;
  PerWord words;
};

// `sources` are indices of words, counted through the whole array.
constexpr Pick make_pick(const int* sources, int width) {
  Pick pick{sources[0] / width, sources[0] / width, {}};
  for (int i = 0; i < width; ++i) {
    const int source = sources[i] / width;
    if (source != pick.first) pick.second = source;
    pick.words.of[i] = sources[i] % width + (source == pick.first ? 0 : width);
  }
  return pick;
}

template <class Self, class WordType, int bytes>
struct Registers {
  using Word = WordType;
  using Vector = typename lanes::VectorOf<Word, bytes>::Type;
  using ByteVector = typename lanes::VectorOf<uint8_t, bytes>::Type;
  static constexpr int kWordBytes = sizeof(Word);
  static constexpr int kWordBits = 8 * kWordBytes;
  static constexpr int kWidth = bytes / kWordBytes;

  // Whether rotl takes less than two shifts and an OR.
  static constexpr bool kRotates = false;
  // Whether the type has rotl_each, which then takes the place of shuffle_and_rotate.
  static constexpr bool kRotatesEach = false;
  // Whether LSH does better to expand its message in the midst of a step than after it.
  static constexpr bool kExpandsWithinMix = false;

  template <int bits>
  static MANYLANE_INLINE Vector rotl(Vector x) {
    return x << bits | x >> (kWordBits - bits);
  }

  // Two shifts seldom find a port in the same cycle, so the first has time to take the mask along.
  // With two words a register the ports are full either way.
  template <int bits>
  static MANYLANE_INLINE Vector rotl_xor(Vector x, Vector mask) {
    if constexpr (Self::kRotates || kWidth == 2) {
      return Self::template rotl<bits>(x) ^ mask;
    } else {
      const Vector first = x << bits ^ mask;
      return first ^ x >> (kWordBits - bits);
    }
  }

  template <PerWord words>
  static MANYLANE_INLINE Vector shuffle(Vector a, Vector b) {
    return [&]<int... i>(std::integer_sequence<int, i...>) MANYLANE_INLINE_LAMBDA {
      return __builtin_shufflevector(a, b, words.of[i]...);
    }
    (std::make_integer_sequence<int, kWidth>());
  }

  // A shuffle, after which each word is rotated left by a whole number of bytes.
  template <PerWord words, PerWord bits>
  static MANYLANE_INLINE Vector shuffle_and_rotate(Vector a, Vector b) {
    if constexpr (kHasOneSource<words>) {
      return shuffle_bytes<words, bits>(a, a);
    } else {
      const Vector joined = Self::template shuffle<words>(a, b);
      return shuffle_bytes<kInPlace, bits>(joined, joined);
    }
  }

  template <PerWord values>
  static MANYLANE_INLINE Vector constant() {
    return []<int... i>(std::integer_sequence<int, i...>) MANYLANE_INLINE_LAMBDA {
      return Vector{static_cast<Word>(values.of[i])...};
    }
    (std::make_integer_sequence<int, kWidth>());
  }

 protected:
  static constexpr PerWord kInPlace = {{0, 1, 2, 3, 4, 5, 6, 7}};

  template <PerWord words>
  static constexpr bool kHasOneSource = [] {
    int highest = 0;
    for (const int word : words.of) highest = greater(highest, word);
    return highest < kWidth;
  }();

  template <PerWord words, PerWord bits>
  static MANYLANE_INLINE Vector shuffle_bytes(Vector a, Vector b) {
    return [&]<int... i>(std::integer_sequence<int, i...>) MANYLANE_INLINE_LAMBDA {
      return Vector(__builtin_shufflevector(
          ByteVector(a), ByteVector(b),
          (words.of[i / kWordBytes] * kWordBytes +
           (i + kWordBytes - bits.of[i / kWordBytes] / 8) % kWordBytes)...));
    }
    (std::make_integer_sequence<int, bytes>());
  }
};

}  // namespace manylane
