// LSH for one message, with its 16 words spread over vector registers.
#pragma once

#include "kernels/contract.hpp"
#include "kernels/message/registers.hpp"
#include "kernels/message/source_order.hpp"
#include "kernels/message/word_order.hpp"

namespace manylane::lsh {

// Sixteen words in registers of type R.
template <class R>
struct Row {
  using Vector = typename R::Vector;
  static constexpr int kCount = kWords / R::kWidth;
  Vector registers[kCount];

  static MANYLANE_INLINE Row load(const void* from) {
    Row row;
    unrolled<kCount>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      row.registers[i] =
          manylane::load<Vector>(static_cast<const char*>(from) + i * sizeof(Vector));
    });
    return row;
  }

  MANYLANE_INLINE void store(void* to) const {
    unrolled<kCount>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      manylane::store(static_cast<char*>(to) + i * sizeof(Vector), registers[i]);
    });
  }

  MANYLANE_INLINE void operator^=(const Row& other) {
    unrolled<kCount>([&]<int i>() MANYLANE_INLINE_LAMBDA { registers[i] ^= other.registers[i]; });
  }

  MANYLANE_INLINE void operator+=(const Row& other) {
    unrolled<kCount>([&]<int i>() MANYLANE_INLINE_LAMBDA { registers[i] += other.registers[i]; });
  }

  template <RowMap map>
  [[nodiscard]] MANYLANE_INLINE Row mapped() const {
    Row row;
    unrolled<kCount>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      constexpr Pick pick = make_pick(map.source + i * R::kWidth, R::kWidth);
      constexpr PerWord bits = part(map.bits, i);
      row.registers[i] = build<pick.words, bits>(registers[pick.first], registers[pick.second]);
    });
    return row;
  }

  static constexpr PerWord part(const int* values, int index) {
    PerWord part{};
    for (int i = 0; i < R::kWidth; ++i) part.of[i] = values[index * R::kWidth + i];
    return part;
  }

 private:
  template <PerWord words, PerWord bits>
  static MANYLANE_INLINE Vector build(Vector a, Vector b) {
    if constexpr (bits == PerWord{}) {
      return R::template shuffle<words>(a, b);
    } else {
      return R::template shuffle_and_rotate<words, bits>(a, b);
    }
  }
};

// The compression function in registers of type R.
template <class R, Schedule schedule>
class WordLevel {
  using Word = typename R::Word;
  using Vector = typename R::Vector;
  using P = Parameters<Word>;

 public:
  static MANYLANE_INLINE void absorb(State& state, const uint8_t* data, size_t blocks) {
    Row<R> words = Row<R>::load(state.words).template mapped<kEntering>();
    for (; blocks != 0; --blocks, data += 2 * sizeof words) compress(words, data);
    words.template mapped<kLeaving>().store(state.words);
  }

 private:
  static constexpr Order kHome = schedule.orders[0];  // of message rows, and between blocks
  static constexpr RowMap kEntering = reordering(kStandardOrder, kHome);
  static constexpr RowMap kLeaving = reordering(kHome, kStandardOrder);
  static constexpr RowMap kExpanding = permuting(kTau, kHome, kHome);
  static constexpr int kHalf = Row<R>::kCount / 2;
  static constexpr int kTogether = lesser(kHalf, 2);  // more would spill

  static MANYLANE_INLINE void compress(Row<R>& words, const uint8_t* block) {
    Row<R> rows[2] = {Row<R>::load(block).template mapped<kEntering>(),
                      Row<R>::load(block + sizeof words).template mapped<kEntering>()};
    // Rotations and orders repeat after a turn. The last steps lead back to the first order.
    constexpr int turn = schedule.period % 2 == 0 ? schedule.period : 2 * schedule.period;
    constexpr int rest = (P::kSteps - 1) % turn + 1;
    const auto* constants = kReorderedConstants<Word, schedule>.rows;
#pragma GCC unroll 1
    for (int j = 0; j < P::kSteps - rest; j += turn, constants += turn) {
      unrolled<turn>([&]<int k>() MANYLANE_INLINE_LAMBDA {
        step<k, k + 1>(words, rows[k % 2], rows[1 - k % 2], constants[k]);
      });
    }
    unrolled<rest>([&]<int k>() MANYLANE_INLINE_LAMBDA {
      step<k, (k + 1) % rest>(words, rows[k % 2], rows[1 - k % 2], constants[k]);
    });
    words ^= rows[0];
  }

