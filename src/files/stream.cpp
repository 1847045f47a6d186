#include "engine/buffer.hpp"
#include "engine/threads.hpp"
#include "files/source.hpp"
#include "files/strategies.hpp"
#include "modes/hasher.hpp"

namespace manylane::files {
namespace {

constexpr size_t kFirstRead = size_t{64} << 10;
constexpr size_t kStepForThread = size_t{1} << 20;
constexpr size_t kStepForGpu = size_t{16} << 20;
constexpr size_t kMostThreads = 8;  // one reader feeds no more

}  // namespace

void hash_stream(Entry& entry, const Reading& reading) {
  Source source(entry, reading);
  engine::Options options = reading.options.for_worker();
  engine::Buffer full(kFirstRead, options);
  size_t size = source.read(full.data(), kFirstRead);

  const size_t threads = source.ended() ? 1 : reading.options.thread_count();
  if (reading.algorithm.has(MANYLANE_TRAIT_TREE)) options.threads = lesser(threads, kMostThreads);
  const size_t step = options.needs_gpu() ? kStepForGpu : kStepForThread * options.threads;
  modes::Hasher hasher(reading.algorithm, options);

  engine::Buffer empty;
  // The second read is shorter by the first, so that a tree's later updates are whole chunks.
  for (size_t next = step - kFirstRead; !source.ended(); next = step) {
    if (empty.size() < step) empty = engine::Buffer(step, options);
    const Bytes data{full.data(), size};
    std::atomic<bool> taken = false;
    engine::run_workers(lesser<size_t>(threads, 2), [&](size_t worker) {
      if (worker == 0) size = source.read(empty.data(), next);
      if (!taken.exchange(true)) hasher.update(data);
    });
    std::swap(full, empty);
  }
  if (entry.failure) return;
  hasher.update({full.data(), size});
  hasher.finish(room_in(entry.digest, reading.digest_size), reading.digest_size);
}

}  // namespace manylane::files
