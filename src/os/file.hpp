// Open files, and what the system knows about a file.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "support/error.hpp"

namespace manylane::os {

inline constexpr int kStandardInput = 0;

enum class FileType : uint8_t { file, folder, link, special };

// What a write to a file cannot leave as it was. Times are in nanoseconds since 1970.
struct Stamp {
  uint64_t size = 0;
  uint64_t modified = 0;
  uint64_t changed = 0;

  bool operator==(const Stamp&) const = default;
};

// The coarse clock that stamps files.
uint64_t file_clock();

// Whether the file was written or renamed in the last ten minutes.
bool is_recent(const Stamp& stamp);

struct FileId {
  uint64_t device = 0;
  uint64_t inode = 0;

  auto operator<=>(const FileId&) const = default;
};

struct Status {
  FileType type;
  FileId id;
  Stamp stamp;
  bool has_hard_links;
  bool has_blocks;  // false under /proc and /sys, where a file's size means little
  bool is_pipe;
  bool is_disk;
};

// Is told of the bytes that have moved, and of 0 now and then while a pipe is silent. It may throw.
using Tick = std::function<void(uint64_t bytes)>;

// How often a wait gives its tick a turn.
inline constexpr int kTickMilliseconds = 50;

// On Windows, the descriptor is the C runtime's.
class File {
 public:
  File() = default;
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(is_borrowed_, other.is_borrowed_);
    return *this;
  }
  ~File();

  // It stays open afterwards.
  static File borrow(int descriptor);

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] bool is_borrowed() const { return is_borrowed_; }
  int release() { return std::exchange(descriptor_, -1); }

  // These two leave the reason for a failure in errno. A network file system may report a failed
  // write only when the file is closed.
  [[nodiscard]] std::optional<Status> status() const;
  bool close();

  // Of a regular file.
  [[nodiscard]] uint64_t position() const;
  bool seek(uint64_t position) const;  // NOLINT(modernize-use-nodiscard)

  // Whether any program has it open for writing, or mapped so. Linux tells only its owner.
  [[nodiscard]] std::optional<bool> has_writer() const;

 private:
  int descriptor_ = -1;
  bool is_borrowed_ = false;
};

std::string describe_error(int os_error);

// "name: reason", with the name made printable.
Error file_error(std::string_view name, int os_error = errno);
Error file_error(manylane_status status, std::string_view name, std::string_view reason,
                 int os_error = 0);

// The descriptor that /dev/stdout, /dev/fd/N and their like name, or -1.
int descriptor_named(std::string_view path);

// How many files a call may hold open, leaving the rest of the program its share.
size_t descriptor_budget();

// Grows the table of descriptors ahead of need. Once a process has threads, Linux makes each
// doubling of it wait for an RCU grace period.
void reserve_descriptors(size_t count);

}  // namespace manylane::os