  // Takes the state in the order of step j, and leaves it in that of step `next`. Expands `row`
  // into that of the step after.
  template <int j, int next>
  static MANYLANE_INLINE void step(Row<R>& words, Row<R>& row, const Row<R>& other_row,
                                   const Word* constants) {
    constexpr Order from = schedule.orders[j % schedule.period];
    constexpr Order to = schedule.orders[next % schedule.period];
    words ^= row.template mapped<reordering(kHome, from)>();
    Vector* x = words.registers;
    Vector* y = x + kHalf;
    if constexpr (R::kExpandsWithinMix) {
      mix_and_expand<j % 2>(x, y, constants, row, other_row);
    } else {
      unrolled<kHalf / kTogether>([&]<int group>() MANYLANE_INLINE_LAMBDA {
        constexpr int first = group * kTogether;
        mix<j % 2>(x + first, y + first, constants + first * R::kWidth);
      });
    }
    if constexpr (R::kRotatesEach) {
      unrolled<kHalf>([&]<int i>() MANYLANE_INLINE_LAMBDA {
        y[i] = R::template rotl_each<gamma(from, i)>(y[i]);
      });
      words = words.template mapped<permuting(kSigma, from, to)>();
    } else {
      words = words.template mapped<gamma_then_sigma<Word>(from, to)>();
    }
    if constexpr (!R::kExpandsWithinMix) {
      row = row.template mapped<kExpanding>();
      row += other_row;
    }
  }

  // Mix, but for gamma, on kTogether pairs of registers in lockstep.
  template <int parity>
  static MANYLANE_INLINE void mix(Vector* x, Vector* y, const Word* constants) {
    constexpr int alpha = P::kAlpha[parity];
    constexpr int beta = P::kBeta[parity];
    unrolled<kTogether>([&]<int i>() MANYLANE_INLINE_LAMBDA { x[i] += y[i]; });
    unrolled<kTogether>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      x[i] = R::template rotl_xor<alpha>(x[i], load<Vector>(constants + i * R::kWidth));
    });
    unrolled<kTogether>([&]<int i>() MANYLANE_INLINE_LAMBDA { y[i] += x[i]; });
    unrolled<kTogether>([&]<int i>()
                            MANYLANE_INLINE_LAMBDA { y[i] = R::template rotl<beta>(y[i]); });
    unrolled<kTogether>([&]<int i>() MANYLANE_INLINE_LAMBDA { x[i] += y[i]; });
  }

  // The same for two pairs, with the expansion in the gaps and each rotation taken apart. On Zen 3
  // that is 7% faster than expanding afterwards, in this order and in few others.
  template <int parity>
  static MANYLANE_INLINE void mix_and_expand(Vector* x, Vector* y, const Word* constants,
                                             Row<R>& row, const Row<R>& other_row) {
    static_assert(kHalf == 2);
    constexpr int alpha = P::kAlpha[parity];
    constexpr int beta = P::kBeta[parity];
    Vector high[2];
    row = row.template mapped<kExpanding>();
    unrolled<2>([&]<int i>() MANYLANE_INLINE_LAMBDA { x[i] += y[i]; });
    unrolled<2>([&]<int i>() MANYLANE_INLINE_LAMBDA { high[i] = x[i] << alpha; });
    unrolled<2>([&]<int i>() MANYLANE_INLINE_LAMBDA { x[i] >>= R::kWordBits - alpha; });
    unrolled<2>([&]<int i>()
                    MANYLANE_INLINE_LAMBDA { high[i] ^= load<Vector>(constants + i * R::kWidth); });
    unrolled<2>([&]<int i>() MANYLANE_INLINE_LAMBDA { x[i] ^= high[i]; });
    row += other_row;
    unrolled<2>([&]<int i>() MANYLANE_INLINE_LAMBDA { y[i] += x[i]; });
    unrolled<2>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      high[i] = beta == 1 ? y[i] + y[i] : y[i] << beta;
      y[i] >>= R::kWordBits - beta;
    });
    unrolled<2>([&]<int i>() MANYLANE_INLINE_LAMBDA { y[i] |= high[i]; });
    unrolled<2>([&]<int i>() MANYLANE_INLINE_LAMBDA { x[i] += y[i]; });
  }

  static constexpr PerWord gamma(Order order, int index) {
    PerWord bits = Row<R>::part(order.words, index);
    for (int& word : bits.of) word = P::kGamma[word];
    return bits;
  }
};

// Static, so that each instruction set keeps its own copy.
template <class R, Schedule schedule>
MANYLANE_IN_SOURCE_ORDER static void absorb_words(State& state, const uint8_t* data,
                                                  size_t blocks) {
  WordLevel<R, schedule>::absorb(state, data, blocks);
}

}  // namespace manylane::lsh
