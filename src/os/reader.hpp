// The one reader of files and pipes. It can be cancelled, and notices a file that changes.
#pragma once

#include <atomic>
#include <memory>
#include <new>
#include <span>

#include "os/mapping.hpp"

namespace manylane::os {

// A fault of the file, as opposed to one that a tick threw.
struct ReadError : Error {
  explicit ReadError(const Error& error, bool has_shrunk = false)
      : Error(error), has_shrunk(has_shrunk) {}

  bool has_shrunk;
};

inline constexpr const char* kShrankWhileRead = "shrank while it was read";
inline constexpr const char* kChangedWhileRead = "changed while it was read";
inline constexpr const char* kBeingWritten = "a program still has it open for writing";

// Direct I/O wants the address, the size and the offset to be multiples of this.
inline constexpr size_t kPageSize = 4096;

struct FreePages {
  void operator()(uint8_t* pages) const { ::operator delete (pages, std::align_val_t{kPageSize}); }
};
using Pages = std::unique_ptr<uint8_t, FreePages>;

inline Pages allocate_pages(size_t size) {
  return Pages(static_cast<uint8_t*>(::operator new (size, std::align_val_t{kPageSize})));
}

// The descriptor to read in place of `path`, or -1. /dev/stdin goes on from where it stands, like
// "-". A regular file behind /dev/fd/3 is opened anew, and so read from its start, as by cat.
int input_named(const char* path);

// That descriptor, or else the file. Throws if it cannot be opened.
File open_input(const char* path);

class Reader {
 public:
  struct Settings {
    Tick tick;
    bool from_disk = false;        // and not from the page cache
    bool checks_stamp = true;      // false if the caller compares it later
    bool expects_writers = false;  // as a log does
  };

  // Reads from where the file stands. `name` is for messages, and must outlive the reader.
  Reader(File file, std::string_view name, Settings settings);

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] const Status& status() const { return status_; }
  [[nodiscard]] bool has_writer() const { return file_.has_writer().value_or(false); }
  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] uint64_t position() const { return position_; }

  // What a regular file claims to hold, from where the reading started. Otherwise 0.
  [[nodiscard]] uint64_t stated_size() const { return stated_size_; }

  // Fills the buffer, unless the input ends. A file that has changed throws in place of ending.
  size_t read(void* buffer, size_t size);

  // For a regular file, on any thread. It reads fewer bytes only at the end. From the disk, it
  // takes whole pages.
  size_t read_at(uint8_t* pages, size_t size, uint64_t offset);

  // Null where read_at is faster.
  [[nodiscard]] Mapping map(uint64_t offset, size_t size);

  // `read` uses pages of a mapping, and gets zeros if this then throws.
  void read_mapped(const uint8_t* pages, size_t size, FunctionRef<void()> read) const;

  // Passes over bytes that read_at is to fetch. False, and nothing happens, unless more follow.
  bool skip(size_t size);

  // Ends the reading after `size` bytes that came through read_at, with the same check.
  void end_at(uint64_t size);

  // Lets the file be replaced.
  void close() {
    file_ = {};
    reopened_ = {};
  }

 private:
  static constexpr uint64_t kOneRead = 64 << 10;
  static constexpr uint64_t kLargeFile = 1 << 20;

  size_t read_ahead(uint8_t* buffer, size_t size);
  size_t read_pages(uint8_t* pages, size_t size, uint64_t offset);
  void wait_out_clock_tick() const;
  void end();
  void tick(uint64_t bytes) const;

  // Each system has its own. A read may give fewer bytes than there are, but 0 only at the end.
  void prepare();
  size_t read_next(uint8_t* buffer, size_t size);
  size_t read_from(uint8_t* pages, size_t size, uint64_t offset);
  [[nodiscard]] bool may_hide_writes() const;

  // Linux's alone.
  template <class Call>
  size_t retry(Call call);
  void bypass_cache();
  void flush_and_evict();

  File file_;
  File reopened_;  // on Windows, where the way of reading is settled when a file is opened
  std::string_view name_;
  Settings settings_;
  Status status_{};
  uint64_t start_ = 0;
  uint64_t stated_size_ = 0;
  uint64_t position_ = 0;
  bool ended_ = false;
  bool may_map_ = true;
  std::atomic<bool> evicts_ = false;
  Pages ahead_;  // from the disk, where reads must be whole pages
  std::span<const uint8_t> unread_;
};

}  // namespace manylane::os
