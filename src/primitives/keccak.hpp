// Keccak-p[1600] (FIPS 202, section 3) over a lane type. Word (x, y) has the index x + 5y.
#pragma once

#include "primitives/lane_ops.hpp"

namespace manylane::keccak {

inline constexpr int kWords = 25;
inline constexpr int kRounds = 24;
inline constexpr size_t kMaxRate = 168;

// Calls visit<rate>(), for the rates that are in use. It is host code, also under CUDA.
template <class Visit>
void with_rate(size_t rate, Visit visit) {
  switch (rate) {
    case 72: return visit.template operator()<72>();
    case 104: return visit.template operator()<104>();
    case 128: return visit.template operator()<128>();
    case 136: return visit.template operator()<136>();
    case 144: return visit.template operator()<144>();
    default: return visit.template operator()<kMaxRate>();
  }
}

struct Tables {
  uint64_t round_constants[kRounds];
  int rho[kWords];
};

// FIPS 202, algorithms 2, 5 and 6.
constexpr Tables make_tables() {
  Tables tables{};
  unsigned lfsr = 1;
  for (uint64_t& constant : tables.round_constants) {
    for (int j = 0; j < 7; ++j) {
      constant |= uint64_t{lfsr & 1} << ((1 << j) - 1);
      lfsr = (lfsr << 1) ^ ((lfsr >> 7) * 0x171);
    }
  }
  for (int t = 0, x = 1, y = 0; t < kWords - 1; ++t) {
    tables.rho[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
    const int next_y = (2 * x + 3 * y) % 5;
    x = y;
    y = next_y;
  }
  return tables;
}

inline constexpr Tables kTables = make_tables();

// The word that pi moves to (x, y).
MANYLANE_INLINE constexpr int pi_source(int x, int y) { return (x + 3 * y) % 5 + 5 * x; }

// A lane type whose words are spread over threads. The compiler cannot share a rotation between
// five words there, and the type has members and is told the place of each chi.
template <class L>
concept SpansThreads = L::kSpansThreads;

template <class L, class V = typename L::Vector>
MANYLANE_INLINE void round_before_iota(const V (&in)[kWords], V (&out)[kWords],
                                       const L& lanes = {}) {
  V parity[5];
  V rotated[5];
  unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA {
    parity[x] = L::xor3(L::xor3(in[x], in[x + 5], in[x + 10]), in[x + 15], in[x + 20]);
    if constexpr (SpansThreads<L>) rotated[x] = lanes.template rotl<1>(parity[x]);
  });
  unrolled<5>([&]<int y>() MANYLANE_INLINE_LAMBDA {
    V row[5];
    unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA {
      constexpr int source = pi_source(x, y);
      constexpr int bits = kTables.rho[source];
      constexpr int left = (source + 4) % 5;
      constexpr int right = (source + 1) % 5;
      if constexpr (SpansThreads<L>) {
        row[x] = lanes.template rotl<bits>(L::xor3(in[source], parity[left], rotated[right]));
      } else {
        row[x] = L::template theta_rho<bits>(in[source], parity[left], parity[right]);
      }
    });
    unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA {
      if constexpr (SpansThreads<L>) {
        out[x + 5 * y] = L::template chi<x>(row[x], row[(x + 1) % 5], row[(x + 2) % 5]);
      } else {
        out[x + 5 * y] = L::chi(row[x], row[(x + 1) % 5], row[(x + 2) % 5]);
      }
    });
  });
}

template <class L, class V = typename L::Vector>
MANYLANE_INLINE void round(const V (&in)[kWords], V (&out)[kWords], uint64_t round_constant) {
  round_before_iota<L>(in, out);
  out[0] ^= L::broadcast(round_constant);
}

// The last `rounds` rounds, an even number.
template <class L, class V = typename L::Vector>
MANYLANE_INLINE void permute(V (&state)[kWords], int rounds) {
  V other[kWords];
  for (int i = kRounds - rounds; i < kRounds; i += 2) {
    round<L>(state, other, kTables.round_constants[i]);
    round<L>(other, state, kTables.round_constants[i + 1]);
  }
}

}  // namespace manylane::keccak
