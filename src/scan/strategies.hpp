// The ways to read and hash many files, among which hash_files picks, and the readers they share.
#pragma once

#include "runtime/buffer.hpp"
#include "scan/hash_files.hpp"

namespace manylane::scan {

// Is told, on the calling thread, that so many of the first entries have their results.
using OnReady = FunctionRef<void(size_t count)>;

// For a serial hash: a file in each lane of each thread.
void hash_in_lanes(Entries entries, const Hashing& hashing, OnReady on_ready);

// For a tree hash: small files share the lanes, and large ones are split over the threads.
// It takes files of kPieceSize or more only if can_split.
void hash_trees(Entries entries, const Hashing& hashing, OnReady on_ready);
bool can_split(const hash::Algorithm& algorithm);

// As many threads as have about `share` bytes of work each.
inline size_t useful_threads(Entries entries, const Hashing& hashing, uint64_t share,
                             bool waits_for_disk) {
  constexpr uint64_t kBytesToOpen = 8192;  // are hashed in the time that opening a file takes
  constexpr size_t kReadsInFlight = 16;    // the system does not read ahead of direct I/O
  const uint64_t shares = (total_size(entries) + entries.size() * kBytesToOpen) / share;
  if (shares <= 1) return 1;
  size_t threads = hashing.options.thread_count();
  if (waits_for_disk && hashing.options.threads == 0) threads += kReadsInFlight;
  if (entries.size() > 1) threads = lesser(threads, os::descriptor_budget());
  return lesser<uint64_t>(shares, threads);
}

// A reader whose faults go into the file's entry, so that the work on the other files goes on.
class EntryReader {
 public:
  EntryReader(Entry& entry, const Hashing& hashing);

  [[nodiscard]] Entry& entry() const { return entry_; }
  [[nodiscard]] bool ended() const { return !reader_ || reader_->ended(); }

  // Null if the file could not be opened, or a read has failed.
  [[nodiscard]] os::Reader* reader() { return reader_ ? &*reader_ : nullptr; }

  // As those of os::Reader. The entry gets its size at the end.
  size_t read(uint8_t* buffer, size_t size);
  void end_at(uint64_t size);

 private:
  template <class Step>
  void attempt(Step step);

  Entry& entry_;
  std::optional<os::Reader> reader_;
};

// The entry has its result, and is not touched again.
void finish_entry(Entry& entry, const Hashing& hashing);

// One thread's batch of files that are read whole, closed at once, and hashed together.
class SmallFiles {
 public:
  // A batch is full once it has this much.
  struct Limits {
    size_t bytes;
    size_t files;
  };

  static Limits limits(const runtime::Options& options);

  // The files are expected to hold less than `file_size` bytes. One that holds more is only slower.
  SmallFiles(const Hashing& hashing, size_t file_size);

  // It may hash the batch, so that any file that was added may have its result afterwards.
  void add(Entry& entry);

  // Now all of them have.
  void flush();
  [[nodiscard]] bool is_flushed() const { return entries_.empty(); }

 private:
  const Hashing& hashing_;
  runtime::Options options_;
  Limits limits_;
  size_t file_size_;
  runtime::Buffer buffer_;
  size_t used_ = 0;
  std::vector<Entry*> entries_;
  std::vector<Bytes> contents_;
  std::string digests_;
};

}  // namespace manylane::scan
