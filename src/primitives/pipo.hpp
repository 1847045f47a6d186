// PIPO (Kim et al., "PIPO: A Lightweight Block Cipher with Efficient Higher-Order Masking Software
// Implementations") over a lane type: the S-box, and the cipher in byte-sliced form.
//
// A block is a little-endian uint64_t, whose byte i is row i. A byte-sliced state is eight vectors,
// of which vector i holds row i of as many blocks as it has bytes.
#pragma once

#include "support/inline.hpp"

namespace manylane::pipo {

inline constexpr size_t kBlockSize = 8;
inline constexpr size_t kShortKeySize = 16;
inline constexpr size_t kLongKeySize = 32;
inline constexpr int kMaxKeyWords = 4;
inline constexpr int kMaxRounds = 17;

MANYLANE_INLINE constexpr int round_count(size_t key_size) {
  return key_size == kShortKeySize ? 13 : kMaxRounds;
}

// The R-layer rotates rows 0 to 7 left by 0, 7, 4, 3, 6, 5, 1 and 2.
MANYLANE_INLINE constexpr int rotation(int row) { return 0x21563470 >> 4 * row & 7; }

// The word that round `round` adds, apart from the round's number.
MANYLANE_INLINE const uint8_t* key_word(const uint8_t* key, size_t key_size, int round) {
  return key + (kBlockSize * static_cast<size_t>(round) & (key_size - 1));
}

// ---- Lane types ----

// A lane type derives from Lanes and hides whichever members its instruction set does better. It
// sets kTernary if `ternary` is one instruction. To load blocks it supplies to_rows and to_blocks,
// which turn eight vectors of blocks into a byte-sliced state and back.
template <class Self, class WordType, class VectorType = WordType>
struct Lanes {
  using Word = WordType;
  using Vector = VectorType;
  static constexpr size_t kBlocks = sizeof(Vector);
  static constexpr bool kTernary = false;
  static constexpr int kSBoxesAhead = 0;  // see bit_sliced_round
  static constexpr size_t kStates = 1;    // byte-sliced states that the registers hold at once

  static MANYLANE_INLINE Vector broadcast(Word word) { return Vector{} + word; }

  static MANYLANE_INLINE Vector broadcast_byte(unsigned byte) {
    return broadcast(~Word{0} / 0xff * (byte & 0xff));
  }

  static MANYLANE_INLINE Vector and_not(Vector a, Vector b) { return a & ~b; }

  // Any function of three bits. This form serves where such an instruction is emulated.
  template <int table>
  static MANYLANE_INLINE Vector ternary(Vector a, Vector b, Vector c) {
    const Vector of_c[] = {Vector{}, ~c, c, ~Vector{}};
    return (~a & ((~b & of_c[table & 3]) | (b & of_c[table >> 2 & 3]))) |
           (a & ((~b & of_c[table >> 4 & 3]) | (b & of_c[table >> 6 & 3])));
  }

  // The bits of `a` where `mask` is set, and of `b` elsewhere.
  static MANYLANE_INLINE Vector select(Vector mask, Vector a, Vector b) {
    if constexpr (Self::kTernary) {
      return Self::template ternary<0xe4>(a, b, mask);
    } else {
      return (a & mask) | (b & ~mask);
    }
  }

