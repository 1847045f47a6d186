// The state of one message in one thread's registers. Both hashers offer the same members.
#pragma once

#include "kernels/contract.hpp"
#include "kernels/cuda/lane.hpp"
#include "primitives/keccak.hpp"
#include "primitives/lsh.hpp"

namespace manylane::gpu {

#ifdef __CUDACC__
static __constant__ keccak::Tables constant_keccak_tables = keccak::kTables;
template <class Word>
static __constant__ lsh::StepConstants<Word> constant_steps = lsh::kStepConstants<Word>;
#endif

MANYLANE_INLINE const keccak::Tables& keccak_tables() {
#ifdef __CUDA_ARCH__
  return constant_keccak_tables;
#else
  return keccak::kTables;
#endif
}

template <class Word>
MANYLANE_INLINE const lsh::StepConstants<Word>& step_constants() {
#ifdef __CUDA_ARCH__
  return constant_steps<Word>;
#else
  return lsh::kStepConstants<Word>;
#endif
}

template <class Word, int count>
MANYLANE_INLINE Word word_at(const uint32_t (&halves)[count], int index) {
  if constexpr (sizeof(Word) == 4) {
    return halves[index];
  } else {
    return join(halves[2 * index], halves[2 * index + 1]);
  }
}

template <class Word>
MANYLANE_INLINE uint32_t half_of(Word word, int index) {
  return sizeof(Word) == 4 || index % 2 == 0 ? low_half(word) : high_half(word);
}

template <int rate>
class KeccakHasher {
 public:
  using Lanes = Thread<uint64_t>;
  static constexpr int kBlockSize = rate;
  static constexpr int kOutputSize = rate;
  static constexpr int kLoadUnit = 8;  // rates are multiples of 8, not of 16
  static constexpr uint32_t kLastBit = 0x80000000;
  static constexpr bool kSqueezes = true;
  static constexpr bool kPrefetches = true;
  static constexpr bool kHashesTrees = true;

  // Enough to make the loop's own instructions vanish. All 24 overflow the instruction cache.
  static constexpr int kRoundsPerTurn = 4;

  MANYLANE_INLINE KeccakHasher(const Scheme& scheme, const State& start)
      : first_round_(keccak::kRounds - scheme.rounds) {
    unrolled<keccak::kWords>([&]<int w>() MANYLANE_INLINE_LAMBDA { state_[w] = start.words[w]; });
  }

  MANYLANE_INLINE void add(const uint32_t (&block)[rate / 4]) {
    unrolled<rate / 8>([&]<int w>()
                           MANYLANE_INLINE_LAMBDA { state_[w] ^= word_at<uint64_t>(block, w); });
  }

  MANYLANE_INLINE void absorb(const uint32_t (&block)[rate / 4]) {
    add(block);
    permute<kRoundsPerTurn>();
  }

  // With the last round outside the loop, the compiler drops the part that no digest needs.
  MANYLANE_INLINE void absorb_last(const uint32_t (&block)[rate / 4]) {
    add(block);
    MANYLANE_KEEP_ROLLED
    for (int i = first_round_; i < keccak::kRounds - 1; ++i) round(i);
    round(keccak::kRounds - 1);
  }

  template <int rounds_per_turn = 1>
  MANYLANE_INLINE void permute() {
    MANYLANE_KEEP_ROLLED
    for (int i = first_round_; i < keccak::kRounds; i += rounds_per_turn) {
      unrolled<rounds_per_turn>([&]<int k>() MANYLANE_INLINE_LAMBDA { round(i + k); });
    }
  }

  template <int count>
  MANYLANE_INLINE void output(uint32_t (&words)[count]) const {
    unrolled<count>([&]<int w>() MANYLANE_INLINE_LAMBDA { words[w] = half_of(state_[w / 2], w); });
  }

  MANYLANE_INLINE void save(State& end) const {
    unrolled<keccak::kWords>([&]<int w>() MANYLANE_INLINE_LAMBDA { end.words[w] = state_[w]; });
  }

 private:
  // A constant's high half has only its top bit, so adding it is an XOR, which the idle multiplier
  // pipe can do.
  MANYLANE_INLINE void round(int index) {
    const uint64_t constant = keccak_tables().round_constants[index];
    uint64_t next[keccak::kWords];
    keccak::round<Lanes>(state_, next, low_half(constant));
    next[0] = join(low_half(next[0]), high_half(next[0]) + high_half(constant));
    unrolled<keccak::kWords>([&]<int w>() MANYLANE_INLINE_LAMBDA { state_[w] = next[w]; });
  }

