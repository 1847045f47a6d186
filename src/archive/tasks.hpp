// The reading of an archive, cut into tasks for other processes, which send back records.
#pragma once

#include "archive/contents.hpp"

namespace manylane::archive {

class Tasks {
 public:
  // `folder` is the path of contents.folder. The contents must outlive the tasks.
  Tasks(const Contents& contents, const std::string& folder);

  [[nodiscard]] size_t count() const { return tasks_.size(); }
  [[nodiscard]] std::string task(size_t index) const;

  // Gives the task's files their results.
  void add_record(std::string_view bytes);

  void require_all_records() const;

 private:
  struct Task {
    scan::Entries files;
    bool is_done = false;
  };

  const Contents& contents_;
  std::string folder_;
  std::vector<Task> tasks_;
  uint64_t identity_ = 0;  // tells these tasks' records from others
};

// Turns a task into its record.
std::string run_task(std::string_view bytes, const runtime::Options& options);

}  // namespace manylane::archive
