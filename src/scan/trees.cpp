// Threads draw work in the order of paths and offsets: a group of small files, or the next stretch
// of a large one. The calling thread feeds each stretch's summary to its file's final node.
#include <memory>

#include "hash/tree/parts.hpp"
#include "runtime/pipeline.hpp"
#include "scan/pieces.hpp"
#include "scan/strategies.hpp"

namespace manylane::scan {
namespace {

constexpr size_t kCachedReadSize = size_t{256} << 10;  // stays in the second-level cache
constexpr size_t kGpuStretchSize = size_t{16} << 20;
constexpr size_t kGpuThreads = 4;
constexpr uint64_t kTreeBytesForThread = uint64_t{512} << 10;
constexpr size_t kWindowForThread = 32;  // lets the others go on while one thread is held up

constexpr size_t kMappingSize = size_t{8} << 20;  // each thread may keep one in memory
constexpr size_t kLeastMappingSize = size_t{2} << 20;

struct LargeFile {
  LargeFile(Entry& entry, const Hashing& hashing)
      : file(entry, hashing),
        size(file.reader() != nullptr ? file.reader()->stated_size() : 0),
        node(hashing.algorithm, hashing.options.for_worker()) {}

  EntryReader file;
  uint64_t size;
  hash::FinalNode node;
  Failure failure;  // the first
  std::atomic<bool> is_given_up = false;
};

struct TreeWork {
  size_t entries_ready = 0;  // once this is done
  Entries small_files;

  std::shared_ptr<LargeFile> large;
  uint64_t offset = 0;
  bool is_last = false;
  os::Mapping mapping;
  size_t bytes_read = 0;
  Failure failure;
  std::string summary;
  std::string pieces;
};

class TreeHasher {
 public:
  TreeHasher(Entries entries, const Hashing& hashing)
      : entries_(entries),
        hashing_(hashing),
        options_(hashing.options.for_worker()),
        stretch_size_(options_.is_wide() ? kGpuStretchSize : kPieceSize),
        read_size_(options_.is_wide() || hashing.from_disk ? stretch_size_ : kCachedReadSize),
        may_map_(options_.has(MANYLANE_MAP_FILES) && !options_.is_wide() && !hashing.from_disk &&
                 os::can_map_files()) {}

  void run(OnReady on_ready) {
    size_t threads = useful_threads(entries_, hashing_, kTreeBytesForThread, hashing_.from_disk);
    if (options_.is_wide()) threads = lesser(threads, kGpuThreads);
    const size_t window =
        threads == 1 ? 1 : lesser(threads * kWindowForThread, os::descriptor_budget());
    for (size_t thread = 0; thread < threads; ++thread)
      workers_.push_back({{hashing_, kPieceSize}});
    runtime::Pipeline{.threads = threads,
                      .window = window,
                      .progress = hashing_.progress,
                      .consumes_on_caller = true}
        .run<TreeWork>([&](TreeWork& work) { return claim(work); },
                       [&](TreeWork& work, size_t thread) { hash(work, workers_[thread]); },
                       [&](TreeWork& work) {
                         if (work.large) absorb(work);
                         on_ready(work.entries_ready);
                       });
  }

 private:
  struct Worker {
    SmallFiles small_files;
    os::Pages buffer;
  };

  bool claim(TreeWork& work) {
    if (!large_ && entries_[next_]->size >= kPieceSize) {
      large_ = std::make_shared<LargeFile>(*entries_[next_], hashing_);
      offset_ = hashing_.range
                    ? lesser(hashing_.range->begin, large_->size / kPieceSize * kPieceSize)
                    : 0;
    }
    work.large = large_;
    work.small_files = large_ ? Entries() : claim_small_files();
    if (large_) {
      // The last stretch is short, and may be empty.
      work.offset = std::exchange(offset_, offset_ + stretch_size_);
      work.is_last = offset_ > large_->size || large_->is_given_up ||
                     (hashing_.range && offset_ >= hashing_.range->end);
      if (may_map_ && work.offset % kMappingSize == 0) mapping_ = map_from(work.offset);
      work.mapping = work.is_last ? nullptr : mapping_;
      if (work.is_last || offset_ % kMappingSize == 0) mapping_ = nullptr;
      if (work.is_last) {
        large_ = nullptr;
        ++next_;
      }
    }
    work.entries_ready = next_;
    return next_ < entries_.size();
  }

  os::Mapping map_from(uint64_t offset) {
    const size_t size = lesser<uint64_t>(kMappingSize, large_->size - offset);
    return size < kLeastMappingSize ? nullptr : large_->file.reader()->map(offset, size);
  }

