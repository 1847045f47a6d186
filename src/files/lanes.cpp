// Each thread holds a file in each of its lanes, and goes round them, reading a slice of each.
// A lane takes the next file as soon as its own ends. Once no file is left to take, a thread with
// several hands half of them to one with none, since a file runs fastest on a core of its own.
#include <algorithm>
#include <memory>
#include <numeric>

#include "files/small_files.hpp"
#include "files/source.hpp"
#include "files/strategies.hpp"
#include "modes/hasher.hpp"

namespace manylane::files {
namespace {

constexpr size_t kSliceSize = size_t{32} << 10;
constexpr size_t kSmallFile = size_t{8} << 10;
constexpr size_t kGpuSliceSize = size_t{128} << 10;
constexpr size_t kGpuSmallFile = size_t{1} << 20;
constexpr size_t kGpuLanes = 512;
constexpr uint64_t kLaneBytesForThread = uint64_t{128} << 10;
constexpr size_t kRoundsBetweenFlushes = 64;

struct OpenFile {
  OpenFile(Wave& wave, size_t index, const engine::Options& options)
      : index(index),
        source(*wave.entries()[index], wave.reading()),
        hasher(wave.reading().algorithm, options) {}

  size_t index;
  Source source;
  modes::Hasher hasher;
};

using OpenFiles = std::vector<std::unique_ptr<OpenFile>>;

struct LaneQueue {
  std::vector<size_t> order;
  std::atomic<size_t> next = 0;
  std::atomic<size_t> idle_threads = 0;  // those for which nothing has been handed over yet
  std::vector<OpenFiles> handed_over;    // under the wave's lock
};

struct Shape {
  size_t lanes;
  size_t slice_size;  // whole blocks
  size_t small_file;
};

class LaneWorker {
 public:
  LaneWorker(Wave& wave, LaneQueue& queue, Shape shape)
      : wave_(wave),
        queue_(queue),
        shape_(shape),
        options_(wave.reading().options.for_worker()),
        small_files_(wave, shape.small_file),
        lanes_(shape.lanes) {}

  void run() {
    do {
      for (size_t round = 1; run_round(); ++round) {
        if (round % kRoundsBetweenFlushes == 0) small_files_.flush();
        if (queue_.idle_threads > 0) hand_over_half();
        wave_.poll();
      }
      small_files_.flush();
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
      if (wave_.entries()[index]->size >= shape_.small_file) {
        return std::make_unique<OpenFile>(wave_, index, options_);
      }
      small_files_.add(index);
    }
    return nullptr;
  }

  [[nodiscard]] size_t step_size(size_t left) const {
    if (options_.needs_gpu()) return left;  // a launch costs more than idle lanes do
    for (const Lane& lane : lanes_) {
      if (lane.file) left = lesser(left, lane.unhashed.size);
    }
    const size_t block = wave_.reading().algorithm.scheme.block_size;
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
    if (!hashers_.empty()) modes::Hasher::update_many(hashers_, data_, options_);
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
    const size_t size = wave_.reading().digest_size;
    std::string digests;
    modes::Hasher::finish_many(hashers_, room_in(digests, ended.size() * size), options_);
    for (size_t i = 0; i < ended.size(); ++i) {
      ended[i]->source.entry().digest.assign(digests, i * size, size);
      wave_.finish(ended[i]->index);
    }
  }

  void hand_over_half() {
    const auto holds_file = [](const Lane& lane) { return lane.file != nullptr; };
    const auto half = static_cast<size_t>(std::ranges::count_if(lanes_, holds_file)) / 2;
    if (half == 0) return;
    const Wave::Lock lock = wave_.lock();
    if (queue_.idle_threads == 0) return;
    --queue_.idle_threads;
    OpenFiles& files = queue_.handed_over.emplace_back();
    for (Lane& lane : lanes_) {
      if (lane.file && files.size() < half) files.push_back(std::move(lane.file));
    }
    wave_.notify();
  }

  // False once the wave is finished.
  bool take_over() {
    Wave::Lock lock = wave_.lock();
    ++queue_.idle_threads;
    wave_.wait(lock, [&] { return !queue_.handed_over.empty() || wave_.is_finished(); });
    if (queue_.handed_over.empty()) return false;
    OpenFiles& files = queue_.handed_over.back();
    for (size_t i = 0; i < files.size(); ++i) lanes_[i].file = std::move(files[i]);
    queue_.handed_over.pop_back();
    return true;
  }

  Wave& wave_;
  LaneQueue& queue_;
  Shape shape_;
  engine::Options options_;
  SmallFiles small_files_;
  std::vector<Lane> lanes_;
  engine::Buffer buffer_;
  std::vector<modes::Hasher*> hashers_;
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

void hash_in_lanes(Wave& wave) {
  const engine::Options& options = wave.reading().options;
  const Scheme& scheme = wave.reading().algorithm.scheme;
  const size_t most_open = lesser(wave.entries().size(), descriptor_budget());
  const bool on_gpu = options.needs_gpu();
  const size_t threads =
      on_gpu || most_open == 1 ? 1 : lesser(wave.useful_threads(kLaneBytesForThread), most_open);

  Shape shape =
      on_gpu ? Shape{kGpuLanes, kGpuSliceSize, kGpuSmallFile}
             : Shape{options.backend.cpu->lanes_for(scheme.primitive), kSliceSize, kSmallFile};
  shape.lanes = lesser(shape.lanes, divide_up(most_open, threads));
  shape.slice_size -= shape.slice_size % scheme.block_size;

  LaneQueue queue{starting_order(wave.entries(), threads * shape.lanes)};
  wave.run(threads, [&] { LaneWorker(wave, queue, shape).run(); });
}

}  // namespace manylane::files
