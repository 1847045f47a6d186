// The ways in which runtime::run does a hash job.
#pragma once

#include "runtime/work.hpp"

namespace manylane::runtime {

// A job's states, or else its digests.
inline void* results_of(const HashJob& job) {
  return job.ends != nullptr ? static_cast<void*>(job.ends) : job.digests;
}

inline void set_results(HashJob& job, uint8_t* results) {
  if (job.ends != nullptr) job.ends = reinterpret_cast<State*>(results);
  if (job.ends == nullptr) job.digests = results;
}

// A job in host memory, as work that cores and GPUs share.
class HashWork final : public Work {
 public:
  explicit HashWork(const HashJob& job) : job_(job) {}

  [[nodiscard]] size_t count() const override { return job_.messages.count; }
  [[nodiscard]] Cost cost(size_t begin, size_t end) const override;
  [[nodiscard]] size_t grain(const CpuBackend& cpu) const override;
  [[nodiscard]] size_t fit(size_t begin, size_t size) const override;
  [[nodiscard]] bool may_write_early() const override { return job_.ends == nullptr; }
  void run_on_cpu(const CpuBackend& cpu, size_t begin, size_t end) const override;
  void run_on_gpu(Transfer& transfer, size_t begin, size_t end) const override;
  size_t run_in_steps(const CpuBackend& cpu, size_t begin, size_t end,
                      Progress& progress) const override;
  void run_oversized(size_t item, const Options& options, Progress& progress) const override;

 private:
  const HashJob& job_;
};

void run_interleaved(const HashJob& job, const Options& options);
void run_on_device(const HashJob& job, const Options& options);

// Does the job for its message i, of `size` bytes that cannot be reached or held whole: `read`
// supplies them. The job's other buffers lie at options.place.
void hash_in_pieces(const HashJob& job, size_t i, size_t size, size_t piece_size,
                    FunctionRef<void(size_t offset, uint8_t* to, size_t size)> read,
                    const Options& options);

}  // namespace manylane::runtime
