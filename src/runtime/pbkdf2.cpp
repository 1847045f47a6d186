#include <algorithm>

#include "runtime/buffer.hpp"
#include "runtime/hash.hpp"
#include "runtime/hash_cost.hpp"
#include "runtime/work.hpp"

namespace manylane::runtime {
namespace {

// A longer loop runs in parts, between which it can be cancelled.
constexpr uint64_t kMostIterationsAtOnce = 50'000;

class Pbkdf2Work final : public Work {
 public:
  explicit Pbkdf2Work(const Pbkdf2Job& job) : job_(job) {}

  [[nodiscard]] size_t count() const override { return job_.count; }

  [[nodiscard]] Cost cost(size_t begin, size_t end) const override {
    const BlockSeconds each = block_seconds(job_.scheme);
    const double serial_blocks = 2.0 * static_cast<double>(job_.iterations);
    const double blocks = serial_blocks * static_cast<double>(end - begin);
    return {(end - begin) * job_.digest_size, blocks * each.cpu,
            kGpuCallSeconds + std::max(blocks * each.gpu, serial_blocks * each.gpu_serial)};
  }

  [[nodiscard]] size_t grain(const CpuBackend& cpu) const override {
    return cpu.lanes_for(job_.scheme.primitive);
  }

  [[nodiscard]] size_t fit(size_t begin, size_t size) const override {
    return std::min(job_.count, begin + size / (2 * sizeof(State) + 2 * job_.digest_size));
  }

  void run_on_cpu(const CpuBackend& cpu, size_t begin, size_t end) const override {
    cpu.lanes->pbkdf2(job_.slice(begin, end), *cpu.single);
  }

  void run_on_gpu(Transfer& transfer, size_t begin, size_t end) const override {
    const Pbkdf2Job on_host = job_.slice(begin, end);
    const size_t values_size = on_host.count * on_host.digest_size;
    const auto upload_states = [&](const State* states) {
      return reinterpret_cast<State*>(transfer.upload(states, on_host.count * sizeof(State)));
    };
    Pbkdf2Job job = on_host;
    job.inner = upload_states(on_host.inner);
    job.outer = upload_states(on_host.outer);
    job.values = transfer.upload(on_host.values, values_size);
    if (job.links != nullptr) job.links = transfer.upload(on_host.links, values_size);
    gpu::launch(job, transfer.stream());
    transfer.download(on_host.values, job.values, values_size);
    if (job.links != nullptr) transfer.download(on_host.links, job.links, values_size);
  }

 private:
  const Pbkdf2Job& job_;
};

void run_at_once(const Pbkdf2Job& job, const Options& options) {
  if (options.on_device()) return gpu::launch(job, options.place);
  run(Pbkdf2Work(job), options);
}

}  // namespace

void run(const Pbkdf2Job& job, const Options& options) {
  if (job.count == 0 || job.iterations <= 1) return;
  if (options.progress == nullptr || job.iterations <= kMostIterationsAtOnce ||
      job.links != nullptr) {
    return run_at_once(job, options);
  }
  const Buffer links(job.count * job.digest_size, options);
  copy(links.data(), job.values, links.size(), options);
  Progress progress(options, links.size());
  // The output's bytes count as done in proportion to the iterations.
  const auto bytes_after = [&](uint64_t iterations) {
    const double share = static_cast<double>(iterations) / static_cast<double>(job.iterations);
    return static_cast<uint64_t>(share * static_cast<double>(links.size()));
  };
  Pbkdf2Job part = job;
  part.links = links.data();
  for (uint64_t done = 1; done < job.iterations;) {
    const uint64_t more = std::min(job.iterations - done, kMostIterationsAtOnce);
    part.iterations = more + 1;
    progress.run_part(bytes_after(done + more) - bytes_after(done), options,
                      [&](const Options& step) { run_at_once(part, step); });
    done += more;
  }
}

}  // namespace manylane::runtime
