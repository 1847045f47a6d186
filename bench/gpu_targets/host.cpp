// Hashes of data in host memory, transfers included.
#include <algorithm>

#include "gpu_targets/link.hpp"

namespace manylane::bench {
namespace {

enum class Memory { pinned, pageable };

// One job on several back ends, each of which must agree with the CPU's.
class Job {
 public:
  Job(Gpu& gpu, Memory memory, const char* algorithm, const manylane_batch& messages)
      : hash_(algorithm),
        messages_(messages),
        expected_(hash_.digests(messages, make_options("cpu", kAllThreads))),
        pageable_(memory == Memory::pageable ? kMostBackends * expected_.size() : 0),
        outputs_(memory == Memory::pinned ? gpu.pinned_output(kHostBytes) : pageable_.data()) {}

  // The first back end is held against the best of the other contenders.
  Figures race_backends(const std::vector<std::string>& backends, std::optional<Contender> other,
                        double target, Effort effort = kHostEffort) const {
    std::fill_n(outputs_, backends.size() * expected_.size(), 0);
    Options options[kMostBackends];
    std::vector<Contender> contenders;
    for (size_t i = 0; i < backends.size(); ++i) {
      options[i].backend(backends[i]);
      contenders.push_back({backends[i], [&, i] { run(output(i), options[i]); }});
    }
    if (other) contenders.push_back(*other);
    const Figures figures = race(contenders, messages_.count * messages_.length, effort);
    for (size_t i = 0; i < backends.size(); ++i) {
      expect_equal({output(i), expected_.size()}, expected_, backends[i]);
    }
    return against_the_best(figures, target);
  }

 private:
  static constexpr size_t kMostBackends = 4;

  [[nodiscard]] uint8_t* output(size_t i) const { return outputs_ + i * expected_.size(); }

  void run(uint8_t* digests, const Options& options) const {
    if (messages_.count == 1) return hash_.one(messages_.data, messages_.length, digests, options);
    hash_.batch(messages_, digests, options);
  }

  Hash hash_;
  manylane_batch messages_;
  Buffer expected_;
  Buffer pageable_;
  uint8_t* outputs_;
};

constexpr size_t kLength = 4 * kKiB;

const uint8_t* host_input(Gpu& gpu, Memory memory, size_t size) {
  return memory == Memory::pinned ? gpu.pinned_input(size) : gpu.pageable_input(size);
}

Figures beside_upload(Gpu& gpu, Memory memory, const char* algorithm, double target) {
  const uint8_t* data = host_input(gpu, memory, kHostBytes);
  return Job(gpu, memory, algorithm, rows_of(kLength, data, kHostBytes))
      .race_backends({"cuda"}, upload(gpu, data), target);
}

Figures short_messages(Gpu& gpu) {
  const Hash hash("lsh-512-512");
  const manylane_batch messages = rows_of(64, gpu.pinned_input(kHostBytes), kHostBytes);
  uint8_t* digests = gpu.pinned_output(kHostBytes);
  const Options options = make_options("cuda", kAllThreads);
  const Figures figures = race_two_way_copy(gpu, [&] { hash.batch(messages, digests, options); });
  check_digests(hash, messages, digests);
  return figures;
}

Figures hybrid(Gpu& gpu) {
  const manylane_batch messages = rows_of(kLength, gpu.pinned_input(kHostBytes), kHostBytes);
  return Job(gpu, Memory::pinned, "sha3-256", messages)
      .race_backends({"hybrid", "cpu", "cuda"}, {}, 1.25, {0.4});
}

void host(Session& session) {
  const auto gpu = [&]() -> Gpu& { return Gpu::get(session); };
  for (const char* algorithm : {"sha3-256", "lsh-512-512"}) {
    session.row("pinned, " + std::string(algorithm) + ", 4 KiB messages",
                [&] { return beside_upload(gpu(), Memory::pinned, algorithm, 0.9); });
  }
  session.row("pageable, sha3-256, 4 KiB messages",
              [&] { return beside_upload(gpu(), Memory::pageable, "sha3-256", 4); });
  session.row("pinned, lsh-512-512, 64 B messages", [&] { return short_messages(gpu()); });
  session.row("hybrid, pinned, sha3-256, 4 KiB messages", [&] { return hybrid(gpu()); });
}

Figures sweep_auto(Gpu& gpu, Memory memory, const char* algorithm, size_t longest) {
  const uint8_t* data = host_input(gpu, memory, 4 * kGiB);
  Figures all;
  for (const size_t size : {kKiB, 16 * kKiB, 256 * kKiB, 4 * kMiB, 64 * kMiB, kGiB, 4 * kGiB}) {
    const Job job(gpu, memory, algorithm, rows_of(std::min(size, longest), data, size));
    for (Figure& figure :
         job.race_backends({"auto", "cpu", "cuda", "hybrid"}, {}, 0.85, {0.3, 3})) {
      figure.x = static_cast<double>(size);
      all.push_back(figure);
    }
  }
  return all;
}

void automatic(Session& session) {
  const auto gpu = [&]() -> Gpu& { return Gpu::get(session); };
  session.row("pageable, sha3-256, 4 KiB messages",
              [&] { return sweep_auto(gpu(), Memory::pageable, "sha3-256", kLength); });
  session.row("pinned, sha3-256, 4 KiB messages",
              [&] { return sweep_auto(gpu(), Memory::pinned, "sha3-256", kLength); });
  session.row("pageable, kt128, one message",
              [&] { return sweep_auto(gpu(), Memory::pageable, "kt128", 4 * kGiB); });
}

const Command kHost("host", "host data beside plain copies, and hybrid", host);
const Command kAuto("host-auto", "auto beside the best back end, from 1 KiB to 4 GiB", automatic);

}  // namespace
}  // namespace manylane::bench
