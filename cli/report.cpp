#include "report.hpp"

#include <ctime>
#include <map>
#include <span>

namespace cli {
namespace {

constexpr size_t kFindingLabelWidth = 12;

// Null for a notice.
const char* label_of(const manylane_finding& finding) {
  switch (finding.kind) {
    case MANYLANE_FINDING_CHANGED: return finding.damaged != 0 ? "damaged" : "changed";
    case MANYLANE_FINDING_MISSING: return "missing";
    case MANYLANE_FINDING_ADDED: return "added";
    case MANYLANE_FINDING_MOVED: return "moved";
    case MANYLANE_FINDING_UNREADABLE: return "unreadable";
    case MANYLANE_FINDING_ACCEPTED: return "accepted";
    case MANYLANE_FINDING_REPAIRED: return "repaired";
    default: return nullptr;
  }
}

std::string describe(const manylane_finding& finding) {
  if (finding.folder != nullptr)
    return printable(finding.folder) + "/ -> " + printable(finding.new_folder) + '/';
  std::string text = printable(finding.path);
  if (finding.new_path != nullptr) text += " -> " + printable(finding.new_path);
  if (*finding.detail != '\0') text += std::string(" (") + finding.detail + ')';
  return text;
}

std::string age_of(uint64_t time) {
  const auto now = static_cast<uint64_t>(std::time(nullptr));
  const uint64_t minutes = (now - std::min(time, now)) / 60;
  if (minutes < 120) return counted(minutes, "minute", "minutes");
  return minutes / 60 < 48 ? counted(minutes / 60, "hour", "hours")
                           : counted(minutes / 60 / 24, "day", "days");
}

}  // namespace

bool is_notice(const manylane_finding& finding) { return label_of(finding) == nullptr; }

void FindingPrinter::print(const manylane_finding& finding) {
  const std::string text = describe(finding);
  if (is_notice(finding)) return console_.complain("notice: " + text);
  if ((is_quiet_ && finding.fault == 0) ||
      (finding.folder != nullptr && !folders_.insert(text).second))
    return;
  console_.print(padded(label_of(finding), kFindingLabelWidth) + text + '\n');
  for (const manylane_range& range : std::span(finding.ranges, finding.range_count)) {
    console_.print(padded("", kFindingLabelWidth) + "  bytes " + std::to_string(range.begin) +
                   " to " + std::to_string(range.end - 1) + '\n');
  }
}

std::string tally(const manylane_report* report, bool of_faults) {
  std::map<std::pair<int, std::string_view>, uint64_t> counts;
  for (size_t i = 0; const auto* finding = manylane_report_finding(report, i); ++i) {
    if (!is_notice(*finding) && (finding->fault != 0) == of_faults)
      ++counts[{finding->kind, label_of(*finding)}];
  }
  std::vector<std::string> parts;
  for (const auto& [kind, count] : counts)
    parts.push_back(counted(count, kind.second, kind.second));
  return joined(parts, ", ");
}

std::string extent(const manylane_summary& summary) {
  return counted(summary.files, "file", "files") + ", " +
         (summary.links > 0 ? counted(summary.links, "link", "links") + ", " : "") +
         size_in_words(static_cast<double>(summary.bytes));
}

std::string coverage(const manylane_summary& summary) {
  std::string text = "checked " + counted(summary.checked_files, "file", "files") + ", " +
                     size_in_words(static_cast<double>(summary.checked_bytes)) + ", of " +
                     extent(summary);
  if (summary.never_checked > 0)
    text += "; " + counted(summary.never_checked, "file has", "files have") + " no check on record";
  if (summary.oldest_check != 0)
    text += "; the oldest check is " + age_of(summary.oldest_check) + " old";
  return text;
}

}  // namespace cli
