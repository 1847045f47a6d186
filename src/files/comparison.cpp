#include "files/comparison.hpp"

#include <algorithm>

#include "files/names.hpp"
#include "files/path_parts.hpp"
#include "files/pieces.hpp"
#include "files/unicode.hpp"

namespace manylane::files {
namespace {

using Pair = Comparison::Pair;
using KeyOf = FunctionRef<std::string(const Entry&)>;

enum class Ties : uint8_t { leave_unpaired, pair_in_order };

bool is_folder(const Entry& entry) { return entry.type == EntryType::folder; }

bool is_readable(const Entry& entry) { return entry.type == EntryType::file && !entry.failure; }

// An empty folder that has been filled is not missing, and one that has been emptied is not new.
bool is_folder_with_contents_in(const Entry& entry, std::span<const Entry> entries) {
  if (!is_folder(entry)) return false;
  const std::string prefix = entry.path + '/';
  const auto below = std::ranges::lower_bound(entries, prefix, {}, &Entry::path);
  return below != entries.end() && below->path.starts_with(prefix);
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
      pairs.push_back({std::exchange(lost[left[l].second], nullptr),
                       std::exchange(extra[right[r].second], nullptr)});
    }
    l += order <= 0 ? 1 : 0;
    r += order >= 0 ? 1 : 0;
  }
  std::erase(lost, nullptr);
  std::erase(extra, nullptr);
  return pairs;
}

std::string name_in_nfc(const Entry& entry) {
  return compose_hangul(entry.path) + (is_folder(entry) ? "/" : "");
}

std::string contents(const Entry& entry) { return entry.failure ? "" : entry.digest; }

std::string contents_and_name(const Entry& entry) {
  return contents(entry).empty() ? "" : entry.digest + split_path(entry.path).name;
}

std::string describe(const Entry& entry) {
  switch (entry.type) {
    case EntryType::folder: return "an empty folder";
    case EntryType::link: return "a link to " + printable(entry.target);
    case EntryType::special: return kSpecialDetail;
    default: return "";
  }
}

std::string change_of_size(uint64_t before, uint64_t now) {
  if (before == now) return "";
  return (now < before ? "cut from " : "grown from ") + std::to_string(before) + " to " +
         std::to_string(now) + " bytes";
}

void compare(const Entry& sealed, const Entry& found, std::vector<Finding>& findings) {
  const auto add = [&](manylane_finding_kind kind, std::string detail) -> Finding& {
    return findings.emplace_back(Finding{kind, sealed.path, std::move(detail)});
  };
  if (sealed.path != found.path) {
    add(MANYLANE_FINDING_RESPELLED, "its Hangul changed between NFC and NFD").new_path = found.path;
  }
  if (found.failure) {
    add(MANYLANE_FINDING_UNREADABLE, found.failure.reason());
  } else if (found.type == EntryType::special) {
    add(sealed.type == found.type ? MANYLANE_FINDING_SPECIAL : MANYLANE_FINDING_UNREADABLE,
        describe(found));
  } else if (sealed.type != found.type || sealed.target != found.target) {
    add(MANYLANE_FINDING_CHANGED,
        "now " + (found.type == EntryType::file ? "a file" : describe(found)))
        .ranges = damaged_ranges(sealed, found);
  } else if (sealed.size != found.size || sealed.digest != found.digest) {
    add(MANYLANE_FINDING_CHANGED, change_of_size(sealed.size, found.size)).ranges =
        damaged_ranges(sealed, found);
  }
}

}  // namespace

Comparison::Comparison(std::span<const Entry> sealed, std::span<Entry> found)
    : sealed_(sealed), found_(found) {
  pairs_.reserve(lesser(sealed.size(), found.size()));
  auto next = sealed.begin();
  for (Entry& entry : found) {
    if (is_folder(entry) && entry.failure) unreadable_folders_.push_back(&entry);
    for (; next != sealed.end() && next->path < entry.path; ++next) lost_.push_back(&*next);
    if (next != sealed.end() && next->path == entry.path && is_folder(*next) == is_folder(entry)) {
      pairs_.push_back({&*next++, &entry});
    } else {
      extra_.push_back(&entry);
    }
  }
  for (; next != sealed.end(); ++next) lost_.push_back(&*next);

  const auto key_of = [](const Entry& entry) { return name_in_nfc(entry); };
  for (const Pair& pair : pair_up(lost_, extra_, key_of, Ties::leave_unpaired)) {
    pairs_.push_back(pair);
  }
}

std::vector<Entry*> Comparison::files_to_read() const {
  std::vector<Entry*> files;
  files.reserve(pairs_.size());
  for (const auto& [sealed, found] : pairs_) {
    if (is_readable(*sealed) && is_readable(*found)) files.push_back(found);
  }
  std::vector<uint64_t> lost_sizes;
  for (const Entry* entry : lost_) {
    if (is_readable(*entry)) lost_sizes.push_back(entry->size);
  }
  std::ranges::sort(lost_sizes);
  for (Entry* entry : extra_) {
    if (is_readable(*entry) && std::ranges::binary_search(lost_sizes, entry->size)) {
      files.push_back(entry);
    }
  }
  if (!std::ranges::is_sorted(files)) std::ranges::sort(files);
  return files;
}

void Comparison::copy_expected_digests() {
  for (const auto& [sealed, found] : pairs_) {
    if (!sealed->pieces.empty() && is_readable(*found)) found->digest = sealed->digest;
  }
}

std::vector<Finding> Comparison::findings() const {
  std::vector<Finding> findings;
  for (const auto& [sealed, found] : pairs_) compare(*sealed, *found, findings);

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
  for (const auto key_of : {contents_and_name, contents}) {
    for (const auto& [sealed, found] : pair_up(lost, extra, key_of, Ties::pair_in_order)) {
      findings.push_back({MANYLANE_FINDING_MOVED, sealed->path, {}, found->path});
    }
  }

  for (const Entry* entry : lost) {
    findings.push_back({MANYLANE_FINDING_MISSING, entry->path, describe(*entry)});
  }
  for (const Entry* entry : extra) {
    if (is_folder(*entry) && entry->failure) {
      findings.push_back({MANYLANE_FINDING_UNREADABLE, entry->path, entry->failure.reason()});
    } else if (!is_folder_with_contents_in(*entry, sealed_)) {
      findings.push_back({MANYLANE_FINDING_ADDED, entry->path,
                          entry->failure ? entry->failure.reason() : describe(*entry)});
    }
  }
  std::ranges::sort(findings, {}, [](const Finding& finding) {
    return std::pair<int, std::string_view>(finding.kind, finding.path);
  });
  return findings;
}

const Entry* Comparison::unreadable_folder_above(std::string_view path) const {
  const auto path_of = [](const Entry* entry) { return std::string_view(entry->path); };
  for (size_t end = path.find('/'); end != std::string_view::npos; end = path.find('/', end + 1)) {
    const std::string_view name = path.substr(0, end);
    const auto folder = std::ranges::lower_bound(unreadable_folders_, name, {}, path_of);
    if (folder != unreadable_folders_.end() && (*folder)->path == name) return *folder;
  }
  return nullptr;
}

}  // namespace manylane::files
