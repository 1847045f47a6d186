#include <algorithm>

#include "engine/threads.hpp"
#include "files/comparison.hpp"
#include "files/contents.hpp"
#include "files/manifest.hpp"
#include "files/manifest_reader.hpp"
#include "files/plan.hpp"
#include "files/survey.hpp"

namespace manylane::files {
namespace {

// Only a long manifest repays a second thread. A pipe could keep that thread waiting for ever.
bool is_worth_a_thread(const Descriptor& manifest, const engine::Options& options) {
  struct stat status {};
  return fstat(manifest.get(), &status) == 0 && S_ISREG(status.st_mode) &&
         static_cast<uint64_t>(status.st_size) > kManifestBlockSize &&
         lesser(options.thread_count(), descriptor_budget()) > 1;
}

class VerifyPlan final : public Plan {
 public:
  VerifyPlan(const std::string& folder, const std::string& manifest, std::string_view key,
             const engine::Options& options)
      : Plan(folder, manifest), keyed_(!key.empty()) {
    read_and_list(manifest, key, options);
    comparison_.emplace(sealed_.entries, found_);
    if (needs_second_pass(sealed_.algorithm)) comparison_->copy_expected_digests();
    schedule(modes::Algorithm(sealed_.algorithm), comparison_->files_to_read());
  }

 private:
  void read_and_list(const std::string& path, std::string_view key,
                     const engine::Options& options) {
    Descriptor file = open_input(path.c_str());
    engine::Progress progress(options);
    const bool side_by_side = is_worth_a_thread(file, options);
    const auto read = [&] {
      LineReader lines(file.get(), path);
      sealed_ = read_manifest(lines, key, progress, side_by_side ? options : options.for_worker());
      file = {};
    };
    if (!side_by_side) {
      read();
    } else if (list_beside(read, progress, options)) {
      return;
    }
    found_ = survey_folder(progress, options);
  }

  // A fault of the manifest stops the listing. A listing that went wrong gives false and no error,
  // so that the outcome is that of reading first and listing afterwards.
  bool list_beside(FunctionRef<void()> read, engine::Progress& progress,
                   const engine::Options& options) {
    bool is_listed = false;
    std::atomic_flag has_begun_reading;
    const auto work = [&](size_t worker) {
      // Listing reports progress, so it stays on the caller's thread.
      if (worker == 0) is_listed = try_listing(progress, options);
      try {
        if (!has_begun_reading.test_and_set()) read();
      } catch (...) {
        progress.abandon(std::current_exception());
        throw;
      }
    };
    prepare_to_open(SIZE_MAX, options);
    engine::run_workers(2, work, &progress);
    return is_listed;
  }

  bool try_listing(engine::Progress& progress, const engine::Options& options) {
    try {
      std::vector<Entry> found = survey_folder(progress, options);
      // One more descriptor is free once the manifest is closed.
      if (std::ranges::any_of(found, &Failure::lacked_descriptor, &Entry::failure)) return false;
      found_ = std::move(found);
      return true;
    } catch (const Error& error) {
      if (error.status() == MANYLANE_ERROR_CANCELLED) throw;
      return false;
    }
  }

  // A file that cannot be read is a finding like any other.
  void check(const Entry& /*file*/) const override {}

  Report conclude(engine::Progress& /*progress*/, const engine::Options& /*options*/) override {
    Report report = report_on(sealed_.entries, sealed_.algorithm, sealed_.fingerprint, keyed_);
    report.findings = comparison_->findings();
    return report;
  }

  bool keyed_;
  Manifest sealed_;
  std::vector<Entry> found_;
  std::optional<Comparison> comparison_;
};

}  // namespace

std::unique_ptr<Plan> plan_verify(const std::string& folder, const std::string& manifest,
                                  std::string_view key, const engine::Options& options) {
  return std::make_unique<VerifyPlan>(folder, manifest, key, options);
}

}  // namespace manylane::files
