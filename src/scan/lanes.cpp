// Each thread holds a file in each of its lanes, and goes round them, reading a slice of each.
// A lane takes the next file as soon as its own ends. Once no file is left to take, a thread with
// several hands half of them to one with none, since a file runs fastest on a core of its own.
#include <algorithm>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <numeric>

#include "hash/hasher.hpp"
#include "runtime/threads.hpp"
#include "scan/strategies.hpp"

namespace manylane::scan {
namespace {

constexpr size_t kSliceSize = size_t{32} << 10;
constexpr size_t kSmallFile = size_t{8} << 10;
constexpr size_t kGpuSliceSize = size_t{128} << 10;
constexpr size_t kGpuSmallFile = size_t{1} << 20;
constexpr size_t kGpuLanes = 512;
constexpr uint64_t kLaneBytesForThread = uint64_t{128} << 10;
constexpr uint64_t kShortRead = uint64_t{256} << 10;
constexpr size_t kRoundsBetweenFlushes = 64;

struct OpenFile {
  OpenFile(size_t index, Entry& entry, const Hashing& hashing, const runtime::Options& options)
      : index(index), source(entry, hashing), hasher(hashing.algorithm, options) {}

  size_t index;
  EntryReader source;
  hash::Hasher hasher;
};

using OpenFiles = std::vector<std::unique_ptr<OpenFile>>;

// What the threads share.
struct LaneQueue {
  Entries entries;
  std::vector<size_t> order;
  std::atomic<size_t> next = 0;
  std::vector<std::atomic<bool>> is_finished = std::vector<std::atomic<bool>>(entries.size());
  std::atomic<size_t> unfinished = entries.size();

  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<size_t> idle_threads = 0;  // those for which nothing has been handed over yet
  std::vector<OpenFiles> handed_over;

  void finish(size_t index) {
    is_finished[index].store(true, std::memory_order_release);
    if (--unfinished != 0) return;
    const std::lock_guard lock(mutex);
    changed.notify_all();
  }
};

struct Shape {
  size_t lanes;
  size_t slice_size;  // whole blocks
  size_t small_file;
};

class LaneWorker {
 public:
  // `poll` is called between two steps.
  LaneWorker(const Hashing& hashing, LaneQueue& queue, Shape shape, FunctionRef<void()> poll)
      : hashing_(hashing),
        queue_(queue),
        shape_(shape),
        poll_(poll),
        options_(hashing.options.for_worker()),
        small_files_(hashing, shape.small_file),
        lanes_(shape.lanes) {}

  void run() {
    do {
      for (size_t round = 1; run_round(); ++round) {
        if (round % kRoundsBetweenFlushes == 0) flush_small_files();
        if (queue_.idle_threads > 0) hand_over_half();
        poll_();
      }
      flush_small_files();
    } while (take_over());
  }

 private:
  struct Lane {
    std::unique_ptr<OpenFile> file;
    Bytes unhashed{};
  };

  // Takes every lane a slice further, in steps that end where a file does. So no lane has unhashed
  // bytes between rounds. False if there is nothing to do.
  bool run_round() {
    for (size_t left = shape_.slice_size; left > 0;) {
      if (!refill(left)) return false;
      const size_t step = step_size(left);
      absorb(step);
      retire_ended();
      left -= step;
    }
    return true;
  }

  bool refill(size_t size) {
    bool any = false;
    for (size_t i = 0; i < lanes_.size(); ++i) {
      Lane& lane = lanes_[i];
      if (!lane.file) lane.file = open_next();
      if (!lane.file) continue;
      any = true;
      if (lane.unhashed.size > 0) continue;
      if (buffer_.size() == 0) buffer_ = {shape_.lanes * shape_.slice_size, options_};
      uint8_t* const slice = buffer_.data() + i * shape_.slice_size;
      lane.unhashed = {slice, lane.file->source.read(slice, size)};
    }
    return any;
  }

  std::unique_ptr<OpenFile> open_next() {
    while (queue_.next < queue_.order.size()) {
      const size_t turn = queue_.next++;
      if (turn >= queue_.order.size()) break;
      const size_t index = queue_.order[turn];
      Entry& entry = *queue_.entries[index];
      if (entry.size >= shape_.small_file) {
        return std::make_unique<OpenFile>(index, entry, hashing_, options_);
      }
      small_files_.add(entry);
      small_indices_.push_back(index);
      if (small_files_.is_flushed()) flush_small_files();
    }
    return nullptr;
  }

  void flush_small_files() {
    small_files_.flush();
    for (const size_t index : small_indices_) queue_.finish(index);
    small_indices_.clear();
    poll_();
  }

  [[nodiscard]] size_t step_size(size_t left) const {
    if (options_.is_wide()) return left;  // a launch costs more than idle lanes do
    for (const Lane& lane : lanes_) {
      if (lane.file) left = lesser(left, lane.unhashed.size);
    }
    const size_t block = hashing_.algorithm.scheme.block_size;
    return divide_up(left, block) * block;
  }

