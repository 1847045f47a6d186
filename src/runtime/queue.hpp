// The items of a Work that nobody has taken yet. Slices shrink as it empties, so that all
// processors finish together.
#pragma once

#include <mutex>
#include <optional>

#include "runtime/progress.hpp"
#include "runtime/work.hpp"

namespace manylane::runtime {

struct Slice {
  size_t begin = 0;
  size_t end = 0;
  Work::Cost cost{};
  bool oversized = false;  // one item, too large for a staging buffer
};

// Work::Cost::cpu_seconds, for this back end.
double seconds_on(const CpuBackend& cpu, const Work::Cost& cost);

class Queue {
 public:
  Queue(const Work& work, const Work::Cost& total, const Options& options, size_t threads);

  // About `most_seconds` of work at most, unless one round of the lanes takes longer.
  std::optional<Slice> take_for_cpu(double most_seconds);

  // A slice that needs at most `capacity` bytes, or else an oversized one. It is sized for
  // `in_flight` at once. Given the `backlog` seconds that the GPU already has before it, the
  // slice is refused if the cores would finish the whole queue sooner.
  std::optional<Slice> take_for_gpu(size_t capacity, size_t in_flight,
                                    std::optional<double> backlog);

  void run_on_cpu(const Slice& slice);

  // Calls `worker` on each of the queue's threads. If one throws, the others find it empty.
  void run_workers(FunctionRef<void()> worker);

  [[nodiscard]] Progress& progress() { return progress_; }
  [[nodiscard]] bool empty();

 private:
  Slice take(size_t end, const Work::Cost& cost);

  const Work& work_;
  const CpuBackend& cpu_;
  const size_t count_;
  const size_t threads_;
  const size_t grain_;
  Progress progress_;
  std::mutex mutex_;
  size_t next_ = 0;
  Work::Cost left_;
};

}  // namespace manylane::runtime
