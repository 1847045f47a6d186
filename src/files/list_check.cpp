// Lines are gathered in groups, so that their files share the lanes and memory stays bounded.
#include "files/list_check.hpp"

#include <unistd.h>

#include <algorithm>
#include <deque>

#include "files/envelope.hpp"
#include "files/manifest.hpp"
#include "files/names.hpp"
#include "files/reading.hpp"
#include "files/survey.hpp"
#include "files/unicode.hpp"
#include "support/declassify.hpp"
#include "support/secret.hpp"

namespace manylane::files {
namespace {

constexpr size_t kLinesInGroup = 32768;
constexpr size_t kBytesInGroup = size_t{8} << 20;
constexpr size_t kAlgorithmsInGroup = 64;

struct Item {
  uint64_t line = 0;
  ListAlgorithms::Choice choice;
  std::string name;
  std::string expected;
  Entry entry;
  bool is_hashed = false;
};

// A path from Windows is a single name here, and decomposed Hangul is three times as long, so
// either may be too long to be looked for.
bool names_nothing(const Entry& entry) {
  const int error = entry.failure.os_error;
  return error == ENOENT || error == ENOTDIR || error == ENAMETOOLONG;
}

bool is_utf8(std::string_view name) {
  while (!name.empty()) {
    if (is_stray_byte(take_character(name))) return false;
  }
  return true;
}

// What an editor may have done to a name. Null if it shows nothing of the kind.
const char* oddity_of(std::string_view name) {
  if (name.find('\r') != std::string_view::npos) return "has a CR, as from mixed line ends";
  if (name.ends_with(' ')) return "ends with a space";
  if (name.ends_with('\t')) return "ends with a tab";
  return is_utf8(name) ? nullptr : "is not UTF-8, as from a list saved in another encoding";
}

// After a CR there may be whole lines, of a list with other line ends that was joined to this one.
bool may_hide_lines(std::string_view name) {
  return name.find('\r') < name.find_last_not_of("\r \t") + 1;
}

std::string without_stray_ending(std::string_view name) {
  name = name.substr(0, name.find('\r'));
  return std::string(name.substr(0, name.find_last_not_of(" \t") + 1));
}

// How the name may be spelled here, if the list was written on Windows or on a Mac.
std::vector<std::string> other_spellings(const std::string& name) {
  std::string slashed = name;
  std::ranges::replace(slashed, '\\', '/');
  std::vector<std::string> spellings;
  for (std::string spelling : {slashed, compose_hangul(name), decompose_hangul(name),
                               compose_hangul(slashed), decompose_hangul(slashed)}) {
    if (spelling != name) spellings.push_back(std::move(spelling));
  }
  return spellings;
}

// Lists that were joined keep their BOMs. A comment with a CR inside may hide other lines, so it is
// left to be found malformed.
std::optional<std::string_view> to_be_checked(std::string_view line) {
  if (line.starts_with(kUtf8Bom)) line.remove_prefix(kUtf8Bom.size());
  if (is_comment(line) && line.find('\r') >= line.find_last_not_of('\r')) return std::nullopt;
  return line;
}

class Checker {
 public:
  Checker(bool is_standard_input, ListAlgorithms& algorithms,
          FunctionRef<void(const manylane_check_result&)> report, const engine::Options& options)
      : is_standard_input_(is_standard_input),
        algorithms_(algorithms),
        report_(report),
        options_(options),
        progress_(options) {}

  void add(std::string_view line, uint64_t number) {
    Item& item = items_.emplace_back(Item{number});
    std::optional<ListLine> parsed = parse_list_line(line);
    if (parsed && !(is_standard_input_ && parsed->name == "-")) {
      item.choice = algorithms_.choose(*parsed);
    }
    if (item.choice.algorithm != nullptr) {
      item.name = item.entry.path = std::move(parsed->name);
      item.expected = std::move(parsed->digest);
      if (item.name == "-") item.entry.descriptor = STDIN_FILENO;
      bytes_ += line.size();
    } else if (first_malformed_line_ == 0) {
      first_malformed_line_ = number;
    }
    if (items_.size() == kLinesInGroup || bytes_ >= kBytesInGroup ||
        algorithms_.size() >= kAlgorithmsInGroup) {
      flush();
    }
  }

  // 0 if there is none.
  [[nodiscard]] uint64_t first_malformed_line() const { return first_malformed_line_; }

  void flush() {
    find_files();
    report_ready();
    while (reported_ < items_.size()) hash_all_of(*items_[reported_].choice.algorithm);
    items_.clear();
    algorithms_.clear();
    bytes_ = reported_ = 0;
  }

 private:
  void find_files() {
    std::vector<Entry*> entries;
    for (Item& item : items_) {
      if (item.choice.algorithm != nullptr) entries.push_back(&item.entry);
    }
    survey(entries, {}, progress_, options_);
    for (Entry* entry : entries) {
      if (!names_nothing(*entry)) continue;
      if (std::optional<Entry> other = first_found(other_spellings(entry->path))) {
        *entry = std::move(*other);
      }
    }
    progress_.add_to_totals(total_size(entries), entries.size());
  }

