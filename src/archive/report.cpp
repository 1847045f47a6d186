#include "archive/report.hpp"

#include <algorithm>
#include <set>

#include "archive/commands.hpp"
#include "text/escapes.hpp"

namespace manylane::archive {
namespace {

using text::json_string;

// In the order of manylane_finding_kind.
constexpr const char* kKindNames[] = {"changed",   "missing", "added",  "moved",    "unreadable",
                                      "respelled", "special", "notice", "accepted", "repaired"};

// An object or a list, without its closing bracket.
class Json {
 public:
  explicit Json(char bracket) : text_(1, bracket) {}

  Json& add(const std::string& value) {
    text_.append(text_.size() > 1 ? ", " : "").append(value);
    return *this;
  }
  Json& add(const char* name, const std::string& value) {
    return add(json_string(name) + ": " + value);
  }
  Json& text(const char* name, std::string_view value) { return add(name, json_string(value)); }
  Json& number(const char* name, uint64_t value) { return add(name, std::to_string(value)); }
  Json& flag(const char* name, bool value) { return add(name, value ? "true" : "false"); }

  [[nodiscard]] std::string closed() const { return text_ + (text_[0] == '[' ? ']' : '}'); }

 private:
  std::string text_;
};

Json located(const Finding& finding) {
  Json ranges('[');
  for (const manylane_range& range : finding.ranges) {
    ranges.add(Json('[').add(std::to_string(range.begin)).add(std::to_string(range.end)).closed());
  }
  return Json('{').text("path", finding.path).add("ranges", ranges.closed());
}

std::string move_of(const std::string& from, const std::string& to) {
  return Json('{').text("from", from).text("to", to).closed();
}

std::string json_of(const Finding& finding) {
  if (finding.kind == MANYLANE_FINDING_MOVED) return move_of(finding.path, finding.new_path);
  if (finding.kind != MANYLANE_FINDING_CHANGED && finding.kind != MANYLANE_FINDING_REPAIRED)
    return json_string(finding.path);
  Json object = located(finding);
  if (finding.is_damaged) object.flag("damaged", true);
  if (!finding.new_path.empty()) object.text("to", finding.new_path);
  return object.closed();
}

}  // namespace

const char* Finding::kind_name() const { return kKindNames[kind]; }

void sort_findings(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::pair<int, std::string_view>(finding.kind, finding.path);
  });
}

void add_range(std::vector<manylane_range>& ranges, uint64_t begin, uint64_t end) {
  if (ranges.empty() || ranges.back().end != begin) ranges.push_back({begin, begin});
  ranges.back().end = end;
}

Report Request::report_on(const Manifest& sealed) const {
  Report report{.command = command,
                .keyed = !key.text.empty(),
                .fingerprint = sealed.fingerprint,
                .algorithm = sealed.header.algorithm};
  for (const Entry& entry : sealed.entries) report.count(entry);
  return report;
}

void Report::count(const Entry& sealed) {
  files += sealed.type == FileType::file ? 1 : 0;
  links += sealed.type == FileType::link ? 1 : 0;
  bytes += sealed.size;
}

bool Report::objects_to(const Finding& finding) const {
  const bool is_news =
      finding.kind == MANYLANE_FINDING_ADDED || finding.kind == MANYLANE_FINDING_MOVED;
  return finding.is_fault() && !(is_news && command == Command::update);
}

bool Report::ok() const {
  return !is_salvaged && std::ranges::none_of(
                             findings, [&](const Finding& finding) { return objects_to(finding); });
}

std::string Report::json() const {
  Json report = Json('{').flag("ok", ok());
  const auto add_list = [&](size_t kind) {
    Json list('[');
    for (const Finding& finding : findings) {
      if (finding.kind == kind) list.add(json_of(finding));
    }
    report.add(kKindNames[kind], list.closed());
  };
  for (size_t kind = 0; kind <= MANYLANE_FINDING_UNREADABLE; ++kind) add_list(kind);
  if (command == Command::update) add_list(MANYLANE_FINDING_ACCEPTED);
  if (command == Command::repair) add_list(MANYLANE_FINDING_REPAIRED);

  Json read_errors('[');
  Json moved_folders('[');
  Json details('[');
  std::set<std::pair<std::string, std::string>> folders;
  for (const Finding& finding : findings) {
    if (finding.kind == MANYLANE_FINDING_UNREADABLE) {
      read_errors.add(located(finding).text("reason", finding.detail).closed());
    } else if (!finding.detail.empty()) {
      Json detail = Json('{').text("kind", finding.kind_name()).text("path", finding.path);
      if (!finding.new_path.empty()) detail.text("to", finding.new_path);
      details.add(detail.text("detail", finding.detail).closed());
    }
    if (!finding.folder.empty() && folders.emplace(finding.folder, finding.new_folder).second) {
      moved_folders.add(move_of(finding.folder, finding.new_folder));
    }
  }
  report.add("moved_folders", moved_folders.closed())
      .add("read_errors", read_errors.closed())
      .add("details", details.closed());
  report.number("files", files)
      .number("links", links)
      .number("bytes", bytes)
      .flag("complete", is_complete && !is_salvaged);
  if (is_salvaged) report.flag("authenticated", false);
  if (!is_complete) {
    report.number("checked_files", checked_files)
        .number("checked_bytes", checked_bytes)
        .number("never_checked", never_checked);
    report.add("oldest_check", oldest_check != 0 ? std::to_string(oldest_check) : "null");
  }
  if (command == Command::update) report.text("old_fingerprint", old_fingerprint);
  return report.text("fingerprint", fingerprint).closed() + '\n';
}

}  // namespace manylane::archive
