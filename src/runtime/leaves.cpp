#include "runtime/leaves.hpp"

#include <algorithm>
#include <atomic>

#include "runtime/hash.hpp"
#include "runtime/hash_work.hpp"
#include "runtime/messages.hpp"
#include "runtime/pipeline.hpp"
#include "runtime/placement.hpp"
#include "runtime/split.hpp"
#include "runtime/threads.hpp"

namespace manylane::runtime {
namespace {

// True if the trees' leaves lie end to end, and only the very last may be short.
bool are_one_run(std::span<const Leaves> trees) {
  const uint8_t* next = trees[0].messages.data;
  return std::ranges::all_of(trees, [&](const Leaves& tree) {
    const Messages& leaves = tree.messages;
    return std::exchange(next, leaves.data + leaves.size) == leaves.data &&
           leaves.layout == Layout::strided &&
           (leaves.size == leaves.count * leaves.length || &tree == &trees.back());
  });
}

// Interleaved leaves cannot be listed, and many short ones are not worth listing.
bool can_share_launch(const Messages& leaves) {
  return leaves.layout == Layout::interleaved ||
         (leaves.count >= 2048 && leaves.length < 1024 && leaves.length % 8 == 0);
}

// Fills a device where one tree would not. The longest go first, so that none starts late.
void share_launches(HashJob job, std::vector<Leaves> trees, const Options& options) {
  std::ranges::stable_sort(trees, std::greater(),
                           [](const Leaves& tree) { return tree.messages.size; });
  std::vector<Bytes> buffers;
  for (const Leaves& tree : trees) buffers.push_back({tree.messages.data, tree.messages.size});
  const Placed list(buffers.data(), buffers.size() * sizeof(Bytes), options);
  const auto* const placed = reinterpret_cast<const Bytes*>(list.data());

  // A launch picks its kernel by count, so a crowd of short trees must not pick it for a long one.
  // And each tree of a launch gets as many threads as the longest has leaves.
  std::vector<Range> launches;
  std::vector<Target> targets;
  for (size_t i = 0; i < trees.size(); ++i) {
    const Messages& own = trees[i].messages;
    const auto longest = [&] { return trees[launches.back().begin].messages; };
    if (i == 0 || own.size < longest().size / 8 ||
        own.count < longest().count - longest().count / 8) {
      launches.push_back({i, i, 0});
    }
    launches.back().end = i + 1;
    targets.push_back({trees[i].digests, own.count * job.digest_size});
    const size_t idle = longest().count - own.count;
    if (idle != 0) targets.push_back({nullptr, idle * job.digest_size});
  }
  write_scattered(targets, options, [&](uint8_t* digests) {
    job.digests = digests;
    for (const Range& launch : launches) {
      job.messages = trees[launch.begin].messages;
      job.messages.layout = Layout::interleaved;
      job.messages.period = job.messages.count * job.messages.length;
      gpu::launch_on_each(job, {placed + launch.begin, launch.size()}, options.place);
      job.digests += launch.size() * job.messages.count * job.digest_size;
    }
  });
}

bool leaves_use_gpu(const HashJob& job, const Options& options) {
  if (options.is_wide()) return true;
  const size_t count = job.messages.count;
  if (count == 0 || !uses_gpu(HashWork(job).cost(0, count), options)) return false;
  // With AVX-512, a core hashes KT's leaves as fast as it can copy them to pinned memory.
  const bool as_fast_as_copying =
      job.scheme.rounds == 12 && options.backend.cpu->words_in_register() >= 8;
  return !as_fast_as_copying ||
         gpu::is_pinned(job.messages.data, 1, {devices_for_host_data(options.backend).at(0)});
}

using Compute = FunctionRef<Buffer(size_t, size_t, const Options&)>;

void in_order_on_cores(const Messages& leaves, Progress& progress, const Options& options,
                       Compute compute, FunctionRef<void(Bytes)> consume) {
  constexpr size_t kGrain = 16;                 // whole turns of the widest lanes
  constexpr size_t kSizeForThread = 128 << 10;  // repays waking it
  constexpr size_t kLargestSlice = 1 << 20;     // the threads end within this of each other
  constexpr size_t kMostLeaves = 1 << 11;       // bounds the results of tiny leaves
  constexpr size_t kWindowForThread = 32;       // lets the others go on while one is held up
  const size_t useful = leaves.size / kSizeForThread;
  const size_t threads = useful < 2 ? 1 : std::min(options.thread_count(), useful);
  const size_t size =
      std::min(threads == 1 ? kLargestSlice : leaves.size / (4 * threads), kLargestSlice);
  const size_t step = std::clamp(size / leaves.length / kGrain * kGrain, kGrain, kMostLeaves);

  struct Item {
    size_t begin;
    size_t end;
    Buffer results;
  };
  size_t next = 0;
  const size_t window = std::min(threads * kWindowForThread, leaves.count / step + 1);
  Pipeline{.threads = threads, .window = window, .progress = progress, .produces_at_once = true}
      .run<Item>(
          [&](Item& item) {
            item.begin = next;
            item.end = next = std::min(next + step, leaves.count);
            return next < leaves.count;
          },
          [&](Item& item, size_t /*thread*/) {
            item.results = compute(item.begin, item.end, options.for_worker());
            progress.advance(total_size(leaves.slice(item.begin, item.end)));
          },
          [&](Item& item) {
            consume({item.results.data(), item.results.size()});
          });
}

// A launch on device memory returns at once, so this thread can consume the results before it. A
// job on host memory does not, so another thread does, and then joins the job: a pipeline would
// keep it waiting.
void in_order_on_gpu(const Messages& leaves, Progress& progress, const Options& options,
                     Compute compute, FunctionRef<void(Bytes)> consume) {
  // A GPU needs as long for one leaf as for 2^14, and the CPU longer for their results.
  const size_t step = options.on_device() ? 1 << 14 : 1 << 16;
  const size_t threads = options.on_device() ? 1 : std::min(options.thread_count(), size_t{2});
  Buffer before;
  for (size_t begin = 0; begin == 0 || begin < leaves.count; begin += step) {
    const size_t end = std::min(begin + step, leaves.count);
    Buffer results;
    std::atomic_flag is_taken;
    run_workers(begin == 0 ? 1 : threads, [&](size_t worker) {
      if (worker == 0) {
        progress.run_part(total_size(leaves.slice(begin, end)), options,
                          [&](const Options& part) { results = compute(begin, end, part); });
      }
      if (!is_taken.test_and_set()) consume({before.data(), before.size()});
    });
    if (options.on_device()) {
      if (before.size() != results.size()) before = Buffer(results.size(), options.for_worker());
      copy(before.data(), results.data(), results.size(), options);
    } else {
      before = std::move(results);
    }
  }
  consume({before.data(), before.size()});
}

}  // namespace

void run_on_leaves(HashJob job, std::span<const Leaves> trees, const Options& options) {
  if (trees.empty()) return;
  const size_t enough = options.is_wide() ? 1 << 15 : 64;  // to fill the processor
  const bool one_run = are_one_run(trees);
  std::vector<Leaves> launched;
  std::vector<Bytes> listed;
  std::vector<Target> targets;
  targets.reserve(trees.size());
  size_t run_size = 0;
  for (const auto& [leaves, digests] : trees) {
    if (one_run) {
      run_size += leaves.size;
    } else if (options.on_device() && trees.size() > 1 && can_share_launch(leaves)) {
      launched.push_back({leaves, digests});
      continue;
    } else if (leaves.layout == Layout::interleaved || leaves.count >= enough) {
      job.messages = leaves;
      job.digests = digests;
      run(job, options);
      continue;
    }
    for (size_t i = 0; !one_run && i < leaves.count; ++i) listed.push_back(leaves[i]);
    targets.push_back({digests, leaves.count * job.digest_size});
  }
  share_launches(job, std::move(launched), options);
  write_scattered(targets, options, [&](uint8_t* digests) {
    job.digests = digests;
    job.messages = Messages::chunks(trees[0].messages.data, run_size, trees[0].messages.length);
    one_run ? run(job, options) : run_listed(job, listed, options);
  });
}

void run_leaves_in_order(const HashJob& job, Progress& progress, const Options& options,
                         Compute compute, FunctionRef<void(Bytes)> consume) {
  const auto run_in_order = leaves_use_gpu(job, options) ? in_order_on_gpu : in_order_on_cores;
  run_in_order(job.messages, progress, options, compute, consume);
}

}  // namespace manylane::runtime
