// Keccak-p[1600] for one message in general registers.
#pragma once

#include "kernels/contract.hpp"
#include "kernels/message/source_order.hpp"
#include "primitives/keccak.hpp"
#include "support/secret.hpp"

namespace manylane::keccak {

// Sixteen registers cannot hold the state, and compilers spill it badly. So it alternates between
// two arrays in memory, a row at a time, and only the last row stays in registers.
//
// The words whose bits are set in `inverted` are kept inverted. Without an and-not instruction
// that saves most of chi's inversions (Bertoni et al., "Keccak implementation overview", 2.2).
template <uint32_t inverted>
class RowByRow {
 public:
  static MANYLANE_INLINE void absorb(State& state, const uint8_t* data, size_t blocks, size_t rate,
                                     int rounds) {
    uint64_t other[kWords];
    const uint64_t* const end = kTables.round_constants + kRounds;
    invert(state.words);
    for (; blocks != 0; --blocks, data += rate) {
      unrolled<kMaxRate / 8>([&]<int i>() MANYLANE_INLINE_LAMBDA {
        if (i < rate / 8) state.words[i] ^= load<uint64_t>(data + 8 * i);
      });
      uint64_t last_row[5];
      unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA { last_row[x] = state.words[20 + x]; });
      for (const uint64_t* constant = end - rounds; constant != end; constant += 2) {
        round(state.words, other, last_row, constant[0]);
        round(other, state.words, last_row, constant[1]);
      }
    }
    invert(state.words);
    wipe(other, sizeof other);
  }

 private:
  using L = Scalar<uint64_t>;
  using Words = uint64_t[kWords];

  static constexpr bool is_inverted(int word) { return (inverted >> word & 1) != 0; }

  static constexpr bool is_inverted_after_pi(int x, int y) {
    const int source = pi_source(x % 5, y);
    bool result = is_inverted(source);
    for (int row = 0; row < kWords; row += 5) {
      result ^= is_inverted(row + (source + 4) % 5) ^ is_inverted(row + (source + 1) % 5);
    }
    return result;
  }

  static MANYLANE_INLINE void invert(Words& words) {
    unrolled<kWords>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      if constexpr (is_inverted(i)) words[i] = ~words[i];
    });
  }

  // Makes the compiler finish its stores to `words`, and load them again when it needs them.
  static MANYLANE_INLINE void keep_in_memory(Words& words) { asm volatile("" : "+m"(words)); }

  template <int x, int y>
  static MANYLANE_INLINE uint64_t chi(const uint64_t (&row)[5]) {
    constexpr bool invert_b = !is_inverted_after_pi(x + 1, y);
    constexpr bool invert_c = is_inverted_after_pi(x + 2, y);
    constexpr bool invert_result = is_inverted_after_pi(x, y) != is_inverted(x + 5 * y);
    const uint64_t b = row[(x + 1) % 5];
    const uint64_t c = row[(x + 2) % 5];
    if constexpr (invert_result) {
      return row[x] ^ ((invert_b ? b : ~b) | (invert_c ? c : ~c));
    } else {
      return row[x] ^ ((invert_b ? ~b : b) & (invert_c ? ~c : c));
    }
  }

  static MANYLANE_INLINE void round(Words& in, Words& out, uint64_t (&last_row)[5],
                                    const uint64_t& round_constant) {
    uint64_t parity[5];
    uint64_t effect[5];
    keep_in_memory(in);
    unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA {
      parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ last_row[x];
    });
    unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA {
      effect[x] = parity[(x + 4) % 5] ^ L::rotl<1>(parity[(x + 1) % 5]);
    });
    keep_in_memory(in);
    unrolled<5>([&]<int y>() MANYLANE_INLINE_LAMBDA {
      uint64_t row[5];
      unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA {
        constexpr int source = pi_source(x, y);
        row[x] = L::rotl<kTables.rho[source]>(in[source] ^ effect[source % 5]);
      });
      unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA {
        last_row[x] = chi<x, y>(row) ^ (x + y == 0 ? round_constant : 0);
        out[x + 5 * y] = last_row[x];
      });
    });
  }
};

inline constexpr uint32_t kNoneInverted = 0;
inline constexpr uint32_t kSixInverted = 1 << 1 | 1 << 2 | 1 << 8 | 1 << 12 | 1 << 17 | 1 << 20;

// Static, so that each instruction set keeps its own copy.
template <uint32_t inverted>
MANYLANE_IN_SOURCE_ORDER static void absorb_row_by_row(State& state, const uint8_t* data,
                                                       size_t blocks, size_t rate, int rounds) {
  RowByRow<inverted>::absorb(state, data, blocks, rate, rounds);
}

}  // namespace manylane::keccak