  uint64_t state_[keccak::kWords];
  int first_round_;
};

template <class Word>
class LshHasher {
 public:
  using Lanes = Thread<Word>;
  static constexpr int kBlockSize = 2 * lsh::kWords * sizeof(Word);
  static constexpr int kOutputSize = 8 * sizeof(Word);
  static constexpr int kLoadUnit = 16;
  static constexpr uint32_t kLastBit = 0;
  static constexpr bool kSqueezes = false;
  static constexpr bool kPrefetches = false;
  static constexpr bool kHashesTrees = false;

  MANYLANE_INLINE LshHasher(const Scheme& /*scheme*/, const State& start) {
    unrolled<lsh::kWords>([&]<int w>() MANYLANE_INLINE_LAMBDA {
      state_[w] = sizeof(Word) == 8 ? start.words[w] : half_of(start.words[w / 2], w);
    });
  }

  MANYLANE_INLINE void absorb(const uint32_t (&block)[kBlockSize / 4]) {
    compress<kStepsPerTurn>(block);
  }

  // Unrolled in full, so that the compiler drops the work on words that it knows to be zero.
  MANYLANE_INLINE void absorb_last(const uint32_t (&block)[kBlockSize / 4]) { compress<0>(block); }

  template <int count>
  MANYLANE_INLINE void output(uint32_t (&words)[count]) const {
    unrolled<count>([&]<int w>() MANYLANE_INLINE_LAMBDA {
      constexpr int kWord = w * 4 / sizeof(Word);
      words[w] = half_of<Word>(state_[kWord] ^ state_[kWord + 8], w);
    });
  }

  MANYLANE_INLINE void save(State& end) const {
    unrolled<sizeof state_ / 8>([&]<int w>()
                                    MANYLANE_INLINE_LAMBDA { end.words[w] = word_of_state<w>(); });
  }

 private:
  static constexpr int kSteps = lsh::Parameters<Word>::kSteps;

  // Tuned on 9.0. A longer loop outgrows the instruction cache, or spills in PBKDF2 on 7.5.
  static constexpr int kStepsPerTurn = sizeof(Word) == 8 ? 4 : 8;

  template <int w>
  [[nodiscard]] MANYLANE_INLINE uint64_t word_of_state() const {
    if constexpr (sizeof(Word) == 8) {
      return state_[w];
    } else {
      return join(state_[2 * w], state_[2 * w + 1]);
    }
  }

  // A loop of `per_turn` steps, if that is not 0, and then the steps that remain.
  template <int per_turn>
  MANYLANE_INLINE void compress(const uint32_t (&block)[kBlockSize / 4]) {
    Word rows[2][lsh::kWords];
    unrolled<2 * lsh::kWords>([&]<int w>() MANYLANE_INLINE_LAMBDA {
      rows[w / lsh::kWords][w % lsh::kWords] = word_at<Word>(block, w);
    });
    constexpr int kLooped = kSteps / greater(per_turn, 1) * per_turn;
    MANYLANE_KEEP_ROLLED
    for (int j = 0; j < kLooped; j += per_turn) {
      unrolled<per_turn>([&]<int k>() MANYLANE_INLINE_LAMBDA {
        lsh::step<Lanes, k % 2>(state_, rows[k % 2], step_constants<Word>().rows[j + k]);
        lsh::expand<Lanes>(rows[k % 2], rows[1 - k % 2]);
      });
    }
    unrolled<kSteps - kLooped>([&]<int j>() MANYLANE_INLINE_LAMBDA {
      Word constants[8];
      unrolled<8>([&]<int l>() MANYLANE_INLINE_LAMBDA {
        constexpr Word kConstant = lsh::kStepConstants<Word>.rows[kLooped + j][l];
        constants[l] = kConstant;
      });
      lsh::step<Lanes, j % 2>(state_, rows[j % 2], constants);
      lsh::expand<Lanes>(rows[j % 2], rows[1 - j % 2]);
    });
    unrolled<lsh::kWords>([&]<int w>() MANYLANE_INLINE_LAMBDA { state_[w] ^= rows[0][w]; });
  }

  Word state_[lsh::kWords];
};

// Calls visit<Hasher>(), for work that needs only one Keccak hasher, whatever the rate.
template <class Keccak, class Visit>
void with_primitive(const Scheme& scheme, Visit visit) {
  switch (scheme.primitive) {
    case Primitive::lsh256: return visit.template operator()<LshHasher<uint32_t>>();
    case Primitive::lsh512: return visit.template operator()<LshHasher<uint64_t>>();
    case Primitive::keccak: return visit.template operator()<Keccak>();
  }
}

// Calls visit<Hasher>() for the scheme's own hasher.
template <class Visit>
void with_hasher(const Scheme& scheme, Visit visit) {
  keccak::with_rate(scheme.block_size,
                    [&]<int rate>() { with_primitive<KeccakHasher<rate>>(scheme, visit); });
}

}  // namespace manylane::gpu
