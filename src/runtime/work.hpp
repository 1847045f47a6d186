// Spreads a job in host memory over cores and GPUs, which draw slices of it from one queue.
#pragma once

#include "runtime/gpu/transfer.hpp"
#include "runtime/options.hpp"
#include "runtime/progress.hpp"

namespace manylane::runtime {

// What estimates take a GPU's link to carry each way.
inline constexpr double kLinkBytesPerSecond = 45e9;

// And what they add for queuing one slice on it.
inline constexpr double kGpuCallSeconds = 30e-6;

// A job of items, which are independent unless is_sequential.
class Work {
 public:
  struct Cost {
    size_t bytes;                 // of input, as progress counts it
    double cpu_seconds;           // on one core with 256-bit vectors
    double gpu_seconds;           // from the first upload to the last download, from pinned memory
    const void* input = nullptr;  // some of it, to tell whether it is pinned
  };

  [[nodiscard]] virtual size_t count() const = 0;
  [[nodiscard]] virtual Cost cost(size_t begin, size_t end) const = 0;

  // A slice for the CPU should be a multiple of this many items.
  [[nodiscard]] virtual size_t grain(const CpuBackend& /*cpu*/) const { return 1; }

  // The end of the longest slice from `begin` whose buffers together take at most `size` bytes of
  // device memory. It is `begin` if that one item is too large.
  [[nodiscard]] virtual size_t fit(size_t begin, size_t size) const = 0;

  // True if the output overwrites no input that a second attempt would need.
  [[nodiscard]] virtual bool may_write_early() const { return false; }

  // True if each slice needs the results of the one before: see Transfer::follow_previous. Uploads
  // still overlap the kernels. Such work is only for the back end "cuda" with one device.
  [[nodiscard]] virtual bool is_sequential() const { return false; }

  virtual void run_on_cpu(const CpuBackend& cpu, size_t begin, size_t end) const = 0;
  virtual void run_on_gpu(Transfer& transfer, size_t begin, size_t end) const = 0;

  // As run_on_cpu, for a slice so long that it should count its bytes, and so heed a cancellation,
  // along the way. Returns the bytes that it has counted.
  virtual size_t run_in_steps(const CpuBackend& cpu, size_t begin, size_t end,
                              Progress& /*progress*/) const {
    run_on_cpu(cpu, begin, end);
    return 0;
  }

  // For an item that does not fit, when the back end is "cuda". The others give it to the CPU.
  // It counts its bytes as it goes. Unless overridden, it fails and asks for a larger budget.
  virtual void run_oversized(size_t item, const Options& options, Progress& progress) const;

 protected:
  ~Work() = default;
};

// Whether `run` would offer work of this cost to the GPUs.
bool uses_gpu(const Work::Cost& total, const Options& options);

// Picks the processors by options.backend. Under "auto", the CPU redoes what a GPU fails.
void run(const Work& work, const Options& options);

}  // namespace manylane::runtime
