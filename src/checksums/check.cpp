// Lines are gathered in groups, so that their files share the lanes and memory stays bounded.
#include "checksums/check.hpp"

#include <algorithm>
#include <deque>
#include <unordered_set>

#include "checksums/comments.hpp"
#include "checksums/manifest_frame.hpp"
#include "checksums/spellings.hpp"
#include "scan/hash_files.hpp"
#include "scan/status.hpp"
#include "support/declassify.hpp"
#include "support/secret.hpp"
#include "support/utf8.hpp"
#include "text/digits.hpp"
#include "text/escapes.hpp"
#include "text/lines.hpp"
#include "text/unicode.hpp"

namespace manylane::checksums {
namespace {

using scan::Entry;

constexpr size_t kLinesInGroup = 32768;
constexpr size_t kBytesInGroup = size_t{8} << 20;
constexpr size_t kAlgorithmsInGroup = 64;

struct Item {
  uint64_t line = 0;
  ListAlgorithms::Choice choice;
  ListLine listed;
  Entry entry;
  bool is_hashed = false;
};

bool names_nothing(const Entry& entry) { return means_no_such_file(entry.failure.os_error); }

std::string as_listed(const std::string& name) {
  return text::needs_escapes(name) ? '\\' + text::escape(name) : name;
}

// Without what editors and shells add: blanks, quotes, a no-break space, Ctrl-Z, a comment.
std::string trimmed(std::string name) {
  constexpr std::string_view kLitter = " \t\r\x1a\"'";
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  name.resize(lesser(name.size(), name.find(" #")));
  if (name.ends_with(kNoBreakSpace)) name.resize(name.size() - kNoBreakSpace.size());
  name.resize(name.find_last_not_of(kLitter) + 1);
  return name.erase(0, name.find_first_not_of(kLitter));
}

class Checker {
 public:
  Checker(bool is_standard_input, ListAlgorithms& algorithms, OnResult report,
          runtime::Progress& progress, const runtime::Options& options)
      : is_standard_input_(is_standard_input),
        algorithms_(algorithms),
        report_(report),
        progress_(progress),
        options_(options) {}

  // False if the line is malformed.
  bool add(std::string_view line, uint64_t number, bool is_of_manifest = false) {
    Item& item = items_.emplace_back(Item{number});
    bytes_ += line.size();
    std::optional<ListLine> parsed = parse_list_line(line);
    if (!parsed) return false;
    item.choice = algorithms_.choose(*parsed);
    if (item.choice.algorithm == nullptr) return false;
    item.listed = std::move(*parsed);
    settle_name(item.listed);
    if (const std::string objection = is_of_manifest ? here_.objection_to(item.listed.name) : "";
        !objection.empty()) {
      const std::string name = std::move(item.listed.name);
      items_.pop_back();
      report_fault(number, name, EINVAL, objection);
      return true;
    }
    item.entry = scan::named_entry(item.listed.name);
    listed_names_.insert(std::hash<std::string>()(item.listed.name));
    if (item.listed.name == "-") item.entry.descriptor = os::kStandardInput;
    if (is_standard_input_ && item.entry.descriptor == os::kStandardInput) {
      item.choice = {nullptr, "it names standard input, which the list comes from"};
    }
    return item.choice.algorithm != nullptr;
  }

  void flush_if_full() {
    if (items_.size() == kLinesInGroup || bytes_ >= kBytesInGroup ||
        algorithms_.size() >= kAlgorithmsInGroup) {
      flush();
    }
  }

  void flush() {
    find_files();
    report_ready();
    while (reported_ < items_.size()) hash_all_of(*items_[reported_].choice.algorithm);
    items_.clear();
    algorithms_.clear();
    spellings_ = {};
    bytes_ = reported_ = 0;
  }

  // A file that stood in for a missing one may have had its own line in a later group.
  void finish() {
    flush();
    for (const auto& [line, name, path] : stand_ins_) {
      if (is_listed(path)) report_fault(line, name, ENOENT);
    }
  }

  // A manifest's link or empty folder. It has no result unless it is at fault.
  void check_other(uint64_t line, const std::string& name,
                   const std::optional<std::string>& target) {
    if (const std::string objection = here_.objection_to(name); !objection.empty())
      return report_fault(line, name, EINVAL, objection);
    const std::string path = spellings_.find(name).value_or(name);
    const std::optional<os::Status> status = here_.link_status(path.c_str());
    if (!status) return report_fault(line, name, errno);
    const bool matches =
        target ? text::to_nfd(here_.read_link(path.c_str()).value_or("")) == text::to_nfd(*target)
               : status->type == os::FileType::folder;
    if (!matches) report_fault(line, name, 0);
  }

 private:
  struct StandIn {
    uint64_t line;
    std::string name;
    std::string path;
  };

