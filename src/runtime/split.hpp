// Cuts a list into tasks of about equal weight, and a batch into slices of bounded scratch memory.
#pragma once

#include <span>
#include <vector>

#include "runtime/options.hpp"
#include "support/function_ref.hpp"

namespace manylane::runtime {

// The items from `begin` up to `end`.
struct Range {
  size_t begin;
  size_t end;
  uint64_t weight;

  [[nodiscard]] size_t size() const { return end - begin; }
};

// A range ends as soon as it weighs `limit`. An item that weighs as much alone gets a range to
// itself, so a range of several weighs less than twice the limit.
template <class Weigh>
std::vector<Range> split_by_weight(size_t count, uint64_t limit, Weigh weight_of) {
  std::vector<Range> ranges;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t weight = weight_of(i);
    if (i == 0 || ranges.back().weight >= limit || weight >= limit) ranges.push_back({i, i, 0});
    ranges.back().end = i + 1;
    ranges.back().weight += weight;
  }
  return ranges;
}

// The scratch memory that a call may use at a time.
size_t scratch_budget(size_t for_each_thread, const Options& options);

// How many rows of a batch to take at a time, if each needs `scratch_size` bytes.
size_t rows_at_a_time(size_t scratch_size, const Options& options);

// For rows that all need the same scratch. Calls `work` on slices: in turn, or on several threads.
void for_each_slice(const Messages& messages, size_t scratch_size, const Options& options,
                    FunctionRef<void(size_t begin, size_t end, const Options&)> work);

// For trees, whose scratch depends on their size and which have at most `most_leaves`. `work` is
// given the first index of a slice, and its messages listed on the host. A large one comes alone.
void for_each_slice_of_trees(
    const Messages& messages, FunctionRef<size_t(size_t)> scratch_size, size_t most_leaves,
    const Options& options, FunctionRef<void(size_t, std::span<const Bytes>, const Options&)> work);

}  // namespace manylane::runtime
