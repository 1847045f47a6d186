#include "runtime/work.hpp"

#include <algorithm>

#include "os/gpu_process.hpp"
#include "runtime/gpu/scheduler.hpp"
#include "runtime/queue.hpp"
#include "support/error.hpp"

namespace manylane::runtime {
namespace {

using Kind = Backend::Kind;

// Waking a thread takes tens of microseconds.
constexpr double kLeastSecondsPerThread = 50e-6;

// Long slices keep ragged lanes full; short ones keep progress moving.
constexpr double kCpuSliceSeconds = 25e-3;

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

// A thread without a transfer would have nothing to do.
size_t copying_threads(const Work::Cost& cost, const Options& options) {
  return std::min({threads_for(copy_seconds(cost) / 4, options), kCopyingThreads,
                   Transfer::count_for(options.gpu_budget)});
}

// Whether "auto" lets the GPUs join in. Once they have, the queue decides slice by slice.
bool gpu_repays(const Work::Cost& cost, const Options& options) {
  // We claim no constant time on a GPU, so a key goes there only if the caller says so.
  if (options.secret || !gpu::started()) return false;
  const double on_one_core = seconds_on(*options.backend.cpu, cost);
  const auto threads = static_cast<double>(threads_for(on_one_core, options));
  if (on_one_core / threads < kGpuRoundTripSeconds) return false;
  try {
    const std::vector<int> devices = devices_for_host_data(options.backend);
    if (devices.empty()) return false;
    // Of pageable input, the GPU saves the cores nothing unless copying is much faster than
    // computing.
    return copy_seconds(cost) < kMostCopyingShare * on_one_core ||
           (cost.input != nullptr && gpu::is_pinned(cost.input, 1, {devices[0]}));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void Work::run_oversized(size_t item, const Options& options, Progress& /*progress*/) const {
  throw Error(MANYLANE_ERROR_LIMIT,
              "cuda: item " + std::to_string(item) + " of the batch needs more than the " +
                  std::to_string(Transfer::capacity_for(options.gpu_budget)) +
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
      work.is_sequential() ? 1 : count,
      kind == Kind::cuda ? copying_threads(total, options) : threads_for(seconds, options));
  const bool use_gpus = uses_gpu(total, options);
  if (!use_gpus && threads == 1 && (options.progress == nullptr || seconds < kCpuSliceSeconds)) {
    return work.run_on_cpu(*options.backend.cpu, 0, count);
  }

  Queue queue(work, total, options, threads);
  if (use_gpus) return run_with_gpus(work, queue, options);
  queue.run_workers([&] {
    while (const auto slice = queue.take_for_cpu(kCpuSliceSeconds)) queue.run_on_cpu(*slice);
  });
}

}  // namespace manylane::runtime
