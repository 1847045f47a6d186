#include "files/entry.hpp"

#include <manylane/files.h>

#include "engine/threads.hpp"
#include "files/beneath.hpp"
#include "files/names.hpp"

namespace manylane::files {
namespace {

uint64_t nanoseconds(const timespec& time) {
  return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(time.tv_nsec);
}

Failure survey_one(Entry& entry, Root root, StatusReader& beneath) {
  struct stat status {};
  const bool found = entry.descriptor >= 0 ? fstat(entry.descriptor, &status) == 0
                     : root.follows_links
                         ? fstatat(root.folder, entry.path.c_str(), &status, 0) == 0
                         : beneath.read(entry.path, status);
  if (!found) return Failure::from_errno();
  entry.type = type_of(status.st_mode);
  if (entry.type != EntryType::file) return {};
  entry.stamp = Stamp(status);
  entry.size = entry.stamp.size;
  return {};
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

void prepare_to_open(size_t files, const engine::Options& options) {
  constexpr size_t kFirstTableSize = 64;
  constexpr size_t kMostLanes = 16;
  if (files <= kFirstTableSize / 2) return;
  reserve_descriptors(lesser(files, (kMostLanes + 1) * options.thread_count()));
}

void share_opening(size_t jobs, engine::Progress& progress, const engine::Options& options,
                   FunctionRef<bool(size_t, bool)> attempt) {
  const size_t threads = jobs > 1 ? lesser(options.thread_count(), descriptor_budget()) : 1;
  std::vector<uint8_t> is_done(jobs);
  const auto first_try = [&](size_t job) {
    is_done[job] = attempt(job, false) ? 1 : 0;
    progress.advance(0);
  };
  engine::parallel_for(jobs, threads, first_try, &progress);
  for (size_t job = 0; job < jobs; ++job) {
    if (is_done[job] == 0) attempt(job, true);
  }
}

void survey(Entries entries, Root root, engine::Progress& progress,
            const engine::Options& options) {
  prepare_to_open(entries.size(), options);
  const size_t groups = divide_up(entries.size(), kStatusGroup);
  share_opening(groups, progress, options, [&](size_t group, bool is_last_try) {
    StatusReader beneath(root.folder);
    const Entries rest = entries.subspan(group * kStatusGroup);
    for (Entry* entry : rest.first(lesser(kStatusGroup, rest.size()))) {
      if (entry->failure) continue;
      const Failure failure = survey_one(*entry, root, beneath);
      if (failure.lacked_descriptor() && !is_last_try) return false;
      entry->failure = failure;
    }
    return true;
  });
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
