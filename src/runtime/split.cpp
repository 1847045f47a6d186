#include "runtime/split.hpp"

#include <algorithm>

#include "runtime/messages.hpp"
#include "runtime/placement.hpp"
#include "runtime/threads.hpp"

namespace manylane::runtime {
namespace {

// The messages' total size for the progress count: 0 if nobody watches, or if it is not at hand.
uint64_t watched_size(const Messages& messages, const Options& options) {
  if (options.progress == nullptr) return 0;
  if (options.on_device() && messages.layout != Layout::strided) return 0;
  return total_size(messages);
}

// A slice that `is_shared` has all the processors. Each of the others runs on one thread, so that
// its planning and copying run in parallel too, and its scratch stays in one core's cache.
void run_slices(const Messages& messages, std::vector<Range> slices,
                FunctionRef<bool(const Range&)> is_shared, Progress& progress,
                const Options& options, FunctionRef<void(size_t, size_t, const Options&)> work) {
  const auto size_of = [&](const Range& slice) {
    return watched_size(messages.slice(slice.begin, slice.end), options);
  };
  const auto first_shared = std::stable_partition(
      slices.begin(), slices.end(),
      [&](const Range& slice) { return !options.is_wide() && !is_shared(slice); });
  parallel_for(first_shared - slices.begin(), options.thread_count(), [&](size_t i) {
    work(slices[i].begin, slices[i].end, options.for_worker());
    progress.advance(size_of(slices[i]));
  });
  for (const Range& slice : std::span(first_shared, slices.end())) {
    progress.run_part(size_of(slice), options,
                      [&](const Options& part) { work(slice.begin, slice.end, part); });
  }
}

}  // namespace

size_t scratch_budget(size_t for_each_thread, const Options& options) {
  return options.is_wide() ? options.gpu_budget / 2 : options.thread_count() * for_each_thread;
}

size_t rows_at_a_time(size_t scratch_size, const Options& options) {
  constexpr size_t kScratchForThread = size_t{1} << 20;  // stays in a core's cache
  constexpr size_t kMostScratch = size_t{1} << 30;
  constexpr size_t kGrain = 64;
  const size_t budget = std::min(scratch_budget(kScratchForThread, options), kMostScratch);
  return std::max(budget / scratch_size / kGrain, size_t{1}) * kGrain;
}

void for_each_slice(const Messages& messages, size_t scratch_size, const Options& options,
                    FunctionRef<void(size_t, size_t, const Options&)> work) {
  constexpr size_t kShortMessage = 1024;
  const size_t worker_rows = rows_at_a_time(scratch_size, options.for_worker());
  if (messages.count <= worker_rows) return work(0, messages.count, options);
  const size_t shared_rows = rows_at_a_time(scratch_size, options);
  // Around short messages, preparing and wiping the scratch is too much work for one thread.
  const bool is_shared = options.is_wide() || messages.count <= shared_rows ||
                         total_size(messages) / messages.count > kShortMessage;
  const size_t rows = is_shared ? shared_rows : worker_rows;
  std::vector<Range> slices;
  for (size_t begin = 0; begin < messages.count; begin += rows) {
    slices.push_back({begin, std::min(messages.count, begin + rows), 0});
  }
  Progress progress(options, watched_size(messages, options));
  run_slices(
      messages, std::move(slices), [&](const Range&) { return is_shared; }, progress, options,
      work);
}

void for_each_slice_of_trees(
    const Messages& messages, FunctionRef<size_t(size_t)> scratch_size, size_t most_leaves,
    const Options& options,
    FunctionRef<void(size_t, std::span<const Bytes>, const Options&)> work) {
  constexpr size_t kWindow = size_t{1} << 20;  // messages that are planned at a time
  constexpr uint64_t kLeastWeight = 128 << 10;
  constexpr uint64_t kMostWeight = 2 << 20;
  // From this size on, a message fills all cores by itself, and a device if it has the leaves.
  constexpr size_t kLargeMessage = size_t{16} << 20;
  constexpr size_t kLeavesThatFill = size_t{1} << 14;
  const bool size_fills = !options.on_device() || most_leaves >= kLeavesThatFill;
  const size_t threads = options.is_wide() ? 1 : options.thread_count();

  Progress progress(options, watched_size(messages, options));
  std::vector<int64_t> offsets;
  for (size_t first = 0; first < messages.count; first += kWindow) {
    const Messages window = indexed_on_host(
        messages.slice(first, std::min(messages.count, first + kWindow)), offsets, options);
    // Scratch, and on the CPU also work, which the slices are to share evenly.
    std::vector<uint64_t> weights(window.count);
    uint64_t total = 0;
    for (size_t i = 0; i < window.count; ++i) {
      weights[i] = scratch_size(window[i].size) + (options.is_wide() ? 0 : window[i].size);
      total += weights[i];
    }
    const uint64_t limit = options.is_wide()
                               ? options.gpu_budget / 2
                               : std::clamp(total / (2 * threads), kLeastWeight, kMostWeight);
    const uint64_t large = std::max(limit, total / threads);
    const auto weigh = [&](size_t i) -> uint64_t {
      return size_fills && window[i].size >= kLargeMessage ? large : weights[i];
    };
    run_slices(
        window, split_by_weight(window.count, limit, weigh),
        [&](const Range& slice) { return slice.size() == 1 && slice.weight >= large; }, progress,
        options,
        [&](size_t begin, size_t end, const Options& part) {
          std::vector<Bytes> list(end - begin);
          for (size_t i = begin; i < end; ++i) list[i - begin] = window[i];
          work(first + begin, list, part);
        });
  }
}

}  // namespace manylane::runtime
