// manylane seal and manylane verify.
#include <sys/stat.h>
#include <unistd.h>

#include "session.hpp"

namespace cli {
namespace {

using Report = std::unique_ptr<manylane_report, manylane::Release<manylane_report_free>>;

// In the order of manylane_finding_kind. The kinds after these are notices.
constexpr std::string_view kFaults[] = {"changed", "missing", "added", "moved", "unreadable"};
constexpr size_t kFindingLabelWidth = 12;

std::string describe(const manylane_finding& finding) {
  std::string text = printable(finding.path);
  if (finding.new_path != nullptr) text += " -> " + printable(finding.new_path);
  if (*finding.detail != '\0') text += std::string(" (") + finding.detail + ')';
  return text;
}

void print_fault(Console& console, const manylane_finding& finding) {
  console.print(padded(kFaults[finding.kind], kFindingLabelWidth) + describe(finding) + '\n');
  for (const manylane_range& range : std::span(finding.ranges, finding.range_count)) {
    console.print(padded("", kFindingLabelWidth) + "  bytes " + std::to_string(range.begin) +
                  " to " + std::to_string(range.end - 1) + '\n');
  }
}

// Notices go to standard error. Returns the faults in a few words: "2 changed, 1 missing".
std::string print_findings(Console& console, const Report& report, bool with_faults) {
  uint64_t counts[std::size(kFaults)] = {};
  for (size_t i = 0; const auto* finding = manylane_report_finding(report.get(), i); ++i) {
    if (finding->kind >= std::size(kFaults)) {
      console.complain("notice: " + describe(*finding));
      continue;
    }
    ++counts[finding->kind];
    if (with_faults) print_fault(console, *finding);
  }
  std::vector<std::string> parts;
  for (size_t kind = 0; kind < std::size(kFaults); ++kind) {
    if (counts[kind] > 0) parts.push_back(counted(counts[kind], kFaults[kind], kFaults[kind]));
  }
  return joined(parts, ", ");
}

std::string extent(const manylane_summary& summary) {
  return counted(summary.files, "file", "files") + ", " +
         size_in_words(static_cast<double>(summary.bytes));
}

std::string fingerprint_line(const manylane_summary& summary) {
  return std::string("fingerprint ") + summary.fingerprint + '\n';
}

bool is_standard_output(const char* path) {
  struct stat output {};
  return fstat(STDOUT_FILENO, &output) == 0 && leads_to(path, STDOUT_FILENO, output);
}

}  // namespace

int run_seal(Session& session) {
  const Arguments& arguments = session.arguments;
  const manylane_span key = session.key();
  const char* manifest = arguments.required(Flag::output);
  session.will_write(manifest);
  manylane_report* made = nullptr;
  manylane::check(manylane_seal(
      arguments.operands()[0], is_dash(manifest) ? "/dev/stdout" : manifest,
      arguments.value(Flag::algorithm), key.data, key.size, session.options.get(), &made));
  const Report report(made);
  const manylane_summary& summary = *manylane_report_summary(made);
  print_findings(session.console, report, false);
  // Nothing may follow a manifest's closing line, which shows the fingerprint anyway.
  if (is_standard_output(manifest)) return 0;
  session.console.print("sealed " + extent(summary) + '\n' + fingerprint_line(summary));
  return 0;
}

int run_verify(Session& session) {
  const Arguments& arguments = session.arguments;
  const manylane_span key = session.key();
  const char* manifest = arguments.operands()[1];
  session.will_read(manifest);
  manylane_report* made = nullptr;
  manylane::check(manylane_verify(arguments.operands()[0],
                                  is_dash(manifest) ? "/dev/stdin" : manifest, key.data, key.size,
                                  session.options.get(), &made));
  const Report report(made);
  const manylane_summary& summary = *manylane_report_summary(made);
  const bool as_json = arguments.has(Flag::json);
  const std::string faults = print_findings(session.console, report, !as_json);
  if (as_json) {
    session.console.print(view(make_bytes(manylane_report_json, made)));
  } else {
    session.console.print((summary.ok != 0 ? "intact: " : "DIFFERS: " + faults + "; sealed: ") +
                          extent(summary) + '\n' + fingerprint_line(summary));
  }
  return summary.ok != 0 ? 0 : 1;
}

}  // namespace cli
