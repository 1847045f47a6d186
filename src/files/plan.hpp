// A seal or a verification in three steps: list the folder, read its files, and finish.
// The reading is done here, or is cut into tasks for other processes.
#pragma once

#include <memory>
#include <optional>

#include "files/report.hpp"
#include "files/walk.hpp"
#include "modes/algorithm.hpp"

namespace manylane::files {

class Plan {
 public:
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  virtual ~Plan() = default;

  // Does the work of all the tasks.
  void read_here(const engine::Options& options);

  [[nodiscard]] size_t task_count() const { return tasks_.size(); }
  [[nodiscard]] std::string task(size_t index) const;
  void add_record(std::string_view bytes);

  Report finish(const engine::Options& options);

 protected:
  [[nodiscard]] const std::string& absolute_folder() const { return absolute_folder_; }
  Plan(const std::string& folder, const std::string& manifest);

  // Everything in the folder but the manifest.
  [[nodiscard]] std::vector<Entry> list_names(engine::Progress& progress,
                                              const engine::Options& options,
                                              IsKnown is_known = kNoneKnown) const;

  // The same, with the sizes and stamps of the files.
  [[nodiscard]] std::vector<Entry> survey_folder(engine::Progress& progress,
                                                 const engine::Options& options) const;

  // Leaves one more name out of later lists.
  void omit(const std::string& path);

  // The constructor of a derived class calls this once.
  void schedule(const modes::Algorithm& algorithm, std::vector<Entry*> files);

  // Throws if a file that has been read dooms the whole plan.
  virtual void check(const Entry& file) const = 0;
  // While read_here runs: the file has passed that check, and its entry will not change again.
  virtual void settle(const Entry& /*file*/, const engine::Options& /*options*/) {}
  virtual Report conclude(engine::Progress& progress, const engine::Options& options) = 0;

  [[nodiscard]] int root() const { return root_.get(); }
  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] const modes::Algorithm& algorithm() const { return *algorithm_; }

 private:
  struct Task {
    Entries files;
    bool is_done = false;
  };

  std::string folder_;
  std::string absolute_folder_;
  Descriptor root_;
  std::vector<Omission> omissions_;
  std::optional<modes::Algorithm> algorithm_;
  std::vector<Entry*> files_;
  std::vector<Task> tasks_;
  uint64_t bytes_read_ = 0;
  uint64_t identity_ = 0;  // tells this plan's records from another's
};

// An empty key is no key.
std::unique_ptr<Plan> plan_seal(const std::string& folder, const std::string& manifest,
                                std::string_view algorithm, std::string_view key,
                                const engine::Options& options);
std::unique_ptr<Plan> plan_verify(const std::string& folder, const std::string& manifest,
                                  std::string_view key, const engine::Options& options);

// Turns a task into its record.
std::string run_task(std::string_view bytes, const engine::Options& options);

// A report with no findings yet.
Report report_on(std::span<const Entry> sealed, std::string_view algorithm, std::string fingerprint,
                 bool keyed);

}  // namespace manylane::files
