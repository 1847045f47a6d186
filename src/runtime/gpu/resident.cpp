// Hashes device memory in place, on the caller's stream. One GPU thread is ten times slower than a
// core, so unless the back end is "cuda", the few messages that would hold up the rest are fetched
// and hashed on the CPU.
#include <algorithm>
#include <vector>

#include "runtime/buffer.hpp"
#include "runtime/hash_cost.hpp"
#include "runtime/hash_work.hpp"
#include "runtime/threads.hpp"

namespace manylane::runtime {
namespace {

using LongMessages = std::vector<gpu::OffsetReport::Message>;

constexpr size_t kLeastLongSize = size_t{256} << 10;
constexpr size_t kMostLongMessages = 8192;
constexpr size_t kPieceSize = size_t{2} << 20;
constexpr double kFetchBytesPerSecond = 5e9;  // into pageable memory

LongMessages find_long_messages(const Messages& messages, gpu::Stream place) {
  LongMessages found;
  if (messages.layout == Layout::strided) {
    if (messages.length < kLeastLongSize || messages.count > kMostLongMessages) return found;
    for (size_t i = 0; i < messages.count; ++i) {
      found.push_back({i, std::min(i * messages.stride, messages.size), messages[i].size});
    }
  } else if (messages.layout == Layout::offsets32 || messages.layout == Layout::offsets64) {
    if (messages.size < kLeastLongSize) return found;
    const size_t long_size = std::max(kLeastLongSize, messages.size / kMostLongMessages + 1);
    found = gpu::inspect_offsets(messages, long_size, kMostLongMessages, place).long_messages;
  }
  std::ranges::sort(found, std::greater(), &gpu::OffsetReport::Message::size);
  return found;
}

// Keeps as many of the longest as make the whole job finish soonest.
void keep_those_for_cpu(LongMessages& messages, const Scheme& scheme, size_t threads) {
  const BlockSeconds each = block_seconds(scheme);
  const auto blocks = [&](size_t size) { return static_cast<double>(size) / scheme.block_size; };
  double best_seconds = blocks(messages[0].size) * each.gpu_serial;
  size_t best_count = 0;
  size_t fetched = 0;
  for (size_t count = 1; count <= messages.size(); ++count) {
    fetched += messages[count - 1].size;
    const size_t next_size = count < messages.size() ? messages[count].size : 0;
    // The kernel tells the two sets apart by size.
    if (next_size == messages[count - 1].size) continue;
    const double seconds = blocks(next_size) * each.gpu_serial +
                           static_cast<double>(fetched) / kFetchBytesPerSecond +
                           blocks(std::max(messages[0].size, fetched / threads)) * each.cpu_serial;
    if (seconds < best_seconds) {
      best_seconds = seconds;
      best_count = count;
    }
  }
  messages.resize(best_count);
}

}  // namespace

void run_on_device(const HashJob& job, const Options& options) {
  LongMessages for_cpu;
  if (options.backend.kind != Backend::Kind::cuda && job.prefixes.layout != Layout::spans) {
    for_cpu = find_long_messages(job.messages, options.place);
  }
  if (!for_cpu.empty()) keep_those_for_cpu(for_cpu, job.scheme, options.thread_count());
  if (for_cpu.empty()) return gpu::launch(job, options.place);

  gpu::launch(job, options.place, for_cpu.back().size);
  // The handle of the per-thread default stream means another stream on each worker.
  gpu::synchronize(options.place);
  Progress progress(options);
  parallel_for(for_cpu.size(), options.thread_count(), [&](size_t i) {
    const auto read = [&](size_t offset, uint8_t* to, size_t size) {
      copy(to, job.messages.data + for_cpu[i].offset + offset, size, options);
      progress.advance(size);
    };
    hash_in_pieces(job, for_cpu[i].index, for_cpu[i].size, kPieceSize, read, options);
    gpu::synchronize(options.place);
  });
}

}  // namespace manylane::runtime
