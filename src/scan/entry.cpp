#include "scan/entry.hpp"

#include <manylane/files.h>

namespace manylane::scan {

Failure Failure::of(const os::ReadError& error) {
  if (error.status() == MANYLANE_ERROR_IO) return from_errno(error.os_error());
  if (error.os_error() == EBUSY) return {being_written};
  return {error.has_shrunk ? shrank : changed};
}

manylane_status Failure::status() const {
  switch (cause) {
    case none: return MANYLANE_OK;
    case shrank:
    case being_written:
    case changed: return MANYLANE_ERROR_FILE_CHANGED;
    case too_long:
    case too_deep: return MANYLANE_ERROR_LIMIT;
    case leads_outside:
    case loops: return MANYLANE_ERROR_ARGUMENT;
    default: return MANYLANE_ERROR_IO;
  }
}

std::string Failure::reason() const {
  switch (cause) {
    case shrank: return os::kShrankWhileRead;
    case changed: return os::kChangedWhileRead;
    case being_written: return os::kBeingWritten;
    case too_long:
      return "the path is longer than " + std::to_string(MANYLANE_MAX_PATH_SIZE) + " bytes";
    case too_deep:
      return "folders are nested more than " + std::to_string(MANYLANE_MAX_FOLDER_DEPTH) + " deep";
    case leads_outside:
      return "this symbolic link leads outside the folder: choose --links follow to cover what it "
             "leads to, or --links keep to cover only the link";
    case loops: return "this symbolic link makes a loop, as it leads to a folder that holds it";
    default: return os::describe_error(os_error);
  }
}

Error Failure::error(std::string_view name) const {
  return os::file_error(status(), name, reason(), os_error);
}

Entry named_entry(std::string path) {
  const int descriptor = os::input_named(path.c_str());
  return {.path = std::move(path), .links = os::Links::follow, .descriptor = descriptor};
}

const Entry* find_entry(std::span<const Entry> entries, std::string_view path) {
  const auto found = std::ranges::lower_bound(entries, path, {}, &Entry::path);
  return found != entries.end() && found->path == path ? &*found : nullptr;
}

std::vector<Entry*> pointers_to(std::span<Entry> entries) {
  std::vector<Entry*> pointers;
  pointers.reserve(entries.size());
  for (Entry& entry : entries) pointers.push_back(&entry);
  return pointers;
}

std::vector<Entry*> files_among(std::span<Entry> entries) {
  std::vector<Entry*> files = pointers_to(entries);
  std::erase_if(files, [](const Entry* entry) { return entry->type != FileType::file; });
  return files;
}

uint64_t total_size(Entries entries) {
  uint64_t size = 0;
  for (const Entry* entry : entries) size += entry->size;
  return size;
}

}  // namespace manylane::scan
