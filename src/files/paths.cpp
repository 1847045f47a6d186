#include "files/paths.hpp"

#include <manylane/files.h>
#include <unistd.h>

#include <algorithm>

#include "files/list_line.hpp"
#include "files/path_parts.hpp"
#include "files/survey.hpp"
#include "files/walk.hpp"

namespace manylane::files {
namespace {

// The regular files below a folder, and the folders that cannot be listed.
std::vector<Entry> files_below(const Entry& folder, engine::Progress& progress,
                               const engine::Options& options) {
  std::vector<Entry> entries;
  try {
    const Descriptor root = open_file(folder.path.c_str(), O_RDONLY | O_DIRECTORY);
    entries = walk(root.get(), folder.path, {}, progress, options);
  } catch (const Error& error) {
    if (error.status() != MANYLANE_ERROR_IO) throw;
    return {{.path = folder.path, .failure = Failure::from_errno(error.os_error())}};
  }
  std::erase_if(entries,
                [](const Entry& entry) { return entry.type != EntryType::file && !entry.failure; });
  for (Entry& entry : entries) entry.path = join_path(folder.path, entry.path);
  return entries;
}

}  // namespace

void hash_paths(const modes::Algorithm& algorithm, std::span<const char* const> paths,
                unsigned flags, FunctionRef<void(const Entry&)> deliver,
                const engine::Options& options) {
  require_listable(algorithm.digest_size);
  std::vector<Entry> named;
  named.reserve(paths.size());
  for (const char* path : paths) {
    Entry& entry = named.emplace_back(Entry{.path = path});
    if ((flags & MANYLANE_FILES_DASH_IS_STDIN) != 0 && entry.path == "-") {
      entry.descriptor = STDIN_FILENO;
    }
  }
  engine::Progress progress(options);
  survey(pointers_to(named), {}, progress, options);

  std::vector<std::vector<Entry>> folders;
  std::vector<Entry*> entries;
  for (Entry& entry : named) {
    if (entry.type != EntryType::folder || entry.descriptor >= 0 ||
        (flags & MANYLANE_FILES_RECURSIVE) == 0) {
      entries.push_back(&entry);
      continue;
    }
    const std::vector<Entry*> files =
        pointers_to(folders.emplace_back(files_below(entry, progress, options)));
    survey(files, {}, progress, options);
    entries.insert(entries.end(), files.begin(), files.end());
  }

  // A pipe's size is not known, and so neither is the total.
  const bool has_pipe = std::ranges::any_of(
      entries, [](const Entry* entry) { return entry->type == EntryType::special; });
  progress.add_to_totals(has_pipe ? 0 : total_size(entries), entries.size());
  hash_entries(entries, {algorithm, options, progress}, [&](Entry& entry) {
    deliver(entry);
    std::string().swap(entry.digest);
  });
}

std::string hash_one(const modes::Algorithm& algorithm, Entry entry, size_t digest_size,
                     const engine::Options& options) {
  Entry* const one[] = {&entry};
  engine::Progress progress(options);
  survey(one, {}, progress, options);
  progress.add_to_totals(entry.size, 1);
  hash_entries(one, {algorithm, options, progress, {}, digest_size}, [](Entry& /*entry*/) {});
  if (entry.failure) throw entry.failure.error(entry.path);
  return std::move(entry.digest);
}

}  // namespace manylane::files
