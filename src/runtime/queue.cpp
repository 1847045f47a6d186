#include "runtime/queue.hpp"

#include <algorithm>

#include "runtime/threads.hpp"

namespace manylane::runtime {
namespace {

constexpr double kLeastCpuSeconds = 20e-6;
constexpr double kLongSliceSeconds = 60e-3;
constexpr double kLeastGpuSize = 1 << 20;
constexpr double kSlicesAtOnce = 3;

// Work::fit counts results and bookkeeping as well as input.
constexpr size_t kItemAllowance = 1024;

}  // namespace

double seconds_on(const CpuBackend& cpu, const Work::Cost& cost) {
  const size_t lanes = cpu.words_in_register();
  const double speed = lanes >= 8 ? 1.7 : lanes >= 4 ? 1.0 : 0.4;
  return cost.cpu_seconds / speed;
}

Queue::Queue(const Work& work, const Work::Cost& total, const Options& options, size_t threads)
    : work_(work),
      cpu_(*options.backend.cpu),
      count_(work.count()),
      threads_(threads),
      // With few items, idle lanes cost less than idle cores.
      grain_(std::min(work.grain(cpu_), divide_up(count_, threads))),
      progress_(options, total.bytes),
      left_(total) {}

std::optional<Slice> Queue::take_for_cpu(double most_seconds) {
  const std::lock_guard lock(mutex_);
  const size_t items_left = count_ - next_;
  if (items_left == 0) return std::nullopt;

  const double seconds_left = std::max(seconds_on(cpu_, left_), kLeastCpuSeconds);
  const double fair_seconds = seconds_left / static_cast<double>(threads_ == 1 ? 1 : 2 * threads_);
  const double share = std::clamp(fair_seconds, kLeastCpuSeconds, most_seconds) / seconds_left;
  const auto share_of = [&](size_t whole) {
    return static_cast<size_t>(share * static_cast<double>(whole));
  };
  // The share is taken of the items and of the bytes, since long items may lie together.
  size_t items = std::min(share_of(items_left), items_left);
  items = std::min(items, work_.fit(next_, share_of(left_.bytes) + items * kItemAllowance) - next_);
  items = std::min(std::max<size_t>(divide_up(items, grain_), 1) * grain_, items_left);
  return take(next_ + items, work_.cost(next_, next_ + items));
}

std::optional<Slice> Queue::take_for_gpu(size_t capacity, size_t in_flight,
                                         std::optional<double> backlog) {
  const std::lock_guard lock(mutex_);
  if (next_ == count_) return std::nullopt;
  // A slice is no smaller than what keeps the link busy while a few others are being computed.
  // So work that is slow for its size, such as PBKDF2 or long messages, is not cut up at all.
  const double least_size =
      work_.cost(next_, next_ + 1).gpu_seconds * kLinkBytesPerSecond / kSlicesAtOnce;
  const double fair_size = 2.0 * static_cast<double>(left_.bytes) / static_cast<double>(in_flight);
  const double size = std::max({fair_size, least_size, kLeastGpuSize});
  size_t end = work_.fit(next_, static_cast<size_t>(std::min(size, static_cast<double>(capacity))));
  const bool oversized = end == next_ && work_.fit(next_, capacity) == next_;
  if (oversized && backlog) return std::nullopt;
  if (end == next_) ++end;
  const Work::Cost cost = work_.cost(next_, end);
  const double cpu_seconds = seconds_on(cpu_, left_) / static_cast<double>(threads_);
  if (backlog && *backlog + cost.gpu_seconds > cpu_seconds) return std::nullopt;
  Slice slice = take(end, cost);
  slice.oversized = oversized;
  return slice;
}

Slice Queue::take(size_t end, const Work::Cost& cost) {
  const Slice slice{next_, end, cost};
  next_ = end;
  left_.bytes -= std::min(left_.bytes, cost.bytes);
  left_.cpu_seconds -= cost.cpu_seconds;
  return slice;
}

void Queue::run_on_cpu(const Slice& slice) {
  size_t counted = 0;
  if (progress_.has_callback() && seconds_on(cpu_, slice.cost) > kLongSliceSeconds) {
    counted = work_.run_in_steps(cpu_, slice.begin, slice.end, progress_);
  } else {
    work_.run_on_cpu(cpu_, slice.begin, slice.end);
  }
  progress_.advance(slice.cost.bytes - counted);
}

void Queue::run_workers(FunctionRef<void()> worker) {
  const auto work = [&](size_t /*thread*/) {
    try {
      worker();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      next_ = count_;
      throw;
    }
  };
  runtime::run_workers(threads_, work, &progress_);
}

bool Queue::empty() {
  const std::lock_guard lock(mutex_);
  return next_ == count_;
}

}  // namespace manylane::runtime
