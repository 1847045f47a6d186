#include "archive/comparison.hpp"

#include <algorithm>
#include <map>

#include "os/path.hpp"
#include "scan/pieces.hpp"
#include "support/function_ref.hpp"
#include "support/utf8.hpp"
#include "text/unicode.hpp"

namespace manylane::archive {
namespace {

using Pair = std::pair<const Entry*, Entry*>;  // as sealed, and as found
using KeyOf = FunctionRef<std::string(const Entry&)>;

enum class Ties : uint8_t { leave_unpaired, pair_in_order };

bool is_folder(const Entry& entry) { return entry.type == FileType::folder; }

bool is_readable(const Entry& entry) { return entry.type == FileType::file && !entry.failure; }

// An empty folder that has been filled is not missing, and one that has been emptied is not new.
bool is_folder_with_contents_in(const Entry& entry, std::span<const Entry> entries) {
  return is_folder(entry) && scan::has_entry_below(entries, entry.path);
}

// The keys that are not empty, sorted, each with its entry's place in the list.
template <class Pointer>
std::vector<std::pair<std::string, size_t>> sorted_keys(const std::vector<Pointer>& entries,
                                                        KeyOf key_of) {
  std::vector<std::pair<std::string, size_t>> keys;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (std::string key = key_of(*entries[i]); !key.empty()) keys.emplace_back(std::move(key), i);
  }
  std::ranges::sort(keys);
  return keys;
}

// Takes the entries whose keys are equal out of both lists.
std::vector<Pair> pair_up(std::vector<const Entry*>& lost, std::vector<Entry*>& extra, KeyOf key_of,
                          Ties ties) {
  std::vector<Pair> pairs;
  if (lost.empty() || extra.empty()) return pairs;
  const auto left = sorted_keys(lost, key_of);
  const auto right = sorted_keys(extra, key_of);
  const auto is_tied = [](const auto& keys, size_t i) {
    return (i > 0 && keys[i - 1].first == keys[i].first) ||
           (i + 1 < keys.size() && keys[i + 1].first == keys[i].first);
  };
  for (size_t l = 0, r = 0; l < left.size() && r < right.size();) {
    const int order = left[l].first.compare(right[r].first);
    if (order == 0 && (ties == Ties::pair_in_order || !(is_tied(left, l) || is_tied(right, r)))) {
      pairs.emplace_back(std::exchange(lost[left[l].second], nullptr),
                         std::exchange(extra[right[r].second], nullptr));
    }
    l += order <= 0 ? 1 : 0;
    r += order >= 0 ? 1 : 0;
  }
  std::erase(lost, nullptr);
  std::erase(extra, nullptr);
  return pairs;
}

std::string name_in_nfd(const Entry& entry) {
  return text::to_nfd(entry.path) + (is_folder(entry) ? "/" : "");
}

// All empty files are alike, so their contents say nothing.
std::string contents(const Entry& entry) {
  return entry.failure || entry.size == 0 ? "" : entry.digest;
}

std::string contents_and_name(const Entry& entry) {
  if (entry.failure || (entry.type == FileType::file && entry.digest.empty())) return "";
  return static_cast<char>(entry.type) + text::to_nfd(os::split_path(entry.path).name) + '/' +
         entry.digest + entry.target;
}

// The pieces of `size` bytes for which `is_wanted` holds.
std::vector<manylane_range> ranges_where(uint64_t size,
                                         FunctionRef<bool(uint64_t piece)> is_wanted) {
  std::vector<manylane_range> ranges;
  for (uint64_t begin = 0; begin < size; begin += scan::kPieceSize) {
    if (!is_wanted(begin / scan::kPieceSize)) continue;
    add_range(ranges, begin, begin + lesser<uint64_t>(scan::kPieceSize, size - begin));
  }
  return ranges;
}

std::vector<manylane_range> unreadable_ranges(const Entry& file) {
  return ranges_where(file.size, [&](uint64_t piece) {
    return scan::piece_digest(file, piece) == scan::kUnreadablePiece;
  });
}

std::vector<manylane_range> damaged_ranges(const Entry& sealed, const Entry& found) {
  return ranges_where(greater(sealed.size, found.size), [&](uint64_t piece) {
    const std::string_view digest = scan::piece_digest(found, piece);
    return digest != scan::kUnreadablePiece &&
           (digest.empty() || digest != scan::piece_digest(sealed, piece));
  });
}

// What no piece shows may lie anywhere.
std::vector<manylane_range> or_all(std::vector<manylane_range> ranges, uint64_t size) {
  if (ranges.empty() && size > 0) ranges.push_back({0, size});
  return ranges;
}

std::string describe(const Entry& entry) {
  switch (entry.type) {
    case FileType::folder: return "an empty folder";
    case FileType::link: return "a link to " + printable(entry.target);
    case FileType::special: return kSpecialDetail;
    default: return "";
  }
}

std::string change_of_size(uint64_t before, uint64_t now) {
  if (before == now) return "";
  return (now < before ? "cut from " : "grown from ") + std::to_string(before) + " to " +
         std::to_string(now) + " bytes";
}

// Finds the topmost folder that went with a moved entry, so that it can be told in one line.
void find_moved_folder(Finding& move, std::span<const Entry> found) {
  const std::string& from = move.path;
  const std::string& to = move.new_path;
  for (size_t end = from.find('/'); end != std::string::npos; end = from.find('/', end + 1)) {
    const std::string_view rest = std::string_view(from).substr(end);
    const std::string folder = from.substr(0, end);
    if (!to.ends_with(rest) || scan::has_path(found, folder)) continue;
    move.folder = folder;
    move.new_folder = to.substr(0, to.size() - rest.size());
    return;
  }
}

// A folder's line stands for several entries, or it says less than an entry's would.
void name_moved_folders(std::span<Finding> moves, std::span<const Entry> found) {
  std::map<std::pair<std::string, std::string>, size_t> counts;
  for (Finding& move : moves) {
    find_moved_folder(move, found);
    ++counts[{move.folder, move.new_folder}];
  }
  for (Finding& move : moves) {
    if (counts[{move.folder, move.new_folder}] == 1) move.folder = move.new_folder = {};
  }
}

}  // namespace

