// The order in which a word-level LSH kernel keeps its words, and the tables that follow from it.
// The idea is from Kim, Jung, Ju and Song, "Fast Implementation of LSH With SIMD".
//
// The kernels use these functions at compile time only.
#pragma once

#include "primitives/lsh.hpp"

namespace manylane::lsh {

// Position l of a row holds words[l], and position l + 8 the word that it is mixed with.
struct Order {
  int words[8];

  [[nodiscard]] constexpr int word_at(int position) const {
    return words[position % 8] + position / 8 * 8;
  }

  [[nodiscard]] constexpr int position_of(int word) const {
    int position = 0;
    while (word_at(position) != word) ++position;
    return position;
  }
};

// The paper's (U,W). The letters A to X are the 24 orders of four words, in dictionary order.
constexpr Order named_order(char low, char high) {
  Order order{{0, 1, 2, 3, 4, 5, 6, 7}};
  for (int group = 0; group < 2; ++group) {
    int* words = order.words + 4 * group;
    int rank = (group == 0 ? low : high) - 'A';
    for (int i = 0, span = 6; i < 3; rank %= span, span /= 3 - i, ++i) {
      for (int k = i + rank / span; k > i; --k) std::swap(words[k], words[k - 1]);
    }
  }
  return order;
}

inline constexpr Order kStandardOrder = named_order('A', 'A');

// Words l and l + 4 side by side. Sigma then swaps words between registers within 128-bit lanes.
inline constexpr Order kInterleavedOrder = {{0, 4, 1, 5, 2, 6, 3, 7}};

// The order of the state in each step. It repeats after `period` steps.
struct Schedule {
  int period;
  Order orders[3];
};

constexpr Schedule fixed(Order order) { return {1, {order}}; }

// The paper's choice for 128-bit registers.
inline constexpr Schedule kPaperSchedule = fixed(named_order('A', 'M'));

// The order in which sigma leaves the words if none of them is shuffled. Words 0 to 3 of the next
// step are made of this step's X words, and words 4 to 7 of its Y words.
constexpr Order following_sigma(Order order) {
  for (int& word : order.words) {
    int next = 0;
    while (word < 4 ? kSigma[next + 8] != word : kSigma[next] != word + 8) ++next;
    word = next;
  }
  return order;
}

// If both groups of four words have the same order, sigma needs no shuffle at all, provided that
// the next step takes the words as they come. Its two groups then differ, so it has to shuffle.
// That halves the shuffles on the critical path, at the price of reordering odd message rows.
constexpr Schedule alternating(Order even) { return {2, {even, following_sigma(even)}}; }

// The same, but only the X words are followed, so that half as many message words are reordered.
// The Y words must then move no further than gamma's byte shuffle can take them.
constexpr Schedule alternating_x(Order even) {
  Schedule schedule = alternating(even);
  for (int l = 0; l < 8; ++l) {
    if (even.words[l] >= 4) schedule.orders[1].words[l] = even.words[l];
  }
  return schedule;
}

// Both groups always have the same order, which follows the X words. They are never shuffled, and
// the shuffle of the Y words merges with gamma. Two message rows in three are reordered.
constexpr Schedule drifting(Order first) {
  Schedule schedule{3, {first}};
  for (int j = 1; j < schedule.period; ++j) {
    Order& order = schedule.orders[j];
    order = following_sigma(schedule.orders[j - 1]);
    for (int l = 0; l < 4; ++l) order.words[l + 4] = order.words[l] + 4;
  }
  return schedule;
}

// Position l of the new row is position source[l] of the old one, rotated left by bits[l].
struct RowMap {
  int source[kWords];
  int bits[kWords];
};

constexpr RowMap reordering(Order from, Order to) {
  RowMap map{};
  for (int l = 0; l < kWords; ++l) map.source[l] = from.position_of(to.word_at(l));
  return map;
}

// The paper's tau' and sigma'.
constexpr RowMap permuting(const int (&permutation)[kWords], Order from, Order to) {
  RowMap map{};
  for (int l = 0; l < kWords; ++l) map.source[l] = from.position_of(permutation[to.word_at(l)]);
  return map;
}

template <class Word>
constexpr RowMap gamma_then_sigma(Order from, Order to) {
  RowMap map = permuting(kSigma, from, to);
  for (int l = 0; l < kWords; ++l) {
    const int word = from.word_at(map.source[l]);
    if (word >= 8) map.bits[l] = Parameters<Word>::kGamma[word - 8];
  }
  return map;
}

template <class Word>
constexpr StepConstants<Word> reorder_step_constants(Schedule schedule) {
  StepConstants<Word> constants{};
  for (int j = 0; j < Parameters<Word>::kSteps; ++j) {
    const Order order = schedule.orders[j % schedule.period];
    for (int l = 0; l < 8; ++l) constants.rows[j][l] = kStepConstants<Word>.rows[j][order.words[l]];
  }
  return constants;
}

template <class Word, Schedule schedule>
inline constexpr StepConstants<Word> kReorderedConstants = reorder_step_constants<Word>(schedule);

}  // namespace manylane::lsh