  [[nodiscard]] bool is_listed(const std::string& path) const {
    return listed_names_.contains(std::hash<std::string>()(path));
  }

  // A mismatch, if there is no errno.
  void report_fault(uint64_t line, const std::string& name, int os_error,
                    const std::string& reason = {}) {
    flush();
    const std::string message =
        printable(name) + ": " + (reason.empty() ? os::describe_error(os_error) : reason);
    report_({.verdict = os_error != 0 ? MANYLANE_VERDICT_UNREADABLE : MANYLANE_VERDICT_MISMATCH,
             .line = line,
             .name = name.c_str(),
             .escaped_name = as_listed(name).c_str(),
             .message = os_error != 0 ? message.c_str() : nullptr,
             .os_error = os_error});
  }

  // After a line with one blank alone, GNU takes a marker for the start of the name.
  void settle_name(ListLine& line) {
    if (line.tag.empty() && line.marker == 0) has_single_blanks_ = true;
    if (has_single_blanks_ && line.marker != 0 && spellings_.find(line.marker + line.name)) {
      line.name.insert(0, 1, std::exchange(line.marker, 0));
    }
  }

  void find_files() {
    std::vector<Entry*> entries;
    for (Item& item : items_) {
      if (item.choice.algorithm != nullptr) entries.push_back(&item.entry);
    }
    scan::read_status(entries, here_, progress_, options_);
    std::vector<Entry*> respelled;
    for (Item& item : items_) {
      if (!names_nothing(item.entry)) continue;
      progress_.advance(0);
      const ListLine& line = item.listed;
      std::optional<std::string> path = spellings_.find(line.name);
      if (!path && line.marker != 0) path = spellings_.find(line.marker + line.name);
      if (!path || is_listed(*path)) continue;
      stand_ins_.push_back({item.line, line.name, *path});
      respelled.push_back(&(item.entry = scan::named_entry(std::move(*path))));
    }
    scan::read_status(respelled, here_, progress_, options_);
    progress_.add_to_totals(scan::total_size(entries), entries.size());
  }

  void hash_all_of(const hash::Algorithm& algorithm) {
    std::vector<Item*> items;
    std::vector<Entry*> entries;
    for (Item& item : items_) {
      if (item.choice.algorithm != &algorithm) continue;
      items.push_back(&item);
      entries.push_back(&item.entry);
    }
    auto next = items.begin();
    scan::hash_files(entries, {algorithm, options_, progress_, here_}, [&](Entry& /*entry*/) {
      (*next++)->is_hashed = true;
      report_ready();
    });
  }

  void report_ready() {
    for (; reported_ < items_.size(); ++reported_) {
      const Item& item = items_[reported_];
      if (item.choice.algorithm == nullptr) {
        report_malformed(item);
      } else if (item.is_hashed) {
        report_file(item);
      } else {
        return;
      }
    }
  }

  void report_malformed(const Item& item) const {
    const auto& [algorithm, objection, blames_tag] = item.choice;
    std::string message = "improperly formatted " + algorithms_.untagged_tag() + " checksum line";
    if (blames_tag) message += ": " + objection;
    report_({.verdict = blames_tag ? MANYLANE_VERDICT_UNUSABLE_TAG : MANYLANE_VERDICT_MALFORMED,
             .line = item.line,
             .message = message.c_str(),
             .reason = objection.empty() ? nullptr : objection.c_str()});
  }

  struct Oddity {
    const char* words = nullptr;
    bool may_mean_another_file = false;
  };

  // What an editor, or damage to the list, may have done to a name that names nothing.
  Oddity oddity_of(const Item& item) {
    const std::string& name = item.listed.name;
    const bool has_cr = name.find('\r') != std::string::npos;
    const char* words = has_cr                 ? "has a CR, as from mixed line ends"
                        : name.ends_with(' ')  ? "ends with a space"
                        : name.ends_with('\t') ? "ends with a tab"
                                               : nullptr;
    // A tagged name ends at the last parenthesis, which is the hidden line's.
    const std::string ending =
        item.listed.tag.empty() || has_cr ? "" : ") = " + text::to_hex(item.listed.digest);
    if (hides_a_line(name + ending, algorithms_)) {
      return {has_cr ? words : "has another line in it", true};
    }
    if (!is_utf8(name)) return {"is not UTF-8, as from a list saved in another encoding", true};
    const std::string core = trimmed(name);
    if (core == name || !spellings_.find(core)) return {words};
    return {words != nullptr ? words : "has stray characters around it", true};
  }

