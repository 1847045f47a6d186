#include "engine/threads.hpp"
#include "files/comparison.hpp"
#include "files/manifest.hpp"
#include "files/plan.hpp"

namespace manylane::files {
namespace {

ManifestText read_manifest_file(const std::string& path, std::string_view key,
                                const engine::Options& options) {
  const Descriptor file = open_input(path.c_str());
  LineReader lines(file.get(), path);
  return read_manifest(lines, key, options);
}

class VerifyPlan final : public Plan {
 public:
  VerifyPlan(const std::string& folder, const std::string& manifest, std::string_view key,
             const engine::Options& options)
      : Plan(folder, manifest), keyed_(!key.empty()) {
    ManifestText text = read_manifest_file(manifest, key, options);
    fingerprint_ = text.fingerprint;
    parse_and_list(std::move(text.body), manifest, options);
    comparison_.emplace(sealed_.entries, found_);
    schedule(modes::Algorithm(sealed_.algorithm), comparison_->files_to_read());
  }

 private:
  // Only a long manifest repays a second thread. Listing reports progress, so it stays on this one.
  void parse_and_list(ManifestBody body, std::string_view name, const engine::Options& options) {
    const bool side_by_side = body.size() > 1 && options.thread_count() > 1;
    std::atomic_flag parsing;
    const auto parse_once = [&] {
      if (!parsing.test_and_set()) sealed_ = parse_manifest(std::move(body), name);
    };
    if (side_by_side) {
      prepare_to_open(SIZE_MAX, options);
    } else {
      parse_once();
    }
    engine::run_workers(side_by_side ? 2 : 1, [&](size_t worker) {
      if (worker == 0) found_ = survey_folder(options);
      parse_once();
    });
  }

  // A file that cannot be read is a finding like any other.
  void check(const Entry& /*file*/) const override {}

  Report conclude(engine::Progress& /*progress*/, const engine::Options& /*options*/) override {
    Report report = report_on(sealed_.entries, sealed_.algorithm, fingerprint_, keyed_);
    report.findings = comparison_->findings();
    return report;
  }

  bool keyed_;
  std::string fingerprint_;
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
