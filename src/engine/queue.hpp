// The items of a Work that nobody has taken yet. Slices shrink as it empties, so that all
// processors finish together.
#pragma once

#include <mutex>
#include <optional>

#include "engine/progress.hpp"
#include "engine/work.hpp"

namespace manylane::engine {

struct Slice {
  size_t begin = 0;
  size_t end = 0;
  Work::Cost cost{};
  bool in_steps = false;
  bool oversized = false;  // one item, too large for a slot
};

// Work::Cost::cpu_seconds, for this back end.
double seconds_on(const CpuBackend& cpu, const Work::Cost& cost);

class Queue {
 public:
  Queue(const Work& work, const Work::Cost& total, const Options& options, size_t threads);

  // About `most_seconds` of work at most, unless one round of the lanes takes longer.
  std::optional<Slice> take_for_cpu(double most_seconds);

  // A slice that needs at most `capacity` bytes, or else an oversized one. It is sized for
  // `slots` slices in flight. Given the `backlog` seconds that the GPU already has before it, the
  // slice is refused if the cores would finish the whole queue sooner.
  std::optional<Slice> take_for_gpu(size_t capacity, size_t slots, std::optional<double> backlog);

  void run_on_cpu(const Slice& slice);
  void run_oversized(const Slice& slice, const Options& options);
  void note_done(const Slice& slice) { progress_.advance(slice.cost.bytes); }

  [[nodiscard]] Progress& progress() { return progress_; }

  [[nodiscard]] bool empty();
  void abandon();

 private:
  Slice take(size_t end, const Work::Cost& cost);

  const Work& work_;
  const CpuBackend& cpu_;
  const size_t count_;
  const size_t threads_;
  const size_t grain_;
  const bool reports_;
  Progress progress_;
  std::mutex mutex_;
  size_t next_ = 0;
  Work::Cost left_;
};

}  // namespace manylane::engine