  void report_file(const Item& item) {
    const Entry& entry = item.entry;
    const std::string& name = item.listed.name;
    const std::string escaped = as_listed(name);
    manylane_check_result result{.line = item.line,
                                 .name = name.c_str(),
                                 .escaped_name = escaped.c_str(),
                                 .found_as = entry.path != name ? entry.path.c_str() : nullptr,
                                 .os_error = entry.failure.os_error,
                                 .assumed_algorithm = item.listed.tag.empty()
                                                          ? item.choice.algorithm->name.c_str()
                                                          : nullptr};
    std::string message;
    if (entry.failure) {
      message = entry.failure.error(name).what();
      const Oddity oddity = names_nothing(entry) ? oddity_of(item) : Oddity{};
      if (oddity.words != nullptr) message.append(" (the listed name ").append(oddity.words) += ')';
      // Or the caller would pass it over as a missing file.
      if (oddity.may_mean_another_file) result.os_error = 0;
      result.verdict = MANYLANE_VERDICT_UNREADABLE;
      result.message = message.c_str();
    } else if (!declassified(equal_in_constant_time(entry.digest.data(), item.listed.digest.data(),
                                                    item.listed.digest.size()))) {
      result.verdict = MANYLANE_VERDICT_MISMATCH;
    }
    report_(result);
  }

  bool is_standard_input_;
  ListAlgorithms& algorithms_;
  OnResult report_;
  runtime::Progress& progress_;
  const runtime::Options& options_;
  os::Folder here_;
  Spellings spellings_;
  std::deque<Item> items_;
  std::unordered_set<size_t> listed_names_;  // their hashes
  std::vector<StandIn> stand_ins_;
  size_t bytes_ = 0;
  size_t reported_ = 0;
  bool has_single_blanks_ = false;
};

using Line = std::optional<std::string_view>;

void check_manifest(text::LineReader& lines, Line line, ManifestFrame& frame, Checker& checker) {
  uint64_t first_unusable = 0;
  std::optional<std::string> link;
  for (; line; line = lines.next()) {
    if (!frame.admit(*line)) continue;
    frame.hash(*line);
    frame.hash("\n");
    if (line->starts_with(kLinkMark)) link = marked_name(*line, kLinkMark);
    if (const auto target = marked_name(*line, kTargetMark); target && link) {
      checker.check_other(lines.line_number(), *link, target);
    }
    if (const auto folder = marked_name(*line, kFolderMark)) {
      checker.check_other(lines.line_number(), *folder, std::nullopt);
    }
    if (line->starts_with('#')) continue;
    if (!checker.add(*line, lines.line_number(), true) && first_unusable == 0) {
      first_unusable = lines.line_number();
    }
    checker.flush_if_full();
  }
  frame.authenticate();
  checker.finish();
  if (first_unusable == 0) return;
  throw os::file_error(MANYLANE_ERROR_FORMAT, lines.name(),
                       "line " + std::to_string(first_unusable) +
                           " of the manifest cannot be used, so a file would go unchecked");
}

void check_plain_list(text::LineReader& lines, Line line, CommentFilter& comments,
                      Checker& checker) {
  for (; line; line = lines.next()) {
    if (line->starts_with(kClosingMark) || line->starts_with(kManifestMark)) {
      throw os::file_error(
          MANYLANE_ERROR_FORMAT, lines.name(),
          "has a manifest's lines, but does not start with its first line: it was edited");
    }
    if (const Line rest = comments.filter(*line)) checker.add(*rest, lines.line_number());
    checker.flush_if_full();
  }
  checker.finish();
}

}  // namespace

void check_list(const char* list, const char* algorithm, manylane_parameters parameters,
                unsigned flags, OnResult report, const runtime::Options& options) {
  runtime::Progress progress(options);
  const bool is_standard_input = list == nullptr || os::input_named(list) == os::kStandardInput;
  os::Reader reader(is_standard_input ? os::File::borrow(os::kStandardInput) : os::open_input(list),
                    list != nullptr ? list : "standard input", {progress.tick()});
  using Ends = text::LineReader::Ends;
  text::LineReader lines(reader, flags == MANYLANE_LIST_ZERO ? Ends::nul : Ends::newline);
  const Line first = lines.next();

  // A manifest's key is that of its closing line, and its other lines have none.
  std::optional<ManifestFrame> frame;
  if (first && first->starts_with(kManifestMark)) {
    const manylane_span key = std::exchange(parameters.key, {});
    frame.emplace(lines.name(), std::string_view(static_cast<const char*>(key.data), key.size),
                  options);
  }
  ListAlgorithms algorithms(algorithm, parameters);
  Checker checker(is_standard_input, algorithms, report, progress, options);
  if (frame) return check_manifest(lines, first, *frame, checker);

  CommentFilter comments(algorithms);
  check_plain_list(lines, first, comments, checker);
  if (!comments.has_seen_armour()) return;
  report({.verdict = MANYLANE_VERDICT_UNCHECKED_SEAL,
          .line = lines.line_number(),
          .message = "the list's PGP signature was not checked; gpg --verify does that"});
}

}  // namespace manylane::checksums
