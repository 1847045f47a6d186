// What is known about one name in the file system, from a walk, a read or a manifest.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/progress.hpp"
#include "files/descriptor.hpp"
#include "support/function_ref.hpp"

namespace manylane::files {

// Why one file could not be read. It does not stop the work on the others.
struct Failure {
  manylane_status status = MANYLANE_OK;
  int os_error = 0;

  static Failure from_errno(int os_error = errno) { return {MANYLANE_ERROR_IO, os_error}; }

  explicit operator bool() const { return status != MANYLANE_OK; }
  [[nodiscard]] bool lacked_descriptor() const { return os_error == EMFILE || os_error == ENFILE; }
  [[nodiscard]] std::string reason() const;
  [[nodiscard]] Error error(std::string_view name) const;
};

inline constexpr Failure kPathTooLong{MANYLANE_ERROR_LIMIT, ENAMETOOLONG};

// What a write to a file cannot leave as it was.
struct Stamp {
  uint64_t size = 0;
  uint64_t modified = 0;
  uint64_t changed = 0;

  Stamp() = default;
  explicit Stamp(const struct stat& status);
  bool operator==(const Stamp&) const = default;
};

enum class EntryType : uint8_t { file, folder, link, special };

struct Entry {
  std::string path;
  EntryType type = EntryType::file;
  int descriptor = -1;  // if set, it is read in place of the path, which is only a name
  Failure failure;
  Stamp stamp;
  uint64_t size = 0;  // as stated, until the file has been read
  std::string digest;
  std::string pieces;  // their digests, one after another
  std::string target;  // of a link
};

using Entries = std::span<Entry* const>;

// Where relative paths start, and whether a path may have a link in it.
struct Root {
  int folder = AT_FDCWD;
  bool follows_links = true;
};

EntryType type_of(mode_t mode);

std::vector<Entry*> pointers_to(std::vector<Entry>& entries);
uint64_t total_size(Entries entries);

}  // namespace manylane::files
