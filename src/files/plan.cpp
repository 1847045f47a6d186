#include "files/plan.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "files/contents.hpp"
#include "files/survey.hpp"

namespace manylane::files {
namespace {

// Enough tasks to keep a cluster busy, each long enough to repay its trip.
constexpr uint64_t kWantedTasks = 256;
constexpr uint64_t kLeastTaskCost = uint64_t{4} << 20;
constexpr uint64_t kMostTaskCost = uint64_t{1} << 30;
constexpr uint64_t kCostOfOpening = uint64_t{64} << 10;  // in bytes, on a network file system

}  // namespace

Plan::Plan(const std::string& folder, const std::string& manifest)
    : folder_(folder), root_(open_file(folder.c_str(), O_RDONLY | O_DIRECTORY)) {
  omit(manifest);
  char absolute[PATH_MAX];
  absolute_folder_ = realpath(folder.c_str(), absolute) != nullptr ? absolute : folder;
  fill_random(&identity_, sizeof identity_);
}

std::vector<Entry> Plan::list_names(engine::Progress& progress, const engine::Options& options,
                                    IsKnown is_known) const {
  return walk(root_.get(), folder_, omissions_, progress, options, is_known);
}

std::vector<Entry> Plan::survey_folder(engine::Progress& progress,
                                       const engine::Options& options) const {
  std::vector<Entry> entries = list_names(progress, options);
  std::vector<Entry*> files = pointers_to(entries);
  std::erase_if(files, [](const Entry* entry) { return entry->type != EntryType::file; });
  survey(files, {root_.get(), false}, progress, options);
  return entries;
}

void Plan::omit(const std::string& path) {
  std::ranges::move(omissions_for(path), std::back_inserter(omissions_));
}

void Plan::schedule(const modes::Algorithm& algorithm, std::vector<Entry*> files) {
  algorithm_ = algorithm;
  files_ = std::move(files);
  const uint64_t total = total_size(files_) + files_.size() * kCostOfOpening;
  const uint64_t share = std::clamp(total / kWantedTasks, kLeastTaskCost, kMostTaskCost);
  for (Entries rest = files_; !rest.empty();) {
    size_t count = 0;
    for (uint64_t cost = 0; count < rest.size() && cost < share;) {
      cost += rest[count++]->size + kCostOfOpening;
    }
    tasks_.push_back({rest.first(count)});
    rest = rest.subspan(count);
  }
}

void Plan::read_here(const engine::Options& options) {
  const auto accept = [&](const Entry& file) {
    check(file);
    settle(file, options);
  };
  bytes_read_ = read_contents(root_.get(), *algorithm_, files_, accept, options);
  for (Task& task : tasks_) task.is_done = true;
}

Report Plan::finish(const engine::Options& options) {
  const auto undone = std::ranges::find(tasks_, false, &Task::is_done);
  if (undone != tasks_.end()) {
    throw Error(MANYLANE_ERROR_STATE,
                "the record of task " + std::to_string(undone - tasks_.begin()) + " is missing");
  }
  engine::Progress progress(options, bytes_read_, files_.size());
  progress.advance(bytes_read_, files_.size());
  return conclude(progress, options);
}

Report report_on(std::span<const Entry> sealed, std::string_view algorithm, std::string fingerprint,
                 bool keyed) {
  Report report{keyed, std::move(fingerprint), std::string(algorithm)};
  for (const Entry& entry : sealed) {
    if (entry.type != EntryType::file) continue;
    ++report.files;
    report.bytes += entry.size;
  }
  return report;
}

}  // namespace manylane::files
