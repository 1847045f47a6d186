#include "archive/verify.hpp"

#include <algorithm>

#include "scan/status.hpp"

namespace manylane::archive {
namespace {

Request checked(Request request, const runtime::Options& options) {
  if (request.seconds != 0 && (options.has(MANYLANE_CACHED) || options.has(MANYLANE_SALVAGE))) {
    refuse_argument("a check with a time limit needs a whole manifest, and reads from the disk");
  }
  if (options.has(MANYLANE_SALVAGE) && (request.fingerprint || request.public_key)) {
    refuse_argument("a salvaged manifest cannot be checked against a fingerprint or a signature");
  }
  return request;
}

}  // namespace

Verification::Verification(Request request, const runtime::Options& options)
    : request_(checked(std::move(request), options)),
      options_(options.quiet()),
      inventory_(request_, options),
      comparison_(inventory_.sealed.entries, inventory_.found),
      contents_{inventory_.root.folder(), hash::Algorithm(inventory_.header.algorithm),
                options.has(MANYLANE_CACHED) ? Purpose::verify_cached : Purpose::verify_disk,
                comparison_.files_to_read()} {
  if (needs_second_pass(contents_.algorithm.name)) comparison_.copy_expected_digests();
  if (!options.has(MANYLANE_SALVAGE)) return;
  // The digest alone decides, since the size may be what was damaged.
  for (const Entry& found : inventory_.found) {
    const Entry* sealed = comparison_.sealed_for(found);
    if (sealed != nullptr)
      inventory_.sealed.entries[sealed - inventory_.sealed.entries.data()].size = found.size;
  }
}

// A check of the page cache that finds nothing has no use for it.
State& Verification::state() {
  if (!state_) state_.emplace(request_, inventory_.root.folder(), options_);
  return *state_;
}

Report Verification::run(const runtime::Options& options) {
  runtime::Progress progress(options);
  contents_.rate_limit = &rate_limit_.emplace(request_.bytes_a_second);
  try {
    if (request_.seconds == 0) {
      contents_.hash([&](const Entry& file) { judge(file); }, progress, options);
    } else {
      const std::chrono::duration<double> limit(request_.seconds);
      check_until(start_ + std::chrono::duration_cast<std::chrono::nanoseconds>(limit), progress,
                  options);
    }
  } catch (const Error&) {
    if (state_) state_->save();
    throw;
  }
  return conclude(progress, options);
}

Report Verification::finish(runtime::Progress& progress, const runtime::Options& options) {
  for (const Entry* file : contents_.files) judge(*file);
  return conclude(progress, options);
}

void Verification::judge(const Entry& file) {
  const Entry* sealed = comparison_.sealed_for(file);
  if (sealed == nullptr) return;
  std::vector<Finding> findings = compare(*sealed, file);
  // A file that is being written is not damaged. It is reported at the end.
  if (!findings.empty()) {
    const std::optional<os::Status> now = contents_.folder.status(file.path.c_str());
    if (!now || now->stamp != file.stamp) return;
  }
  for (Finding& finding : findings) {
    label(finding);
    announce(finding);
  }
  if (contents_.purpose != Purpose::verify_disk || options_.has(MANYLANE_SALVAGE)) return;
  state().note_check(*sealed, file, findings);
  state().save_now_and_then(file.size);
}

void Verification::label(Finding& finding) {
  if (finding.kind == MANYLANE_FINDING_MISSING) {
    const std::string objection = contents_.folder.objection_to(finding.path);
    if (!objection.empty()) finding.detail = objection;
  }
  if (finding.kind != MANYLANE_FINDING_CHANGED) return;
  const Entry& sealed = *scan::find_entry(inventory_.sealed.entries, finding.path);
  const Entry& found = *comparison_.found_for(sealed);
  finding.is_damaged = found.type == FileType::file && sealed.type == FileType::file &&
                       state().find(sealed).modified == found.stamp.modified;
}

void Verification::announce(const Finding& finding) {
  if (request_.on_finding && announced_.emplace(finding.kind, finding.path).second)
    request_.on_finding(finding);
}

Report Verification::conclude(runtime::Progress& progress, const runtime::Options& options) {
  scan::check_unchanged(contents_.files, contents_.folder, progress, options);
  Report report = inventory_.blank;
  if (coverage_) report.findings = remembered_findings();
  std::ranges::move(comparison_.findings(), std::back_inserter(report.findings));
  for (Finding& finding : report.findings) label(finding);
  if (state_) state_->save();
  describe_coverage(report);
  report.is_salvaged = options_.has(MANYLANE_SALVAGE);
  sort_findings(report.findings);
  for (const Finding& finding : report.findings) announce(finding);
  if (coverage_ && !coverage_->is_complete) state().require_saved();
  return report;
}

std::unique_ptr<Job> begin_verify(Request request, const runtime::Options& options) {
  return std::make_unique<Verification>(std::move(request), options);
}

}  // namespace manylane::archive
