#include "harness/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>

namespace manylane::bench {
namespace {

// Long enough for the clock to settle after a change of vector width, and short enough that some
// round escapes the scheduler.
constexpr double kRoundSeconds = 0.001;

unsigned patience = 1;

double seconds_each(const Contender& contender, size_t runs) {
  const double start = now();
  for (size_t i = 0; i < runs; ++i) contender.run();
  return (now() - start) / static_cast<double>(runs);
}

constexpr int kAdditions = 1 << 16;

// The addend is hidden too, since recent Intel cores add a small constant in no time.
void add_in_a_chain() {
  uint64_t sum = 0;
  uint64_t addend = 1;
  asm volatile("" : "+r"(addend));
#pragma GCC unroll 16
  for (int i = 0; i < kAdditions; ++i) {
    sum += addend;
    asm volatile("" : "+r"(sum));
  }
}

}  // namespace

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void set_patience(unsigned factor) { patience = factor; }

double cycles_per_second() {
  static const double rate = kAdditions / best_seconds({{"", add_in_a_chain}}, {0.05})[0];
  return rate;
}

void check_contenders(const std::vector<Contender>& contenders, Buffer& output,
                      const Buffer& expected) {
  for (const Contender& contender : contenders) {
    std::ranges::fill(output, 0);
    contender.run();
    expect_equal(output, expected, contender.name);
  }
}

std::vector<double> best_seconds(const std::vector<Contender>& contenders, Effort effort) {
  std::vector<double> best(contenders.size(), std::numeric_limits<double>::infinity());
  const double end = now() + patience * effort.seconds;
  for (int round = 0; round < effort.least_rounds || now() < end; ++round) {
    for (size_t i = 0; i < contenders.size(); ++i) {
      const auto runs = 1 + static_cast<size_t>(kRoundSeconds / std::max(best[i], 1e-7));
      best[i] = std::min(best[i], seconds_each(contenders[i], runs));
    }
  }
  for (size_t i = 0; i < contenders.size(); ++i) best[i] /= contenders[i].portion;
  return best;
}

Figures race(const std::vector<Contender>& contenders, size_t bytes, Effort effort) {
  const std::vector<double> seconds = best_seconds(contenders, effort);
  Figures figures;
  for (size_t i = 0; i < contenders.size(); ++i) {
    figures.push_back({contenders[i].name, static_cast<double>(bytes) / seconds[i] / 1e9});
  }
  return figures;
}

Figures race_on_one_core(const std::vector<Contender>& contenders, size_t bytes, Effort effort) {
  Figures figures = race(contenders, bytes, effort);
  for (Figure& figure : figures) figure.cycles_per_byte = cycles_per_second() / figure.value / 1e9;
  return figures;
}

Figures against_the_best(Figures figures, std::optional<double> least_ratio) {
  if (figures.size() > 1) {
    const auto best =
        std::ranges::max_element(figures.begin() + 1, figures.end(), {}, &Figure::value);
    figures[0].against(*best, least_ratio);
  }
  return figures;
}

Figures against_the_first(Figures figures) {
  for (size_t i = 1; i < figures.size(); ++i) figures[i].against(figures[0]);
  return figures;
}

}  // namespace manylane::bench
