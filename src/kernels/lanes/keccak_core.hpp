// Keccak with one state in each lane. core.hpp describes the members.
#pragma once

#include "kernels/contract.hpp"
#include "kernels/lanes/prefetch.hpp"
#include "kernels/lanes/transpose.hpp"
#include "primitives/keccak.hpp"

namespace manylane::lanes {

// The first rows of a round whose state stays in memory, and the parities of their columns.
// theta_rho<w, bits>() gives word w after theta and its rotation; put(w, word) takes the results.
template <class L, int rows, class ThetaRho, class Put, class V>
MANYLANE_INLINE void round_by_rows(ThetaRho theta_rho, Put put, V (&parity)[5], V round_constant) {
  unrolled<rows>([&]<int y>() MANYLANE_INLINE_LAMBDA {
    V row[5];
    unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA {
      constexpr int source = keccak::pi_source(x, y);
      row[x] = theta_rho.template operator()<source, keccak::kTables.rho[source]>();
    });
    unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA {
      V word = L::chi(row[x], row[(x + 1) % 5], row[(x + 2) % 5]);
      if constexpr (x == 0 && y == 0) word ^= round_constant;
      put(x + 5 * y, word);
      parity[x] = y == 0 ? word : parity[x] ^ word;
      compute_now(parity[x]);
    });
  });
}

template <class L>
class KeccakCore {
 public:
  using Lanes = L;
  using Vector = typename L::Vector;
  static constexpr int kWords = keccak::kWords;
  static constexpr size_t kMaxBlockSize = keccak::kMaxRate;
  static constexpr uint8_t kLastBit = 0x80;
  static constexpr size_t kBreakEven = 2;

  explicit KeccakCore(const Scheme& scheme)
      : rate_(scheme.block_size), first_round_(keccak::kRounds - scheme.rounds) {
    for (int i = kWords; i < kPaddedWords; ++i) state_[i] = Vector{};
  }

  [[nodiscard]] MANYLANE_INLINE size_t block_size() const { return rate_; }
  MANYLANE_INLINE Vector* state() { return state_; }
  MANYLANE_INLINE void put(size_t i, Vector word) { state_[i] ^= word; }
  MANYLANE_INLINE void put_zeros_from(size_t /*i*/) {}
  MANYLANE_INLINE void put_last_bit() {
    put(rate_ / 8 - 1, L::broadcast(uint64_t{kLastBit} << 56));
  }

  [[nodiscard]] MANYLANE_INLINE size_t output_size() const { return rate_; }
  MANYLANE_INLINE const Vector* output() { return state_; }
  MANYLANE_INLINE uint64_t output_word(size_t i, size_t lane) { return L::word(state_[i], lane); }

  MANYLANE_INLINE void compress(Upcoming upcoming) { permute(upcoming, false); }

  // A digest of up to 40 bytes needs only the first row of the last round.
  MANYLANE_INLINE void compress_last(Upcoming upcoming, size_t digest_size) {
    permute(upcoming, digest_size <= kRowSize);
  }

  // With the rate known to the compiler, the state stays in registers from block to block.
  MANYLANE_INLINE void absorb(const uint8_t* const* rows,
                              size_t blocks) requires(L::kRegisters > kWords) {
    if (blocks == 0) return;
    keccak::with_rate(rate_, [&]<int rate>() { absorb_in_registers<rate>(rows, blocks); });
  }

 protected:
  static constexpr int kPaddedWords = divide_up(kWords, kTileWords<L>) * kTileWords<L>;
  static constexpr int kLines = divide_up(kMaxBlockSize, kCacheLine);
  static constexpr size_t kRowSize = 5 * sizeof(uint64_t);

  Vector state_[kPaddedWords];
  Vector other_[L::kRegisters > kWords ? 1 : kWords];
  size_t rate_;
  size_t first_round_;

 private:
  [[gnu::noinline]] void permute(Upcoming upcoming, bool first_row_only) {
    if constexpr (L::kRegisters > kWords) {
      permute_in_registers(upcoming, first_row_only);
    } else {
      permute_in_memory(upcoming, first_row_only);
    }
  }

  MANYLANE_INLINE void permute_in_registers(Upcoming upcoming, bool first_row_only) {
    Vector words[kWords];
    copy<kWords>(words, state_);
    run_rounds(words, keccak::kRounds - (first_row_only ? 2 : 0), upcoming);
    if (first_row_only) {
      two_rounds(words, keccak::kTables.round_constants + keccak::kRounds - 2);
      copy<5>(state_, words);
    } else {
      copy<kWords>(state_, words);
    }
  }

  template <int rate>
  [[gnu::noinline]] void absorb_in_registers(const uint8_t* const* rows, size_t blocks) {
    Vector words[kWords];
    copy<kWords>(words, state_);
    for (size_t offset = 0; blocks != 0; --blocks) {
      add_words<L, rate / 8>(rows, offset, words);
      offset += rate;
      run_rounds(words, keccak::kRounds, following(rows, offset));
    }
    copy<kWords>(state_, words);
  }

  template <int count>
  static MANYLANE_INLINE void copy(Vector* to, const Vector* from) {
    unrolled<count>([&]<int i>() MANYLANE_INLINE_LAMBDA { to[i] = from[i]; });
  }

  MANYLANE_INLINE void run_rounds(Vector (&words)[kWords], size_t end_round, Upcoming upcoming) {
    const uint64_t* constants = keccak::kTables.round_constants + first_round_;
    const size_t turns = (end_round - first_round_) / 2;
#pragma GCC unroll 1
    for (size_t turn = 0; turn < turns; ++turn) {
      upcoming.fetch_share<L, kLines, 4>(turn);
      two_rounds(words, constants + 2 * turn);
    }
  }

  static MANYLANE_INLINE void two_rounds(Vector (&words)[kWords], const uint64_t* constants) {
    Vector between[kWords];
    keccak::round<L>(words, between, constants[0]);
    keccak::round<L>(between, words, constants[1]);
  }

  // Sixteen registers hold theta's five terms, a row, and the next round's five parities. The state
  // itself stays in memory.
  MANYLANE_INLINE void permute_in_memory(Upcoming upcoming, bool first_row_only) {
    Vector* in = state_;
    Vector* out = other_;
    Vector parity[5];
    unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA {
      parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
    });
    const uint64_t* constants = keccak::kTables.round_constants + first_round_;
    const size_t turns = keccak::kRounds - first_round_ - (first_row_only ? 1 : 0);
#pragma GCC unroll 1
    for (size_t turn = 0; turn < turns; ++turn) {
      upcoming.fetch_share<L, kLines, 4>(turn);
      round_in_memory<5>(in, out, parity, constants[turn]);
      exchange(in, out);
    }
    if (first_row_only) round_in_memory<1>(in, out, parity, constants[turns]);
  }

  template <int rows>
  static MANYLANE_INLINE void round_in_memory(const Vector* in, Vector* out, Vector (&parity)[5],
                                              uint64_t round_constant) {
    Vector theta[5];
    unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA {
      theta[x] = parity[(x + 4) % 5] ^ L::template rotl<1>(parity[(x + 1) % 5]);
    });
    round_by_rows<L, rows>(
        [&]<int w, int bits>()
            MANYLANE_INLINE_LAMBDA { return L::template rotl<bits>(in[w] ^ theta[w % 5]); },
        [&](int w, Vector word) MANYLANE_INLINE_LAMBDA { out[w] = word; }, parity,
        L::broadcast(round_constant));
  }
};

}  // namespace manylane::lanes
