// What is known about one name in the file system, from a walk, a read or a manifest.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "os/folder.hpp"
#include "os/reader.hpp"

namespace manylane::scan {

using os::FileType;

// Why one file could not be read. It does not stop the work on the others.
struct Failure {
  enum Cause : uint8_t {
    none,
    system,
    shrank,
    changed,
    being_written,
    too_long,
    too_deep,
    leads_outside,
    loops
  };

  Cause cause = none;
  int os_error = 0;

  static Failure from_errno(int os_error = errno) { return {system, os_error}; }
  static Failure of(const os::ReadError& error);

  explicit operator bool() const { return cause != none; }
  [[nodiscard]] bool lacked_descriptor() const { return os_error == EMFILE || os_error == ENFILE; }
  [[nodiscard]] manylane_status status() const;
  [[nodiscard]] std::string reason() const;
  [[nodiscard]] Error error(std::string_view name) const;
};

inline constexpr Failure kPathTooLong{Failure::too_long, ENAMETOOLONG};

struct Entry {
  std::string path;
  FileType type = FileType::file;
  os::Links links = os::Links::refuse;  // in the path, when it is opened
  bool has_hard_links = false;
  int descriptor = -1;  // if set, it is read in place of the path, which is only a name
  Failure failure;
  os::Stamp stamp;
  uint64_t size = 0;  // as stated, until the file has been read
  std::string digest;
  std::string pieces;  // their digests, one after another
  std::string target;  // of a link
};

using Entries = std::span<Entry* const>;

// For a path that a user gave, which may have links in it, or be /dev/stdin.
Entry named_entry(std::string path);

// The entry with this path in a sorted list, or null.
const Entry* find_entry(std::span<const Entry> entries, std::string_view path);

// Whether a sorted list of entries, or of pointers to them, has any below this folder.
template <class List>
bool has_entry_below(const List& entries, const std::string& folder) {
  const std::string prefix = folder + '/';
  const auto below = std::ranges::lower_bound(entries, prefix, {}, &Entry::path);
  return below != entries.end() && std::invoke(&Entry::path, *below).starts_with(prefix);
}

// Whether a sorted list has this path, or any below it.
inline bool has_path(std::span<const Entry> entries, const std::string& path) {
  return find_entry(entries, path) != nullptr || has_entry_below(entries, path);
}

std::vector<Entry*> pointers_to(std::span<Entry> entries);
std::vector<Entry*> files_among(std::span<Entry> entries);
uint64_t total_size(Entries entries);

}  // namespace manylane::scan
