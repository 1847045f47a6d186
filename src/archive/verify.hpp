// Comparing a folder, or a part of it, with its manifest.
#pragma once

#include <set>

#include "archive/comparison.hpp"
#include "archive/inventory.hpp"
#include "archive/state/state.hpp"

namespace manylane::archive {

class Verification final : public Job {
 public:
  Verification(Request request, const runtime::Options& options);

  [[nodiscard]] const Contents& contents() const override { return contents_; }
  Report run(const runtime::Options& options) override;
  Report finish(runtime::Progress& progress, const runtime::Options& options) override;

  // For a repair, which goes on from here.
  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const Inventory& inventory() const { return inventory_; }
  [[nodiscard]] const Comparison& comparison() const { return comparison_; }
  State& state();

 private:
  void judge(const Entry& file);
  void label(Finding& finding);
  void announce(const Finding& finding);
  Report conclude(runtime::Progress& progress, const runtime::Options& options);

  // In timed_check.cpp.
  struct Coverage {
    uint64_t bytes = 0;
    uint64_t files = 0;
    bool is_complete = true;
    std::vector<Entry*> unfinished;  // not read from start to end in one go
  };
  void check_until(std::chrono::steady_clock::time_point deadline, runtime::Progress& progress,
                   const runtime::Options& options);
  uint64_t check_pieces(Entry& file, uint64_t most, runtime::Progress& progress,
                        const runtime::Options& options);
  std::vector<Finding> remembered_findings();
  void describe_coverage(Report& report);

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Request request_;
  runtime::Options options_;  // those that it began with
  Inventory inventory_;
  Comparison comparison_;
  Contents contents_;
  std::optional<scan::RateLimit> rate_limit_;
  std::optional<State> state_;
  std::optional<Coverage> coverage_;  // of a check with a time limit
  std::set<std::pair<int, std::string>> announced_;
};

}  // namespace manylane::archive
