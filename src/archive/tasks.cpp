// Tasks and records as byte strings: a row of numbers and counted strings, led by the kind and the
// library's version.
#include "archive/tasks.hpp"

#include <algorithm>

#include "os/entropy.hpp"
#include "os/path.hpp"
#include "runtime/split.hpp"
#include "support/packing.hpp"

namespace manylane::archive {
namespace {

constexpr std::string_view kTask = "task of manylane " MANYLANE_VERSION;
constexpr std::string_view kRecord = "record of manylane " MANYLANE_VERSION;

// Enough tasks to keep a cluster busy, each long enough to repay its trip.
constexpr uint64_t kWantedTasks = 256;
constexpr uint64_t kLeastTaskCost = uint64_t{4} << 20;
constexpr uint64_t kMostTaskCost = uint64_t{1} << 30;

}  // namespace

Tasks::Tasks(const Contents& contents, const std::string& folder)
    : contents_(contents), folder_(os::real_path(folder)) {
  os::fill_random(&identity_, sizeof identity_);
  const uint64_t total = scan::total_size(contents.files) + contents.files.size() * kCostOfOpening;
  const uint64_t share = std::clamp(total / kWantedTasks, kLeastTaskCost, kMostTaskCost);
  const auto cost = [&](size_t i) { return contents.files[i]->size + kCostOfOpening; };
  for (const runtime::Range& range : runtime::split_by_weight(contents.files.size(), share, cost)) {
    tasks_.push_back({scan::Entries(contents.files).subspan(range.begin, range.size())});
  }
}

std::string Tasks::task(size_t index) const {
  if (index >= tasks_.size()) {
    refuse_argument("the plan has no task " + std::to_string(index));
  }
  Packer task(kTask);
  task << identity_ << index << folder_ << contents_.algorithm.name
       << static_cast<uint64_t>(contents_.purpose) << tasks_[index].files.size();
  for (const Entry* file : tasks_[index].files) {
    // A record has replaced the expected digest, and one that matches would cost the pieces.
    task << file->path << static_cast<uint64_t>(file->links)
         << static_cast<uint64_t>(file->has_hard_links) << file->size
         << (tasks_[index].is_done ? "" : file->digest);
  }
  return task.take();
}

std::string run_task(std::string_view bytes, const runtime::Options& options) {
  Unpacker task(bytes, kTask);
  Packer record(kRecord);
  const uint64_t identity = task.number();
  record << identity << task.number();
  const std::string path = task.text();
  const hash::Algorithm algorithm(task.text());
  const Purpose purpose = task.up_to(Purpose::verify_disk);
  std::vector<Entry> files;
  for (uint64_t count = task.number(); count > 0; --count) {
    files.push_back({.path = task.text(),
                     .links = task.up_to(os::Links::follow),
                     .has_hard_links = task.up_to(true),
                     .size = task.number(),
                     .digest = task.text()});
  }
  task.require(task.at_end() && !algorithm.has(MANYLANE_TRAIT_KEYED | MANYLANE_TRAIT_TUPLE));

  const os::Folder folder(path);
  runtime::Progress progress(options);
  const auto add_to_record = [&](const Entry& file) {
    record << file.failure.cause << static_cast<uint64_t>(file.failure.os_error) << file.size
           << file.digest << file.pieces;
  };
  Contents{folder, algorithm, purpose, scan::pointers_to(files)}.hash(add_to_record, progress,
                                                                      options);
  return record.take();
}

void Tasks::add_record(std::string_view bytes) {
  Unpacker record(bytes, kRecord);
  if (record.number() != identity_) {
    refuse_argument("the record belongs to another plan");
  }
  const uint64_t index = record.number();
  record.require(index < tasks_.size());
  Task& task = tasks_[index];

  // All of a record is taken or none, so that a task that failed can be run again.
  std::vector<Entry> results;
  for (const Entry* file : task.files) {
    Entry& result = results.emplace_back(*file);
    result.failure = {record.up_to(scan::Failure::loops), static_cast<int>(record.number())};
    result.size = record.number();
    result.digest = record.text();
    result.pieces = record.text();
    record.require(result.failure || result.digest.size() == contents_.algorithm.digest_size);
    if (contents_.purpose != Purpose::seal) continue;
    if (!result.failure && !is_whole(result)) result.failure = {scan::Failure::changed};
    if (result.failure) throw result.failure.error(os::join_path(folder_, result.path));
  }
  record.require(record.at_end());
  for (size_t i = 0; i < results.size(); ++i) *task.files[i] = std::move(results[i]);
  task.is_done = true;
}

void Tasks::require_all_records() const {
  const auto undone = std::ranges::find(tasks_, false, &Task::is_done);
  if (undone == tasks_.end()) return;
  throw Error(MANYLANE_ERROR_STATE,
              "the record of task " + std::to_string(undone - tasks_.begin()) + " is missing");
}

}  // namespace manylane::archive
