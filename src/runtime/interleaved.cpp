// Long interleaved messages in host memory advance together, in rounds of some periods each, with
// their states in between.
#include <algorithm>
#include <numeric>

#include "runtime/buffer.hpp"
#include "runtime/hash_work.hpp"
#include "support/error.hpp"

namespace manylane::runtime {
namespace {

// As a Work, its items are the rounds. The states then stay on the GPU, which hashes each round
// while the next ones are uploaded.
class Rounds final : public Work {
 public:
  // A round is about `wanted` bytes, and gives every message whole blocks.
  Rounds(const HashJob& job, size_t wanted) : job_(job) {
    const size_t block_size = job.scheme.block_size;
    const size_t unit =
        block_size / std::gcd(job.messages.length, block_size) * job.messages.period;
    size_ = std::max<size_t>(wanted / unit, 1) * unit;
  }

  [[nodiscard]] size_t round_size() const { return size_; }

  // The job of round i, which goes on from `starts`, and leaves `ends` unless it is the last.
  [[nodiscard]] HashJob round(size_t i, const State* starts, State* ends) const {
    HashJob round = job_;
    round.messages.data += i * size_;
    round.messages.size = std::min(size_, job_.messages.size - i * size_);
    if (i != 0) round.starts = starts;
    if (i + 1 == count()) return round;
    round.suffix = {};
    round.digests = nullptr;
    round.ends = ends;
    return round;
  }

  [[nodiscard]] size_t count() const override { return divide_up(job_.messages.size, size_); }
  [[nodiscard]] size_t fit(size_t begin, size_t /*size*/) const override { return begin + 1; }
  [[nodiscard]] bool is_sequential() const override { return true; }
  [[nodiscard]] Cost cost(size_t begin, size_t end) const override {
    return {std::min(end * size_, job_.messages.size) - begin * size_, 0, 0};
  }

  // Sequential work is never given to a core.
  void run_on_cpu(const CpuBackend& /*cpu*/, size_t /*begin*/, size_t /*end*/) const override {
    throw Error(MANYLANE_ERROR_INTERNAL, "a round for the GPU was given to the CPU");
  }

  void run_on_gpu(Transfer& transfer, size_t i, size_t /*end*/) const override {
    const size_t states_size = job_.messages.count * sizeof(State);
    const bool resumes = i == 0 && job_.starts != nullptr;
    uint8_t* results =
        resumes ? transfer.upload(job_.starts, states_size) : transfer.reserve(states_size);
    auto* const states = reinterpret_cast<State*>(results);
    HashJob job = round(i, nullptr, states);
    job.messages.data = transfer.upload(job.messages.data, job.messages.size);
    if (resumes) job.starts = states;
    if (i != 0) job.starts = reinterpret_cast<const State*>(transfer.follow_previous());
    const size_t results_size = job.messages.count * job.result_size();
    if (job.ends == nullptr) results = transfer.reserve(results_size);
    set_results(job, results);
    gpu::launch(job, transfer.stream());
    if (i + 1 == count()) transfer.download(results_of(job_), results, results_size);
  }

 private:
  const HashJob& job_;
  size_t size_;
};

// Returns false, having done nothing, unless one GPU's link would be the limit. Pageable input
// needs many threads to copy it, and several GPUs have to share out the messages.
bool try_overlapping(const HashJob& job, const Options& options) {
  // Of rounds that overlap, only the last one's kernel adds to the time of the uploads.
  constexpr size_t kRounds = 16;
  constexpr size_t kLeastRoundSize = size_t{2} << 20;
  if (options.backend.kind != Backend::Kind::cuda) return false;
  const Messages& messages = job.messages;
  const size_t capacity = Transfer::capacity_for(options.gpu_budget);
  const size_t room =
      capacity - std::min(capacity, messages.count * (sizeof(State) + job.digest_size));
  const Rounds rounds(job, std::min(std::max(messages.size / kRounds, kLeastRoundSize), room));
  const std::span<const manylane_gpu> devices = devices_of(options.backend);
  if (rounds.round_size() > room || rounds.count() <= 1 || devices.size() != 1 ||
      gpu::memory_of(messages.data, devices[0].device) != gpu::Memory::pinned) {
    return false;
  }
  run(rounds, options);
  return true;
}

}  // namespace

void run_interleaved(const HashJob& job, const Options& options) {
  if (try_overlapping(job, options)) return;
  // Each round's messages are shared out among the processors, and its states come back. It is long
  // enough to make their trip cheap, and short enough that a staging buffer holds hundreds.
  constexpr size_t kBytesPerMessage = size_t{32} << 10;
  constexpr size_t kLeastRoundSize = size_t{32} << 20;
  const Messages& messages = job.messages;
  const Rounds rounds(
      job, std::max(kBytesPerMessage / messages.length * messages.period, kLeastRoundSize));
  if (messages.size < rounds.round_size() + messages.period) return run(HashWork(job), options);

  const Buffer own_states(job.ends == nullptr ? messages.count * sizeof(State) : 0, options);
  State* const states = job.ends != nullptr ? job.ends : own_states.data<State>();
  Progress progress(options, messages.size);
  for (size_t i = 0; i < rounds.count(); ++i) {
    const HashJob round = rounds.round(i, states, states);
    progress.run_part(round.messages.size, options,
                      [&](const Options& part) { run(HashWork(round), part); });
  }
}

}  // namespace manylane::runtime