  [[nodiscard]] std::optional<Entry> first_found(std::vector<std::string> paths) {
    for (std::string& path : paths) {
      Entry entry{.path = std::move(path)};
      Entry* const one[] = {&entry};
      survey(one, {}, progress_, options_);
      if (!names_nothing(entry)) return entry;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool exists_in_any_spelling(const std::string& name) {
    return first_found({name}) || first_found(other_spellings(name));
  }

  [[nodiscard]] bool may_mean_another_file(const std::string& name) {
    return !is_utf8(name) || may_hide_lines(name) ||
           exists_in_any_spelling(without_stray_ending(name));
  }

  void hash_all_of(const modes::Algorithm& algorithm) {
    std::vector<Item*> items;
    std::vector<Entry*> entries;
    for (Item& item : items_) {
      if (item.choice.algorithm != &algorithm) continue;
      items.push_back(&item);
      entries.push_back(&item.entry);
    }
    auto next = items.begin();
    hash_entries(entries, {algorithm, options_, progress_}, [&](Entry& /*entry*/) {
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
    const std::string& objection = item.choice.objection;
    std::string message = "improperly formatted " + algorithms_.untagged_tag() + " checksum line";
    if (!objection.empty()) message += ": " + objection;
    report_(
        {.verdict = objection.empty() ? MANYLANE_VERDICT_MALFORMED : MANYLANE_VERDICT_UNUSABLE_TAG,
         .line = item.line,
         .message = message.c_str()});
  }

  void report_file(const Item& item) {
    const Entry& entry = item.entry;
    const std::string escaped = needs_escapes(item.name) ? '\\' + escape(item.name) : item.name;
    manylane_check_result result{.line = item.line,
                                 .name = item.name.c_str(),
                                 .escaped_name = escaped.c_str(),
                                 .found_as = entry.path != item.name ? entry.path.c_str() : nullptr,
                                 .os_error = entry.failure.os_error};
    std::string message;
    if (entry.failure) {
      message = entry.failure.error(item.name).what();
      if (const char* oddity = names_nothing(entry) ? oddity_of(item.name) : nullptr) {
        message.append(" (the listed name ").append(oddity) += ')';
        // Or the caller would pass it over as a missing file.
        if (may_mean_another_file(item.name)) result.os_error = 0;
      }
      result.verdict = MANYLANE_VERDICT_UNREADABLE;
      result.message = message.c_str();
    } else if (!declassified(equal_in_constant_time(entry.digest.data(), item.expected.data(),
                                                    item.expected.size()))) {
      result.verdict = MANYLANE_VERDICT_MISMATCH;
    }
    report_(result);
  }

  bool is_standard_input_;
  ListAlgorithms& algorithms_;
  FunctionRef<void(const manylane_check_result&)> report_;
  const engine::Options& options_;
  engine::Progress progress_;
  std::deque<Item> items_;
  size_t bytes_ = 0;
  size_t reported_ = 0;
  uint64_t first_malformed_line_ = 0;
};

}  // namespace

void check_list(LineReader& list, bool is_standard_input, ListAlgorithms& algorithms,
                FunctionRef<void(const manylane_check_result&)> report,
                const engine::Options& options) {
  Checker checker(is_standard_input, algorithms, report, options);
  std::optional<Envelope> manifest;
  bool follows_size = false;
  while (const std::optional<std::string_view> line = list.next()) {
    if (list.line_number() == 1 && line->starts_with(kManifestMark)) {
      manifest.emplace(list.name(), std::string_view(), options);
    }
    if (manifest && manifest->admit(*line)) {
      manifest->hash(*line);
      manifest->hash("\n");
    } else if (!manifest && line->starts_with(kClosingMark)) {
      throw file_error(MANYLANE_ERROR_FORMAT, list.name(),
                       "has a manifest's closing line, but not its first line: it was edited");
    }
    // After a size, a comment is a file's line that was damaged or lost.
    const auto rest = follows_size ? line : to_be_checked(*line);
    if (rest) checker.add(*rest, list.line_number());
    follows_size = manifest && line->starts_with(kSizeMark);
  }
  const bool is_keyed = manifest && manifest->is_keyed();
  if (manifest && !is_keyed) manifest->authenticate();
  checker.flush();
  // Without the key, nothing else would show that a file's line was damaged.
  if (is_keyed && checker.first_malformed_line() != 0) {
    throw file_error(MANYLANE_ERROR_FORMAT, list.name(),
                     "line " + std::to_string(checker.first_malformed_line()) +
                         " of the manifest cannot be used, so a file would go unchecked");
  }
  if (is_keyed) {
    report({.verdict = MANYLANE_VERDICT_UNCHECKED_SEAL,
            .line = list.line_number(),
            .message = "the closing line is keyed and was not checked; verifying the folder does"});
  }
}

}  // namespace manylane::files