  // For 1 to 7 bits.
  template <int bits>
  static MANYLANE_INLINE Vector rotl_bytes(Vector x) {
    return select(broadcast_byte(0xff << bits), x << bits, x >> (8 - bits));
  }
};

// ---- The S-layer ----

// A gate's truth table is its value on 0xf0, 0xcc and 0xaa. The two XORs differ only in which pair
// a compiler without ternary gates can share.
enum class Gate : uint8_t { xor3, xor3_left, xor_and, xor_and_not, xor_or };

template <Gate kind, class V>
MANYLANE_INLINE constexpr V plain_gate(V a, V b, V c) {
  if constexpr (kind == Gate::xor3) return a ^ (b ^ c);
  if constexpr (kind == Gate::xor3_left) return (a ^ b) ^ c;
  if constexpr (kind == Gate::xor_and) return a ^ (b & c);
  if constexpr (kind == Gate::xor_and_not) return a ^ (b & ~c);
  if constexpr (kind == Gate::xor_or) return a ^ (b | c);
}

// AVX-512 overwrites `a`. The gates below are so ordered that this is always its last use.
template <class L, Gate kind, class V>
MANYLANE_INLINE V gate(V a, V b, V c) {
  if constexpr (L::kTernary) {
    return L::template ternary<plain_gate<kind>(0xf0, 0xcc, 0xaa) & 0xff>(a, b, c);
  } else if constexpr (kind == Gate::xor_and_not) {
    return a ^ L::and_not(b, c);
  } else {
    return plain_gate<kind>(a, b, c);
  }
}

// The S-box's one NOT is left out, which complements these rows of its output. The key undoes that.
MANYLANE_INLINE constexpr bool is_complemented(int row) { return (0b0101'1110 >> row & 1) != 0; }

// The S-layer and the round key, in 26 gates. The key goes in before the R-layer, and so must be
// rotated the other way, because three of the S-box's last gates have an input to spare.
//
// All else waits for the first two gates, so they stand apart: a caller may begin them early.
template <class L, class V>
MANYLANE_INLINE void begin_substitute(V (&x)[8]) {
  x[5] = gate<L, Gate::xor_and>(x[5], x[6], x[7]);
  x[2] = gate<L, Gate::xor_and>(x[2], x[0], x[1]);
}

template <class L, class V>
MANYLANE_INLINE void end_substitute(V (&x)[8], const V (&key)[8]) {
  const V a = x[5];
  const V h = x[2];
  const V b = gate<L, Gate::xor_and>(x[4], x[3], a);
  const V i = gate<L, Gate::xor_or>(x[0], x[1], h);
  const V d = x[6] ^ x[3];
  const V e = gate<L, Gate::xor_or>(x[3], a, b);
  const V j = gate<L, Gate::xor_or>(x[1], i, h);
  const V f = gate<L, Gate::xor3>(a, x[7], b);
  const V p = gate<L, Gate::xor3_left>(x[7], b, j);

  const V s = gate<L, Gate::xor_and>(b ^ i, d, f);
  const V q = e ^ h;
  const V u = gate<L, Gate::xor_and>(d, p, f);
  const V z = q ^ f;
  const V t = p ^ u;
  const V v = gate<L, Gate::xor_and_not>(u, q, s);

  x[0] = p ^ key[0];
  x[1] = gate<L, Gate::xor3_left>(i, key[1], z);
  x[2] = gate<L, Gate::xor3_left>(h, key[2], t);
  x[3] = v ^ key[3];
  x[4] = gate<L, Gate::xor_and_not>(f ^ key[4], v, s);
  x[5] = s ^ key[5];
  x[6] = q ^ key[6];
  x[7] = gate<L, Gate::xor_and_not>(gate<L, Gate::xor3_left>(j, key[7], s), t, z);
}

template <class L, class V>
MANYLANE_INLINE void substitute(V (&x)[8], const V (&key)[8]) {
  begin_substitute<L>(x);
  end_substitute<L>(x, key);
}

// The inverse, with the same key and the same letters.
template <class L, class V>
MANYLANE_INLINE void begin_unsubstitute(V (&x)[8], const V (&key)[8]) {
  const V v = x[3] ^ key[3];
  x[5] ^= key[5];
  x[6] ^= key[6];
  x[0] ^= key[0];
  x[4] = gate<L, Gate::xor_and_not>(x[4] ^ key[4], v, x[5]);
  x[3] = gate<L, Gate::xor_and_not>(v, x[6], x[5]);
}

template <class L, class V>
MANYLANE_INLINE void end_unsubstitute(V (&x)[8], const V (&key)[8]) {
  const V s = x[5];
  const V q = x[6];
  const V p = x[0];
  const V f = x[4];
  const V u = x[3];
  const V z = q ^ f;
  const V t = p ^ u;
  const V d = gate<L, Gate::xor_and>(u, p, f);

  const V i = gate<L, Gate::xor3_left>(x[1], key[1], z);
  const V h = gate<L, Gate::xor3_left>(x[2], key[2], t);
  const V j = gate<L, Gate::xor_and_not>(gate<L, Gate::xor3_left>(x[7], key[7], s), t, z);
  const V b = gate<L, Gate::xor_and>(s ^ i, d, f);
  const V a = gate<L, Gate::xor3>(f, p, j);

  x[7] = gate<L, Gate::xor3_left>(p, j, b);
  x[3] = gate<L, Gate::xor_or>(q ^ h, a, b);
  x[1] = gate<L, Gate::xor_or>(j, i, h);
  x[6] = d ^ x[3];
  x[0] = gate<L, Gate::xor_or>(i, x[1], h);
  x[4] = gate<L, Gate::xor_and>(b, x[3], a);
  x[5] = gate<L, Gate::xor_and>(a, x[6], x[7]);
  x[2] = gate<L, Gate::xor_and>(h, x[0], x[1]);
}

template <class L, class V>
MANYLANE_INLINE void unsubstitute(V (&x)[8], const V (&key)[8]) {
  begin_unsubstitute<L>(x, key);
  end_unsubstitute<L>(x, key);
}

// ---- The byte-sliced cipher ----

template <class L, bool inverse, class V>
MANYLANE_INLINE void rotate_rows(V (&x)[8]) {
  unrolled<7>([&]<int i>() MANYLANE_INLINE_LAMBDA {
    constexpr int bits = inverse ? 8 - rotation(i + 1) : rotation(i + 1);
    x[i + 1] = L::template rotl_bytes<bits>(x[i + 1]);
  });
}

// A key in each lane. A short key is held twice, so that both sizes run the same code.
template <class L>
class ByteSlicedCipher {
 public:
  using V = typename L::Vector;

  // rows_of(word, rows) gives one word of every lane's key, byte-sliced.
  template <class RowsOf>
  MANYLANE_INLINE void set_keys(size_t key_size, RowsOf rows_of) {
    rounds_ = round_count(key_size);
    unrolled<kMaxKeyWords>([&]<int word>() MANYLANE_INLINE_LAMBDA {
      if (word >= 2 && key_size == kShortKeySize) return copy_rows(words_[word], words_[word % 2]);
      rows_of(word, words_[word]);
      if constexpr (word == 0) copy_rows(whitening_, words_[0]);
      rotate_rows<L, true>(words_[word]);
      unrolled<8>([&]<int row>() MANYLANE_INLINE_LAMBDA {
        if constexpr (is_complemented(row)) words_[word][row] = ~words_[word][row];
      });
    });
  }

  MANYLANE_INLINE void set_key(const uint8_t* key, size_t key_size) {
    set_keys(key_size, [&](int word, V(&rows)[8]) MANYLANE_INLINE_LAMBDA {
      unrolled<8>([&]<int row>() MANYLANE_INLINE_LAMBDA {
        rows[row] = L::broadcast_byte(key[8 * word + row]);
      });
    });
  }

  // Each takes one or more byte-sliced states, whose rounds it interleaves.
  template <class... State>
  MANYLANE_INLINE void encrypt(State&... x) const {
    (whiten(x), ...);
    V number{};
    round<1, false>(number, x...);
    for (int done = 1; done < rounds_; done += kMaxKeyWords) {
      unrolled<kMaxKeyWords>([&]<int i>()
                                 MANYLANE_INLINE_LAMBDA { round<2 + i, false>(number, x...); });
    }
  }

  template <class... State>
  MANYLANE_INLINE void decrypt(State&... x) const {
    V number = L::broadcast_byte(static_cast<unsigned>(rounds_));
    for (int done = 1; done < rounds_; done += kMaxKeyWords) {
      unrolled<kMaxKeyWords>([&]<int i>()
                                 MANYLANE_INLINE_LAMBDA { round<5 - i, true>(number, x...); });
    }
    round<1, true>(number, x...);
    (whiten(x), ...);
  }

 private:
  static MANYLANE_INLINE void copy_rows(V (&to)[8], const V (&from)[8]) {
    unrolled<8>([&]<int row>() MANYLANE_INLINE_LAMBDA { to[row] = from[row]; });
  }

  MANYLANE_INLINE void whiten(V (&x)[8]) const {
    unrolled<8>([&]<int row>() MANYLANE_INLINE_LAMBDA { x[row] ^= whitening_[row]; });
  }

  // `number` has, in every byte, the count of rounds that `x` has been through.
  template <int word, bool inverse, class... State>
  MANYLANE_INLINE void round(V& number, State&... x) const {
    V key[8];
    copy_rows(key, words_[word % kMaxKeyWords]);
    if constexpr (inverse) {
      key[0] ^= number;
      number -= L::broadcast_byte(1);
      ((rotate_rows<L, true>(x), unsubstitute<L>(x, key)), ...);
    } else {
      number += L::broadcast_byte(1);
      key[0] ^= number;
      ((substitute<L>(x, key), rotate_rows<L, false>(x)), ...);
    }
  }

  V whitening_[8];
  V words_[kMaxKeyWords][8];  // as substitute takes them
  int rounds_;
};

}  // namespace manylane::pipo