std::vector<Finding> compare(const Entry& sealed, const Entry& found) {
  std::vector<Finding> findings;
  const auto add = [&](manylane_finding_kind kind, std::string detail) -> Finding& {
    return findings.emplace_back(Finding{kind, sealed.path, std::move(detail)});
  };
  const auto add_change = [&](std::string detail) {
    add(MANYLANE_FINDING_CHANGED, std::move(detail)).ranges =
        or_all(damaged_ranges(sealed, found), greater(sealed.size, found.size));
  };
  if (sealed.path != found.path) {
    add(MANYLANE_FINDING_RESPELLED, "its name changed between NFC and NFD").new_path = found.path;
  }
  if (found.failure) {
    Finding& unreadable = add(MANYLANE_FINDING_UNREADABLE, found.failure.reason());
    if (found.failure.cause != scan::Failure::system) return findings;
    unreadable.ranges = unreadable_ranges(found);
    if (found.failure.os_error == EIO) unreadable.ranges = or_all(unreadable.ranges, found.size);
    if (!found.pieces.empty() && !damaged_ranges(sealed, found).empty()) {
      add_change(change_of_size(sealed.size, found.size));
    }
  } else if (found.type == FileType::special) {
    add(sealed.type == found.type ? MANYLANE_FINDING_SPECIAL : MANYLANE_FINDING_UNREADABLE,
        describe(found));
  } else if (sealed.type == FileType::link && found.type == FileType::link &&
             text::to_nfd(sealed.target) == text::to_nfd(found.target)) {
    if (sealed.target == found.target || sealed.path != found.path) return findings;
    add(MANYLANE_FINDING_RESPELLED, "its target changed between NFC and NFD").new_path = found.path;
  } else if (sealed.type != found.type || sealed.target != found.target) {
    add_change("now " + (found.type == FileType::file ? "a file" : describe(found)));
  } else if (sealed.size != found.size || sealed.digest != found.digest) {
    add_change(change_of_size(sealed.size, found.size));
  }
  return findings;
}

bool is_partly_intact(const Finding& change, const Entry& sealed) {
  return !change.ranges.empty() &&
         (change.ranges[0].begin > 0 || change.ranges[0].end < sealed.size);
}

