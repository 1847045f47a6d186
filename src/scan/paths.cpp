// Hashing what a user names: files, pipes and whole folders.
#include <manylane/files.h>

#include <algorithm>

#include "os/path.hpp"
#include "scan/hash_files.hpp"
#include "scan/status.hpp"
#include "scan/walk.hpp"

namespace manylane::scan {
namespace {

// The regular files below a folder, and the entries that have a failure.
std::vector<Entry> files_below(const Entry& folder, runtime::Progress& progress,
                               const runtime::Options& options) {
  std::vector<Entry> entries;
  try {
    const Root root(folder.path);
    entries = walk(root, progress, options);
    resolve_links(entries, root, {OutsideLinks::chosen_by(options)}, progress, options);
  } catch (const Error& error) {
    if (error.status() != MANYLANE_ERROR_IO) throw;
    return {{.path = folder.path, .failure = Failure::from_errno(error.os_error())}};
  }
  std::erase_if(entries,
                [](const Entry& entry) { return entry.type != FileType::file && !entry.failure; });
  for (Entry& entry : entries) {
    entry.path = os::join_path(folder.path, entry.path);
    entry.links = os::Links::follow;
  }
  return entries;
}

}  // namespace

void hash_paths(const hash::Algorithm& algorithm, std::span<const char* const> paths,
                unsigned flags, FunctionRef<void(const Entry&)> deliver,
                const runtime::Options& options) {
  std::vector<Entry> named;
  named.reserve(paths.size());
  for (const char* path : paths) {
    Entry& entry = named.emplace_back(named_entry(path));
    if ((flags & MANYLANE_FILES_DASH_IS_STDIN) != 0 && entry.path == "-") {
      entry.descriptor = os::kStandardInput;
    }
  }
  const os::Folder here;
  runtime::Progress progress(options);
  read_status(pointers_to(named), here, progress, options);

  std::vector<std::vector<Entry>> folders;
  std::vector<Entry*> entries;
  for (Entry& entry : named) {
    if (entry.type != FileType::folder || entry.descriptor >= 0 ||
        (flags & MANYLANE_FILES_RECURSIVE) == 0) {
      entries.push_back(&entry);
      continue;
    }
    const std::vector<Entry*> files =
        pointers_to(folders.emplace_back(files_below(entry, progress, options)));
    read_status(files, here, progress, options);
    entries.insert(entries.end(), files.begin(), files.end());
  }

  // A pipe's size is not known, and so neither is the total.
  const bool has_pipe = std::ranges::any_of(
      entries, [](const Entry* entry) { return entry->type == FileType::special; });
  progress.add_to_totals(has_pipe ? 0 : total_size(entries), entries.size());
  hash_files(entries, {algorithm, options, progress, here}, [&](Entry& entry) {
    deliver(entry);
    std::string().swap(entry.digest);
  });
}

std::string hash_one(const hash::Algorithm& algorithm, Entry entry, size_t digest_size,
                     const runtime::Options& options) {
  Entry* const one[] = {&entry};
  const os::Folder here;
  runtime::Progress progress(options);
  read_status(one, here, progress, options);
  progress.add_to_totals(entry.size, 1);
  hash_files(one, {algorithm, options, progress, here, digest_size}, [](Entry& /*entry*/) {});
  if (entry.failure) throw entry.failure.error(entry.path);
  return std::move(entry.digest);
}

}  // namespace manylane::scan
