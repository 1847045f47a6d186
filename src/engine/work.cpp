#include "engine/work.hpp"

#include <algorithm>
#include <optional>

#include "engine/pipeline.hpp"
#include "engine/queue.hpp"
#include "engine/threads.hpp"
#include "support/error.hpp"
#include "support/gpu_process.hpp"

namespace manylane::engine {
namespace {

using Kind = Backend::Kind;

// Waking a thread takes tens of microseconds.
constexpr double kLeastSecondsPerThread = 50e-6;

// Long slices keep ragged lanes full; short ones keep progress moving and the GPU's slots filled.
constexpr double kCpuSliceSeconds = 25e-3;
constexpr double kHybridSliceSeconds = 0.5e-3;

constexpr double kGpuStartSeconds = 0.5;
constexpr double kGpuRoundTripSeconds = 0.4e-3;
constexpr double kCopyBytesPerSecond = 4.5e9;  // of one thread, into pinned memory
constexpr double kMostCopyingShare = 0.6;
constexpr size_t kCopyingThreads = 10;  // enough to fill the link

size_t threads_for(double seconds, const Options& options) {
  const double useful = seconds / kLeastSecondsPerThread;
  if (useful < 2) return 1;
  return static_cast<size_t>(std::min(useful, static_cast<double>(options.thread_count())));
}

double copy_seconds(const Work::Cost& cost) {
  return static_cast<double>(cost.bytes) / kCopyBytesPerSecond;
}

// A thread without a slot would have nothing to do.
size_t copying_threads(const Work::Cost& cost, const Options& options) {
  return std::min({threads_for(copy_seconds(cost) / 4, options), kCopyingThreads,
                   Slot::count_for(options.gpu_budget)});
}

// Whether "auto" lets the GPUs join in. Once they have, the queue decides slice by slice.
bool gpu_repays(const Work::Cost& cost, const Options& options) {
  const double on_one_core = seconds_on(*options.backend.cpu, cost);
  const auto threads = static_cast<double>(threads_for(on_one_core, options));
  const double on_cpu = on_one_core / threads;
  // Of pageable input, the GPU saves the cores nothing unless copying is much faster than
  // computing.
  const bool copying_pays = copy_seconds(cost) < kMostCopyingShare * on_one_core;
  const double on_gpu = std::max(cost.gpu_seconds, copy_seconds(cost) / threads);
  if (on_cpu < (gpu::started() ? kGpuRoundTripSeconds : 2 * (kGpuStartSeconds + on_gpu)))
    return false;
  try {
    const int device = gpu::devices().front().device;
    return copying_pays ||
           (cost.input != nullptr && gpu::memory_of(cost.input, device) == gpu::Memory::pinned);
  } catch (const Error&) {
    return false;
  }
}

void run_on_cores(Queue& queue) {
  while (const auto slice = queue.take_for_cpu(kCpuSliceSeconds)) queue.run_on_cpu(*slice);
}

void run_on_gpus(Pipeline& pipeline) {
  while (pipeline.step(true)) {
  }
}

void run_on_both(Queue& queue, Pipeline& pipeline) {
  while (true) {
    if (pipeline.step(false)) continue;
    const auto slice = queue.take_for_cpu(kHybridSliceSeconds);
    if (!slice) return run_on_gpus(pipeline);
    queue.run_on_cpu(*slice);
  }
}

}  // namespace

void Work::run_oversized(size_t item, const Options& options, Progress& /*progress*/) const {
  throw Error(MANYLANE_ERROR_LIMIT,
              "cuda: item " + std::to_string(item) + " of the batch needs more than the " +
                  std::to_string(Slot::capacity_for(options.gpu_budget)) +
                  " bytes of one staging buffer; raise the GPU budget, or use \"auto\"");
}

bool uses_gpu(const Work::Cost& total, const Options& options) {
  if (options.backend.kind == Kind::automatic) return gpu_repays(total, options);
  return options.backend.kind != Kind::cpu;
}

void run(const Work& work, const Options& options) {
  const size_t count = work.count();
  if (count == 0) return;
  const Work::Cost total = work.cost(0, count);
  const Kind kind = options.backend.kind;
  const double seconds = seconds_on(*options.backend.cpu, total);
  const size_t threads = std::min(
      count, kind == Kind::cuda ? copying_threads(total, options) : threads_for(seconds, options));
  const bool use_gpus = uses_gpu(total, options);
  if (!use_gpus && threads == 1 && (options.progress == nullptr || seconds < kCpuSliceSeconds)) {
    return work.run_on_cpu(*options.backend.cpu, 0, count);
  }

  Queue queue(work, total, options, threads);
  std::optional<Pipeline> pipeline;
  if (use_gpus) pipeline.emplace(work, queue, options);
  const auto take_slices = [&](size_t /*worker*/) {
    try {
      if (!pipeline) {
        run_on_cores(queue);
      } else if (kind == Kind::cuda) {
        run_on_gpus(*pipeline);
      } else {
        run_on_both(queue, *pipeline);
      }
    } catch (...) {
      queue.abandon();
      throw;
    }
  };
  run_workers(threads, take_slices, &queue.progress());
}

}  // namespace manylane::engine
