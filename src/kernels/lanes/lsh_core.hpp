// LSH with one chaining value in each lane. core.hpp describes the members.
#pragma once

#include "kernels/contract.hpp"
#include "kernels/lanes/prefetch.hpp"
#include "kernels/lanes/transpose.hpp"
#include "primitives/lsh.hpp"

namespace manylane::lanes {

template <class L>
class LshCore {
 public:
  using Lanes = L;
  using Word = typename L::Word;
  using Vector = typename L::Vector;
  static constexpr int kWords = lsh::kWords;
  static constexpr size_t kMaxBlockSize = sizeof(Word) * 2 * kWords;
  static constexpr uint8_t kLastBit = 0;
  // Measured on Zen 3 and a Xeon: 2 of 2 lanes, 3 of 4, 4 of 8 and 5 of 16.
  static constexpr size_t kBreakEven = __builtin_ctz(L::kLanes) + 1;

  explicit LshCore(const Scheme& /*scheme*/) {}

  [[nodiscard]] static MANYLANE_INLINE size_t block_size() { return kMaxBlockSize; }
  MANYLANE_INLINE Vector* state() { return state_; }
  MANYLANE_INLINE void put(size_t i, Vector word) { rows_[0][i] = word; }
  MANYLANE_INLINE void put_zeros_from(size_t i) {
    for (; i < size_t{2} * kWords; ++i) {
      put(i, Vector{});
      asm("" : "+r"(i));  // or the compiler calls memset, whose stores cannot be forwarded
    }
  }
  MANYLANE_INLINE void put_last_bit() {}

  [[nodiscard]] static MANYLANE_INLINE size_t output_size() { return sizeof(Word) * kWords / 2; }
  MANYLANE_INLINE const Vector* output() {
    unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA { state_[i] ^= state_[i + 8]; });
    return state_;
  }
  MANYLANE_INLINE Word output_word(size_t i, size_t lane) {
    return L::word(state_[i], lane) ^ L::word(state_[i + 8], lane);
  }

  // The chaining value stays in registers as far as they go, and the message rows in memory.
  [[gnu::noinline]] void compress(Upcoming upcoming) {
    Vector state[kWords];
    unrolled<kWords>([&]<int l>() MANYLANE_INLINE_LAMBDA { state[l] = state_[l]; });
    Vector* rows = rows_[0];
    Vector* next_rows = rows_[1];
#pragma GCC unroll 1
    for (size_t turn = 0; turn < lsh::Parameters<Word>::kSteps / 2; ++turn) {
      upcoming.fetch_share<L, kMaxBlockSize / kCacheLine, 8>(turn);
      const auto* constants = lsh::kStepConstants<Word>.rows + 2 * turn;
      Vector next_state[kWords];
      unrolled<4>([&]<int quarter>() MANYLANE_INLINE_LAMBDA {
        two_steps<quarter>(state, next_state, rows, next_rows, constants);
      });
      unrolled<kWords>([&]<int l>() MANYLANE_INLINE_LAMBDA { state[l] = next_state[l]; });
      exchange(rows, next_rows);
    }
    unrolled<kWords>([&]<int l>() MANYLANE_INLINE_LAMBDA { state_[l] = state[l] ^ rows[l]; });
  }

  MANYLANE_INLINE void compress_last(Upcoming upcoming, size_t /*digest_size*/) {
    compress(upcoming);
  }

 private:
  // Where WordPerm moves word l.
  static MANYLANE_INLINE constexpr int moved(int l) {
    int to = 0;
    while (lsh::kSigma[to] != l) ++to;
    return to;
  }

  template <int parity, int l>
  static MANYLANE_INLINE void mix(Vector& x, Vector& y, const Vector* rows,
                                  const Word (*constants)[8]) {
    x ^= rows[parity * kWords + l];
    y ^= rows[parity * kWords + l + 8];
    lsh::mix<L, parity, l>(x, y, L::broadcast(constants[parity][l]));
  }

  // WordPerm pairs the left words of pairs l and l + 4 with each other, and their right words too.
  // So four words pass through two steps without the other twelve. A quarter of the message
  // expansion goes between the steps, where it fills the gaps in their chains of dependencies.
  template <int l>
  static MANYLANE_INLINE void two_steps(const Vector* in, Vector* out, const Vector* rows,
                                        Vector* next_rows, const Word (*constants)[8]) {
    constexpr int kLefts = moved(l + 4);
    constexpr int kRights = moved(l + 12);
    static_assert(moved(l) == kLefts + 8 && moved(l + 8) == kRights + 8);
    Vector words[4] = {in[l], in[l + 4], in[l + 8], in[l + 12]};
    mix<0, l>(words[0], words[2], rows, constants);
    mix<0, l + 4>(words[1], words[3], rows, constants);
    expand_twice<l>(rows, next_rows);
    mix<1, kLefts>(words[1], words[0], rows, constants);
    mix<1, kRights>(words[3], words[2], rows, constants);
    out[moved(kLefts)] = words[1];
    out[moved(kLefts + 8)] = words[0];
    out[moved(kRights)] = words[3];
    out[moved(kRights + 8)] = words[2];
  }

  // The next two rows, for a group of four words: tau keeps each word within its group.
  template <int group>
  static MANYLANE_INLINE void expand_twice(const Vector* rows, Vector* next) {
    Vector odd[4];
    unrolled<4>([&]<int i>() MANYLANE_INLINE_LAMBDA { odd[i] = rows[kWords + 4 * group + i]; });
    unrolled<4>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      constexpr int l = 4 * group + i;
      constexpr int source = lsh::kTau[l];
      const Vector even = L::add(odd[i], rows[source]);
      next[l] = even;
      next[kWords + l] = L::add(even, odd[source % 4]);
    });
  }

  Vector state_[kWords];
  Vector rows_[2][2 * kWords];
};

}  // namespace manylane::lanes