  Entries claim_small_files() {
    const SmallFiles::Limits limits = SmallFiles::limits(options_);
    const size_t first = next_;
    for (uint64_t size = 0; next_ < entries_.size() && entries_[next_]->size < kPieceSize &&
                            size < limits.bytes && next_ - first < limits.files;) {
      size += entries_[next_++]->size;
    }
    return entries_.subspan(first, next_ - first);
  }

  void hash(TreeWork& work, Worker& worker) const {
    for (Entry* entry : work.small_files) worker.small_files.add(*entry);
    worker.small_files.flush();
    if (!work.large) return;

    work.failure = {};
    work.bytes_read = 0;
    work.summary.clear();
    work.pieces.clear();
    const os::Mapping mapping = std::move(work.mapping);
    os::Reader* const reader = work.large->file.reader();
    if (reader == nullptr || work.large->is_given_up) return;
    const size_t size = lesser<uint64_t>(stretch_size_, work.large->size - work.offset);
    try {
      read_and_summarize(work, *reader, mapping, worker);
      if (work.bytes_read != size) {
        work.failure = {work.bytes_read < size ? Failure::shrank : Failure::changed};
      } else if (hashing_.wants_pieces) {
        work.pieces = digest_pieces(hashing_.algorithm, work.summary, work.offset, size, options_);
      }
    } catch (const os::ReadError& error) {
      work.failure = Failure::of(error);
      work.pieces.assign(divide_up(size, kPieceSize) * kPieceDigestSize, kUnreadablePiece[0]);
    }
  }

  void read_and_summarize(TreeWork& work, os::Reader& reader, const os::Mapping& mapping,
                          Worker& worker) const {
    if (mapping) {
      const Bytes data{mapping.get() + work.offset % kMappingSize, stretch_size_};
      return reader.read_mapped(data.data, data.size, [&] { summarize(work, data, false); });
    }
    if (!worker.buffer) worker.buffer = os::allocate_pages(read_size_);
    // A short read ends the message.
    for (bool is_short = false; work.bytes_read < stretch_size_ && !is_short;) {
      const size_t count =
          reader.read_at(worker.buffer.get(), read_size_, work.offset + work.bytes_read);
      is_short = count < read_size_;
      summarize(work, {worker.buffer.get(), count}, is_short);
    }
  }

  void summarize(TreeWork& work, Bytes data, bool is_last) const {
    hash::Part part{data, work.offset + work.bytes_read, is_last};
    const size_t used = work.summary.size();
    part.summary =
        room_in(work.summary, used + hash::summary_size(hashing_.algorithm, part)) + used;
    hash::summarize(hashing_.algorithm, {&part, 1}, options_);
    work.bytes_read += data.size;
  }

  void absorb(TreeWork& work) const {
    const std::shared_ptr<LargeFile> large = std::move(work.large);
    Entry& entry = large->file.entry();
    if (!large->failure) large->failure = work.failure;
    if (work.failure && !(work.failure.cause == Failure::system && hashing_.reads_past_errors)) {
      large->is_given_up = true;
    }
    if (!large->failure && !hashing_.range) large->node.absorb(hash::bytes_of(work.summary));
    if (hashing_.wants_pieces && !large->is_given_up) entry.pieces += work.pieces;
    if (!work.is_last) return;

    if (large->failure) {
      entry.failure = large->failure;
    } else {
      large->file.end_at(large->size);
    }
    if (!entry.failure && !hashing_.range) {
      large->node.finish(room_in(entry.digest, hashing_.digest_size), hashing_.digest_size);
    }
    if (piece_count(entry.size) == 0) entry.pieces.clear();
    finish_entry(entry, hashing_);
  }

  Entries entries_;
  const Hashing& hashing_;
  runtime::Options options_;
  size_t stretch_size_;
  size_t read_size_;
  bool may_map_;
  std::vector<Worker> workers_;

  // What is to be claimed next.
  size_t next_ = 0;
  std::shared_ptr<LargeFile> large_;
  uint64_t offset_ = 0;
  os::Mapping mapping_;
};

}  // namespace

// A read must hold enough chunks to fill the lanes, and be much larger than its summary.
bool can_split(const hash::Algorithm& algorithm) {
  const size_t chunk = algorithm.chunking.chunk_size;
  return chunk >= 1024 && chunk <= kCachedReadSize / 8 && kCachedReadSize % chunk == 0;
}

void hash_trees(Entries entries, const Hashing& hashing, OnReady on_ready) {
  TreeHasher(entries, hashing).run(on_ready);
}

}  // namespace manylane::scan
