#include "files/survey.hpp"

#include "engine/threads.hpp"
#include "files/beneath.hpp"

namespace manylane::files {
namespace {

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

}  // namespace manylane::files
