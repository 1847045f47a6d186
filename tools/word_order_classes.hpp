// The 576 word orders of Kim, Jung, Ju and Song, "Fast Implementation of LSH With SIMD", by the
// shuffles that they need.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/message/word_order.hpp"

namespace manylane::tools {

// How many of a permutation's eight pairs of words are of TYPE1 (in place), TYPE2 (swapped), TYPE3
// (one unpack) and TYPE4 (a swap and an unpack); then how many of its two halves are of TYPE5 (both
// groups of four reordered alike).
using Types = std::array<int, 5>;

inline Types classify(const lsh::RowMap& map) {
  Types types{};
  std::array<std::array<int, 4>, 4> pattern_of_source{};
  for (int l = 0; l < lsh::kWords; ++l) {
    pattern_of_source[map.source[l] / 4][l % 4] = map.source[l] % 4;
    if (l % 2 == 0) continue;
    const int difference = map.source[l - 1] ^ map.source[l];
    const bool in_place = difference == 1 && map.source[l] % 2 == 1;
    ++types[in_place ? 0 : difference];
  }
  for (const int group : {0, 2}) {
    if (pattern_of_source[group] == pattern_of_source[group + 1]) ++types[4];
  }
  return types;
}

struct InstructionSet {
  std::string_view name;
  int register_bits;
  int type4_cost;  // of a pair, in instructions
};

inline constexpr InstructionSet kInstructionSets[] = {
    {"sse2", 128, 2}, {"ssse3", 128, 1}, {"xop", 128, 1},
    {"neon", 128, 1}, {"avx2", 256, 1},  {"avx512", 512, 1},
};

// A shuffle costs 1, or 3 if it crosses 128-bit lanes or takes its indices from a register.
inline int cost(const lsh::RowMap& map, const InstructionSet& set, int word_bits) {
  const Types types = classify(map);
  const int width = std::min(set.register_bits / word_bits, 8);
  if (width == 2) return types[1] + types[2] + set.type4_cost * types[3];
  if (width == 8) return word_bits == 32 ? types[4] + 3 * (2 - types[4]) : 3 * 2;
  int total = 0;
  for (int first = 0; first < lsh::kWords; first += 4) {
    int moves = 0;
    for (int i = 0; i < 4; ++i) moves |= map.source[first + i] % 4 ^ i;
    if (moves != 0) total += word_bits == 64 && moves >= 2 ? 3 : 1;
  }
  return total;
}

struct Candidate {
  std::string name;  // "AM" for the paper's (A,M)
  Types tau;
  Types sigma;
  int cost;
};

// The cheapest first. Ties go to the order with more pairs of TYPE1, then of TYPE2, and so on.
inline std::vector<Candidate> rank_orders(const InstructionSet& set, int word_bits) {
  std::vector<Candidate> candidates;
  for (char low = 'A'; low <= 'X'; ++low) {
    for (char high = 'A'; high <= 'X'; ++high) {
      const lsh::Order order = lsh::named_order(low, high);
      const lsh::RowMap tau = lsh::permuting(lsh::kTau, order, order);
      const lsh::RowMap sigma = lsh::permuting(lsh::kSigma, order, order);
      candidates.push_back({{low, high},
                            classify(tau),
                            classify(sigma),
                            cost(tau, set, word_bits) + cost(sigma, set, word_bits)});
    }
  }
  std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) {
    std::array key = {candidate.cost, 0, 0, 0};
    for (int i = 0; i < 3; ++i) key[i + 1] = -(candidate.tau[i] + candidate.sigma[i]);
    return key;
  });
  return candidates;
}

}  // namespace manylane::tools