Comparison::Comparison(std::span<const Entry> sealed, std::span<Entry> found)
    : sealed_(sealed), found_(found), sealed_for_(found.size()), found_for_(sealed.size()) {
  const auto pair = [&](const Entry* listed, const Entry* entry) {
    sealed_for_[entry - found.data()] = listed;
    found_for_[listed - sealed.data()] = entry;
  };
  auto next = sealed.begin();
  for (Entry& entry : found) {
    if (is_folder(entry) && entry.failure) unreadable_folders_.push_back(&entry);
    for (; next != sealed.end() && next->path < entry.path; ++next) lost_.push_back(&*next);
    if (next != sealed.end() && next->path == entry.path && is_folder(*next) == is_folder(entry)) {
      pair(&*next++, &entry);
    } else {
      extra_.push_back(&entry);
    }
  }
  for (; next != sealed.end(); ++next) lost_.push_back(&*next);

  const auto key_of = &name_in_nfd;
  for (const auto& [listed, entry] : pair_up(lost_, extra_, key_of, Ties::leave_unpaired)) {
    pair(listed, entry);
  }
}

std::vector<Entry*> Comparison::files_to_read() const {
  std::vector<uint64_t> lost_sizes;
  for (const Entry* entry : lost_) {
    if (is_readable(*entry)) lost_sizes.push_back(entry->size);
  }
  std::ranges::sort(lost_sizes);
  std::vector<Entry*> files = scan::pointers_to(found_);
  std::erase_if(files, [&](const Entry* file) {
    if (!is_readable(*file)) return true;
    const Entry* sealed = sealed_for(*file);
    return sealed != nullptr ? !is_readable(*sealed)
                             : !std::ranges::binary_search(lost_sizes, file->size);
  });
  return files;
}

void Comparison::copy_expected_digests() {
  for (Entry& file : found_) {
    const Entry* sealed = sealed_for(file);
    if (sealed != nullptr && !sealed->pieces.empty() && is_readable(file))
      file.digest = sealed->digest;
  }
}

std::vector<Finding> Comparison::findings() const {
  std::vector<Finding> findings;
  for (const Entry& entry : found_) {
    const Entry* sealed = sealed_for(entry);
    if (sealed != nullptr) std::ranges::move(compare(*sealed, entry), std::back_inserter(findings));
  }

  std::vector<const Entry*> lost;
  for (const Entry* entry : lost_) {
    if (const Entry* folder = unreadable_folder_above(entry->path)) {
      findings.push_back({MANYLANE_FINDING_UNREADABLE, entry->path, folder->failure.reason()});
    } else if (!is_folder_with_contents_in(*entry, found_)) {
      lost.push_back(entry);
    }
  }

  // Among files with the same contents, one that kept its name is the likeliest match.
  std::vector<Entry*> extra = extra_;
  std::erase_if(extra, [&](const Entry* entry) {
    return !entry->failure && is_folder_with_contents_in(*entry, sealed_);
  });
  const size_t first_move = findings.size();
  for (const auto key_of : {contents_and_name, contents}) {
    for (const auto& [sealed, found] : pair_up(lost, extra, key_of, Ties::pair_in_order)) {
      findings.push_back({MANYLANE_FINDING_MOVED, sealed->path, {}, found->path});
    }
  }
  name_moved_folders(std::span(findings).subspan(first_move), found_);

  for (const Entry* entry : lost) {
    findings.push_back({MANYLANE_FINDING_MISSING, entry->path, describe(*entry)});
  }
  for (const Entry* entry : extra) {
    if (is_folder(*entry) && entry->failure) {
      findings.push_back({MANYLANE_FINDING_UNREADABLE, entry->path, entry->failure.reason()});
    } else {
      findings.push_back({MANYLANE_FINDING_ADDED, entry->path,
                          entry->failure ? entry->failure.reason() : describe(*entry)});
    }
  }
  sort_findings(findings);
  return findings;
}

std::vector<Finding> Comparison::losses() const {
  std::vector<Finding> losses = findings();
  std::erase_if(losses, [](const Finding& finding) {
    return !finding.is_fault() || finding.kind == MANYLANE_FINDING_ADDED ||
           finding.kind == MANYLANE_FINDING_MOVED;
  });
  return losses;
}

const Entry* Comparison::unreadable_folder_above(std::string_view path) const {
  for (size_t end = path.find('/'); end != std::string_view::npos; end = path.find('/', end + 1)) {
    const std::string_view name = path.substr(0, end);
    const auto folder = std::ranges::lower_bound(unreadable_folders_, name, {}, &Entry::path);
    if (folder != unreadable_folders_.end() && (*folder)->path == name) return *folder;
  }
  return nullptr;
}

}  // namespace manylane::archive
