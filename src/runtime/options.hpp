// Where and how a call runs.
#pragma once

#include <manylane/core.h>

#include <string>
#include <string_view>
#include <vector>

#include "kernels/cpu.hpp"
#include "kernels/gpu.hpp"

namespace manylane::runtime {

struct Backend {
  enum class Kind : uint8_t { automatic, cpu, cuda, hybrid };
  static constexpr int kEveryDevice = -1;

  Kind kind = Kind::automatic;
  const CpuBackend* cpu = nullptr;  // the one named, or else the best; never null once resolved
  int device = kEveryDevice;

  // Of one processor.
  [[nodiscard]] std::string name() const {
    return kind == Kind::cuda ? "cuda:" + std::to_string(device) : cpu->name;
  }
};

// Those of every platform, so that "neon" on x86 is unavailable rather than unknown.
inline constexpr const char* kBackendNames[] = {"portable", "sse2",   "ssse3", "xop",
                                                "avx2",     "avx512", "neon",  "cuda"};

// Throws if the name is unknown, or if it cannot run here. Naming a GPU loads the driver.
Backend find_backend(std::string_view name);

const CpuBackend& best_cpu_backend();

// The GPUs that `backend` stands for: at least one.
std::span<const manylane_gpu> devices_of(const Backend& backend);

// Those that take its work on host data. "auto" starts nothing, so it may have none: a context
// takes time and GPU memory, and a child forked afterwards could not use CUDA.
std::vector<int> devices_for_host_data(const Backend& backend);

// $MANYLANE_BACKEND as it was at the first call, or "auto".
Backend default_backend();

inline constexpr size_t kDefaultGpuBudget = size_t{256} << 20;
inline constexpr size_t kLeastGpuBudget = size_t{1} << 20;

struct Options {
  Backend backend;
  size_t threads = 0;  // 0: default_threads()
  size_t gpu_budget = kDefaultGpuBudget;
  gpu::Stream place;  // where the buffers of a job lie
  manylane_progress_fn progress = nullptr;
  void* progress_user = nullptr;
  unsigned flags = 0;   // as for manylane_options_set_flags
  bool secret = false;  // staging buffers are wiped, and "auto" keeps host data off the GPU

  [[nodiscard]] bool has(unsigned flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool on_device() const { return place.device != MANYLANE_HOST; }

  // True if even serial work must run on a GPU, so that backend.cpu is not to be called.
  [[nodiscard]] bool needs_gpu() const {
    return on_device() || backend.kind == Backend::Kind::cuda;
  }

  // True if a job should be given far more work at a time than the cores need, as on a GPU.
  [[nodiscard]] bool is_wide() const {
    return needs_gpu() || backend.kind == Backend::Kind::hybrid;
  }

  [[nodiscard]] size_t thread_count() const;

  // For a step inside a larger call, which reports the progress itself.
  [[nodiscard]] Options quiet() const {
    Options step = *this;
    step.progress = nullptr;
    return step;
  }

  [[nodiscard]] Options with_secrets(bool has_secrets = true) const {
    Options keyed = *this;
    keyed.secret |= has_secrets;
    return keyed;
  }

  // For the work of one thread among several, on host memory.
  [[nodiscard]] Options for_worker() const {
    Options worker = quiet();
    worker.threads = 1;
    worker.place = {};
    if (backend.kind != Backend::Kind::cuda) worker.backend.kind = Backend::Kind::cpu;
    return worker;
  }

  // For serial work beside the call's own, which would crawl on a GPU.
  [[nodiscard]] Options on_this_core() const {
    Options serial = for_worker();
    serial.backend.kind = Backend::Kind::cpu;
    return serial;
  }
};

}  // namespace manylane::runtime
