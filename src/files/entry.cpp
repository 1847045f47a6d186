#include "files/entry.hpp"

#include <manylane/files.h>

#include "files/names.hpp"

namespace manylane::files {
namespace {

uint64_t nanoseconds(const timespec& time) {
  return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(time.tv_nsec);
}

}  // namespace

std::string Failure::reason() const {
  if (status == MANYLANE_ERROR_FILE_CHANGED) return "shrank or was replaced while it was read";
  if (status != MANYLANE_ERROR_LIMIT) return std::generic_category().message(os_error);
  return os_error == ENAMETOOLONG
             ? "the path is longer than " + std::to_string(MANYLANE_MAX_PATH_SIZE) + " bytes"
             : "folders are nested more than " + std::to_string(MANYLANE_MAX_FOLDER_DEPTH) +
                   " deep";
}

Error Failure::error(std::string_view name) const {
  return {status, printable(name) + ": " + reason(), os_error};
}

Stamp::Stamp(const struct stat& status)
    : size(static_cast<uint64_t>(status.st_size)),
      modified(nanoseconds(status.st_mtim)),
      changed(nanoseconds(status.st_ctim)) {}

EntryType type_of(mode_t mode) {
  if (S_ISREG(mode)) return EntryType::file;
  if (S_ISDIR(mode)) return EntryType::folder;
  return S_ISLNK(mode) ? EntryType::link : EntryType::special;
}

std::vector<Entry*> pointers_to(std::vector<Entry>& entries) {
  std::vector<Entry*> pointers;
  pointers.reserve(entries.size());
  for (Entry& entry : entries) pointers.push_back(&entry);
  return pointers;
}

uint64_t total_size(Entries entries) {
  uint64_t size = 0;
  for (const Entry* entry : entries) size += entry->size;
  return size;
}

}  // namespace manylane::files
