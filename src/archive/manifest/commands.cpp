// The commands that read manifests and no other file.
#include "archive/comparison.hpp"
#include "archive/manifest/reader.hpp"
#include "archive/manifest/writer.hpp"
#include "archive/selection.hpp"
#include "os/path.hpp"

namespace manylane::archive {

Report diff(const Request& request, const std::string& other, const runtime::Options& options) {
  runtime::Progress progress(options);
  const Manifest first = open_manifest(request.manifest, request, progress, options);
  Manifest second = open_manifest(other, request, progress, options);
  if (first.header.algorithm != second.header.algorithm) {
    refuse_argument("digests under " + first.header.algorithm + " and " + second.header.algorithm +
                    " cannot be compared");
  }
  Report report = request.report_on(first);
  report.findings = Comparison(first.entries, second.entries).findings();
  if (first.header != second.header) {
    report.findings.push_back(
        {MANYLANE_FINDING_NOTICE, other, "it was sealed with other --exclude or --links options"});
  }
  return report;
}

Report extract(const Request& request, const std::string& output, const runtime::Options& options) {
  const Selection only(request.only);
  if (only.is_empty()) refuse_argument("name the paths to extract");
  const auto lock = lock_manifest(output, options);
  runtime::Progress progress(options);
  Manifest part = open_manifest(request.manifest, request, progress, options);
  std::erase_if(part.entries, [&](const Entry& entry) { return !only.covers(entry.path); });
  only.require_matches(part.entries);

  const std::optional<os::Status> replaced = os::overwritten_by(output);
  if (replaced && request.public_key &&
      os::real_path(*request.public_key) == os::real_path(output)) {
    throw os::not_replaced(output, "it holds the key in use");
  }
  const bool is_forced = options.has(MANYLANE_FORCE);
  const Manifest earlier =
      read_earlier_manifest(output, replaced, request.key.text, is_forced, options);
  if (!is_forced && !Comparison(earlier.entries, part.entries).losses().empty()) {
    throw os::not_replaced(output,
                           "it lists what the part does not, and is not replaced without --force");
  }
  const std::vector<Entry*> entries = scan::pointers_to(part.entries);
  return write_manifest(&output, replaced, part.header, entries, request, progress, options);
}

}  // namespace manylane::archive
