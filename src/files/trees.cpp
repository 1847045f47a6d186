// Threads draw work from one queue, in the order of paths and offsets: a group of small
// files, or the next stretch of a large one. Whoever finishes the stretch that a file's final node
// is waiting for feeds it, while the others read on.
#include <map>
#include <memory>

#include "files/pieces.hpp"
#include "files/small_files.hpp"
#include "files/source.hpp"
#include "files/strategies.hpp"
#include "modes/parts.hpp"

namespace manylane::files {
namespace {

constexpr size_t kReadSize = size_t{256} << 10;  // stays in the second-level cache
constexpr size_t kGpuStretchSize = size_t{16} << 20;
constexpr size_t kGpuThreads = 4;
constexpr uint64_t kTreeBytesForThread = uint64_t{512} << 10;
constexpr size_t kWaitingSummaryBytes = size_t{8} << 20;

struct Stretch {
  std::string summary;
  std::string pieces;
};

// All but `source` and `node` is under the wave's lock.
struct LargeFile {
  LargeFile(Wave& wave, size_t index, size_t stretch_size)
      : index(index),
        source(*wave.entries()[index], wave.reading()),
        node(wave.reading().algorithm, wave.reading().options.for_worker()),
        stretches(source.stated_size() / stretch_size) {}

  size_t index;
  Source source;
  modes::FinalNode node;
  uint64_t stretches;  // the whole ones; it drops to the first that cannot be read
  uint64_t claimed = 0;
  uint64_t absorbed = 0;
  size_t readers = 0;
  bool is_absorbing = false;
  std::map<uint64_t, Stretch> waiting;
};

struct TreeQueue {
  size_t next = 0;
  std::shared_ptr<LargeFile> file;
};

class TreeWorker {
 public:
  TreeWorker(Wave& wave, TreeQueue& queue)
      : wave_(wave),
        queue_(queue),
        algorithm_(wave.reading().algorithm),
        options_(wave.reading().options.for_worker()),
        stretch_size_(options_.needs_gpu() ? kGpuStretchSize : kPieceSize),
        read_size_(options_.needs_gpu() ? kGpuStretchSize : kReadSize),
        small_files_(wave, kPieceSize) {}

  void run() {
    while (step()) wave_.poll();
  }

 private:
  bool step() {
    Wave::Lock lock = wave_.lock();
    if (!may_claim()) wave_.wait(lock, [&] { return may_claim(); });
    if (!has_unclaimed_stretch()) {
      queue_.file = nullptr;
      if (queue_.next == wave_.entries().size()) return false;
      if (wave_.entries()[queue_.next]->size < kPieceSize) {
        hash_small_files(lock);
        return true;
      }
      queue_.file = std::make_shared<LargeFile>(wave_, queue_.next++, stretch_size_);
    }
    const std::shared_ptr<LargeFile> file = queue_.file;
    if (has_unclaimed_stretch()) hash_next_stretch(*file, lock);
    if (file->absorbed == file->stretches && file->readers == 0) {
      lock.unlock();
      finish(*file);
    }
    return true;
  }

  [[nodiscard]] bool has_unclaimed_stretch() const {
    return queue_.file && queue_.file->claimed < queue_.file->stretches;
  }

  // A stalled thread must not let the others pile up summaries without end.
  [[nodiscard]] bool may_claim() const {
    if (!has_unclaimed_stretch()) return true;
    const modes::Chunking& chunking = algorithm_.chunking;
    const size_t summary_size = stretch_size_ / chunking.chunk_size * chunking.value_size;
    return queue_.file->waiting.size() * summary_size < kWaitingSummaryBytes;
  }

  void hash_small_files(Wave::Lock& lock) {
    const SmallFiles::Limits limits = SmallFiles::limits(options_);
    const Entries entries = wave_.entries();
    const size_t first = queue_.next;
    size_t end = first;
    for (uint64_t size = 0; end < entries.size() && entries[end]->size < kPieceSize &&
                            size < limits.bytes && end - first < limits.files;) {
      size += entries[end++]->size;
    }
    queue_.next = end;
    lock.unlock();
    for (size_t index = first; index < end; ++index) small_files_.add(index);
    small_files_.flush();
  }

