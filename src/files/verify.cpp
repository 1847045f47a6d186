#include "engine/threads.hpp"
#include "files/comparison.hpp"
#include "files/manifest.hpp"
#include "files/manifest_reader.hpp"
#include "files/pieces.hpp"
#include "files/plan.hpp"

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
    // A file whose digest is as expected is spared the second pass, for its pieces.
    if (sealed_.algorithm != kPieceAlgorithm) comparison_->copy_expected_digests();
    schedule(modes::Algorithm(sealed_.algorithm), comparison_->files_to_read());
  }

 private:
  // Listing reports progress, so it stays on this thread. A fault of the manifest stops it.
  void read_and_list(const std::string& path, std::string_view key,
                     const engine::Options& options) {
    Descriptor file = open_input(path.c_str());
    engine::Progress listing(options);
    std::atomic_flag has_begun;
    const auto read_once = [&] {
      if (has_begun.test_and_set()) return;
      try {
        LineReader lines(file.get(), path);
        sealed_ = read_manifest(lines, key, options);
        file = {};
      } catch (...) {
        listing.abandon(std::current_exception());
        throw;
      }
    };
    const bool side_by_side = is_worth_a_thread(file, options);
    if (side_by_side) {
      prepare_to_open(SIZE_MAX, options);
    } else {
      read_once();
    }
    engine::run_workers(side_by_side ? 2 : 1, [&](size_t worker) {
      if (worker == 0) found_ = survey_folder(listing, options);
      read_once();
    });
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