  void absorb(size_t step) {
    hashers_.clear();
    data_.clear();
    for (Lane& lane : lanes_) {
      const size_t size = lesser(step, lane.unhashed.size);
      if (size == 0) continue;
      hashers_.push_back(&lane.file->hasher);
      data_.push_back({lane.unhashed.data, size});
      lane.unhashed = {lane.unhashed.data + size, lane.unhashed.size - size};
    }
    if (!hashers_.empty()) hash::Hasher::update_many(hashers_, data_, options_);
  }

  void retire_ended() {
    OpenFiles ended;
    hashers_.clear();
    for (Lane& lane : lanes_) {
      if (!lane.file || lane.unhashed.size > 0 || !lane.file->source.ended()) continue;
      hashers_.push_back(&lane.file->hasher);
      ended.push_back(std::move(lane.file));
    }
    if (ended.empty()) return;
    const size_t size = hashing_.digest_size;
    std::string digests;
    hash::Hasher::finish_many(hashers_, room_in(digests, ended.size() * size), options_);
    for (size_t i = 0; i < ended.size(); ++i) {
      ended[i]->source.entry().digest.assign(digests, i * size, size);
      finish_entry(ended[i]->source.entry(), hashing_);
      queue_.finish(ended[i]->index);
    }
  }

  void hand_over_half() {
    const auto holds_file = [](const Lane& lane) { return lane.file != nullptr; };
    const auto half = static_cast<size_t>(std::ranges::count_if(lanes_, holds_file)) / 2;
    if (half == 0) return;
    const std::lock_guard lock(queue_.mutex);
    if (queue_.idle_threads == 0) return;
    --queue_.idle_threads;
    OpenFiles& files = queue_.handed_over.emplace_back();
    for (Lane& lane : lanes_) {
      if (lane.file && files.size() < half) files.push_back(std::move(lane.file));
    }
    queue_.changed.notify_all();
  }

  // False once every file is finished.
  bool take_over() {
    constexpr std::chrono::milliseconds kPollInterval(20);
    std::unique_lock lock(queue_.mutex);
    ++queue_.idle_threads;
    const auto has_news = [&] { return !queue_.handed_over.empty() || queue_.unfinished == 0; };
    while (!queue_.changed.wait_for(lock, kPollInterval, has_news)) {
      lock.unlock();
      poll_();
      lock.lock();
    }
    if (queue_.handed_over.empty()) return false;
    OpenFiles& files = queue_.handed_over.back();
    for (size_t i = 0; i < files.size(); ++i) lanes_[i].file = std::move(files[i]);
    queue_.handed_over.pop_back();
    return true;
  }

  const Hashing& hashing_;
  LaneQueue& queue_;
  Shape shape_;
  FunctionRef<void()> poll_;
  runtime::Options options_;
  SmallFiles small_files_;
  std::vector<size_t> small_indices_;
  std::vector<Lane> lanes_;
  runtime::Buffer buffer_;
  std::vector<hash::Hasher*> hashers_;
  std::vector<Bytes> data_;
};

// Files go in their own order, but for those so large that a late start would leave them running
// alone at the end.
std::vector<size_t> starting_order(Entries entries, size_t all_lanes) {
  std::vector<size_t> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  const uint64_t large = total_size(entries) / (4 * all_lanes);
  std::stable_partition(order.begin(), order.end(),
                        [&](size_t index) { return entries[index]->size > large; });
  return order;
}

}  // namespace

void hash_in_lanes(Entries entries, const Hashing& hashing, OnReady on_ready) {
  const runtime::Options& options = hashing.options;
  const Scheme& scheme = hashing.algorithm.scheme;
  const size_t most_open = lesser(entries.size(), os::descriptor_budget());
  const bool on_gpu = options.is_wide();
  // The lanes already read many large files at once, and more would make a spinning disk thrash.
  const bool waits_for_disk =
      hashing.from_disk && total_size(entries) / entries.size() < kShortRead;
  const size_t threads =
      on_gpu ? 1
             : lesser(useful_threads(entries, hashing, kLaneBytesForThread, waits_for_disk),
                      most_open);

  Shape shape =
      on_gpu ? Shape{kGpuLanes, kGpuSliceSize, kGpuSmallFile}
             : Shape{options.backend.cpu->lanes_for(scheme.primitive), kSliceSize, kSmallFile};
  shape.lanes = lesser(shape.lanes, divide_up(most_open, threads));
  shape.slice_size -= shape.slice_size % scheme.block_size;

  LaneQueue queue{entries, starting_order(entries, threads * shape.lanes)};
  size_t ready = 0;
  runtime::run_workers(threads, [&](size_t thread) {
    const auto poll = [&] {
      hashing.progress.advance(0);
      if (thread != 0) return;
      while (ready < entries.size() && queue.is_finished[ready].load(std::memory_order_acquire))
        ++ready;
      on_ready(ready);
    };
    try {
      LaneWorker(hashing, queue, shape, poll).run();
    } catch (...) {
      hashing.progress.abandon(std::current_exception());
      throw;
    }
  });
}

}  // namespace manylane::scan