  void hash_next_stretch(LargeFile& file, Wave::Lock& lock) {
    const uint64_t number = file.claimed++;
    ++file.readers;
    lock.unlock();
    Stretch stretch;
    const auto read = [&](uint64_t offset) {
      return file.source.try_read_at(buffer(), read_size_, offset) ? read_size_ : 0;
    };
    const bool whole = summarize(number * stretch_size_, read, stretch) == stretch_size_;
    lock.lock();
    if (whole) {
      file.waiting.emplace(number, std::move(stretch));
    } else {
      file.stretches = lesser(file.stretches, number);
    }
    if (!file.is_absorbing) absorb_waiting(file, lock);
    --file.readers;
    wave_.notify();
  }

  static void absorb_waiting(LargeFile& file, Wave::Lock& lock) {
    file.is_absorbing = true;
    while (const auto next = file.waiting.extract(file.absorbed)) {
      lock.unlock();
      absorb(file, next.mapped());
      lock.lock();
      ++file.absorbed;
    }
    file.is_absorbing = false;
  }

  static void absorb(LargeFile& file, const Stretch& stretch) {
    file.node.absorb(bytes_of(stretch.summary));
    file.source.entry().pieces += stretch.pieces;
  }

  // Reads on to the file's real end, wherever that now is.
  void finish(LargeFile& file) {
    uint64_t offset = file.absorbed * stretch_size_;
    file.source.skip_to(offset);
    const auto read = [&](uint64_t /*offset*/) { return file.source.read(buffer(), read_size_); };
    for (size_t size = stretch_size_; size == stretch_size_; offset += size) {
      Stretch stretch;
      size = summarize(offset, read, stretch);
      absorb(file, stretch);
      wave_.poll();
    }
    Entry& entry = file.source.entry();
    const size_t digest_size = wave_.reading().digest_size;
    file.node.finish(room_in(entry.digest, digest_size), digest_size);
    if (piece_count(entry.size) == 0) entry.pieces.clear();
    wave_.finish(file.index);
  }

  // Returns the size of the stretch. `read` fills the buffer, and a short read ends the message.
  size_t summarize(uint64_t offset, FunctionRef<size_t(uint64_t offset)> read, Stretch& stretch) {
    size_t size = 0;
    for (bool last = false; size < stretch_size_ && !last;) {
      const size_t count = read(offset + size);
      last = count < read_size_;
      modes::Part part{{buffer(), count}, offset + size, last};
      const size_t used = stretch.summary.size();
      part.summary = room_in(stretch.summary, used + modes::summary_size(algorithm_, part)) + used;
      modes::summarize(algorithm_, {&part, 1}, options_);
      size += count;
    }
    if (wave_.reading().wants_pieces) {
      stretch.pieces = digest_pieces(algorithm_, stretch.summary, offset, size, options_);
    }
    return size;
  }

  uint8_t* buffer() {
    if (buffer_.size() == 0) buffer_ = {read_size_, options_};
    return buffer_.data();
  }

  Wave& wave_;
  TreeQueue& queue_;
  const modes::Algorithm& algorithm_;
  engine::Options options_;
  size_t stretch_size_;
  size_t read_size_;
  SmallFiles small_files_;
  engine::Buffer buffer_;
};

}  // namespace

// A read must hold enough chunks to fill the lanes, and be much larger than its summary.
bool can_split(const modes::Algorithm& algorithm) {
  const size_t chunk = algorithm.chunking.chunk_size;
  return chunk >= 1024 && chunk <= kReadSize / 8 && kReadSize % chunk == 0;
}

void hash_trees(Wave& wave) {
  size_t threads = wave.useful_threads(kTreeBytesForThread);
  if (wave.entries().size() > 1) threads = lesser(threads, descriptor_budget());
  if (wave.reading().options.needs_gpu()) threads = lesser(threads, kGpuThreads);
  TreeQueue queue;
  wave.run(threads, [&] { TreeWorker(wave, queue).run(); });
}

}  // namespace manylane::files
