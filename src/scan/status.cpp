#include "scan/status.hpp"

#include "runtime/threads.hpp"

namespace manylane::scan {
namespace {

void for_each_status(Entries entries, const os::Folder& folder, runtime::Progress& progress,
                     const runtime::Options& options,
                     FunctionRef<void(Entry&, const os::Status&)> take) {
  constexpr size_t kGroup = 256;
  std::vector<Entry*> sound(entries.begin(), entries.end());
  std::erase_if(sound, [](const Entry* entry) { return static_cast<bool>(entry->failure); });
  for_each_opening(divide_up(sound.size(), kGroup), progress, options, [&](size_t group) {
    os::StatusReader reader(folder);
    const Entries rest = Entries(sound).subspan(group * kGroup);
    bool had_descriptors = true;
    for (Entry* entry : rest.first(lesser(kGroup, rest.size()))) {
      const std::optional<os::Status> status = entry->descriptor >= 0
                                                   ? os::File::borrow(entry->descriptor).status()
                                                   : reader.read(entry->path, entry->links);
      entry->failure = status ? Failure{} : Failure::from_errno();
      if (status) take(*entry, *status);
      if (entry->failure.lacked_descriptor()) had_descriptors = false;
    }
    return had_descriptors;
  });
}

}  // namespace

void prepare_to_open(size_t files, const runtime::Options& options) {
  constexpr size_t kFirstTableSize = 64;
  constexpr size_t kMostOpenForThread = 33;
  if (files <= kFirstTableSize / 2) return;
  os::reserve_descriptors(lesser(files, kMostOpenForThread * options.thread_count()));
}

void for_each_opening(size_t jobs, runtime::Progress& progress, const runtime::Options& options,
                      FunctionRef<bool(size_t)> attempt) {
  const size_t threads = jobs > 1 ? lesser(options.thread_count(), os::descriptor_budget()) : 1;
  std::vector<uint8_t> is_done(jobs);
  const auto first_try = [&](size_t job) {
    is_done[job] = attempt(job) ? 1 : 0;
    progress.advance(0);
  };
  runtime::parallel_for(jobs, threads, first_try, &progress);
  for (size_t job = 0; job < jobs; ++job) {
    if (is_done[job] == 0) attempt(job);
  }
}

void read_status(Entries entries, const os::Folder& folder, runtime::Progress& progress,
                 const runtime::Options& options) {
  prepare_to_open(entries.size(), options);
  for_each_status(entries, folder, progress, options, [](Entry& entry, const os::Status& status) {
    entry.type = status.type;
    if (entry.type != FileType::file) return;
    entry.has_hard_links = status.has_hard_links;
    entry.stamp = status.stamp;
    entry.size = status.stamp.size;
  });
}

void check_unchanged(Entries files, const os::Folder& folder, runtime::Progress& progress,
                     const runtime::Options& options) {
  for_each_status(files, folder, progress, options, [](Entry& file, const os::Status& status) {
    if (status.stamp != file.stamp) file.failure = {Failure::changed};
  });
}

}  // namespace manylane::scan
