// Wall-clock timing on a noisy machine: short rounds, interleaved, of which the best counts.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/data.hpp"
#include "harness/session.hpp"

namespace manylane::bench {

// In seconds.
double now();

// The core's clock, estimated from a chain of dependent additions: virtual machines have no
// counter.
double cycles_per_second();

struct Contender {
  std::string name;
  std::function<void()> run;
  double portion = 1;  // of the work, in each run: a long run is more likely to be disturbed
};

// Runs each contender once, on a cleared output, and throws unless it gives what is expected.
void check_contenders(const std::vector<Contender>& contenders, Buffer& output,
                      const Buffer& expected);

struct Effort {
  double seconds = 0.3;  // for all contenders together
  int least_rounds = 3;
};

// Multiplies the seconds of every effort. A neighbour on the same core can be busy for many
// seconds.
void set_patience(unsigned factor);

// Runs the contenders in turn, again and again. Gives the seconds of each one's fastest run.
std::vector<double> best_seconds(const std::vector<Contender>& contenders, Effort effort = {});

// The same as GB/s, where each run handles `bytes`.
Figures race(const std::vector<Contender>& contenders, size_t bytes, Effort effort = {});

// The same, with cycles a byte.
Figures race_on_one_core(const std::vector<Contender>& contenders, size_t bytes,
                         Effort effort = {});

// Holds the first figure against the best of the others, if there are any.
Figures against_the_best(Figures figures, std::optional<double> least_ratio = {});

// Holds every later figure against the first.
Figures against_the_first(Figures figures);

}  // namespace manylane::bench
