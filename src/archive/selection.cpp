#include "archive/selection.hpp"

#include <algorithm>

#include "os/path.hpp"
#include "text/lines.hpp"
#include "text/unicode.hpp"

namespace manylane::archive {
namespace {

// As a shell completes it, a path may have "./" in front and "/" behind.
std::string tidied(std::string_view path) {
  if (path.empty() || path[0] == '/') {
    throw os::file_error(MANYLANE_ERROR_ARGUMENT, path.empty() ? "''" : path,
                         "give a path relative to the sealed folder");
  }
  std::string tidy;
  while (!path.empty()) {
    const std::string_view part = text::take_until(path, '/');
    if (part != ".") tidy = os::join_path(tidy, part);
  }
  return text::to_nfd(tidy);
}

}  // namespace

Selection::Selection(std::span<const std::string> paths) {
  for (const std::string& path : paths) paths_.push_back(tidied(path));
  std::ranges::sort(paths_);
  paths_.erase(std::unique(paths_.begin(), paths_.end()), paths_.end());
}

const std::string* Selection::find_cover(std::string_view path, size_t least_size) const {
  for (size_t end = least_size; end <= path.size(); ++end) {
    if (end != 0 && end != path.size() && path[end] != '/') continue;
    const auto found = std::lower_bound(paths_.begin(), paths_.end(), path.substr(0, end));
    if (found != paths_.end() && *found == path.substr(0, end)) return &*found;
  }
  return nullptr;
}

bool Selection::names(std::string_view path) const {
  return !is_empty() && std::ranges::binary_search(paths_, text::to_nfd(path));
}

bool Selection::covers(std::string_view path) const {
  return !is_empty() && find_cover(text::to_nfd(path), 0) != nullptr;
}

bool Selection::leads_through(std::string_view folder) const {
  const std::string prefix = text::to_nfd(folder) + '/';
  const auto below = std::ranges::lower_bound(paths_, prefix);
  return below != paths_.end() && below->starts_with(prefix);
}

void Selection::require_matches(std::span<const Entry> some, std::span<const Entry> others) const {
  if (is_empty()) return;
  std::vector<bool> has_match(paths_.size());
  has_match[0] = paths_[0].empty();
  for (const std::span<const Entry> entries : {some, others}) {
    for (const Entry& entry : entries) {
      const std::string path = text::to_nfd(entry.path);
      for (const std::string* cover = find_cover(path, 0); cover != nullptr;
           cover = find_cover(path, cover->size() + 1)) {
        has_match[cover - paths_.data()] = true;
      }
    }
  }
  for (size_t i = 0; i < paths_.size(); ++i) {
    if (has_match[i]) continue;
    throw os::file_error(MANYLANE_ERROR_ARGUMENT, paths_[i],
                         "the archive has no such path; give one relative to the sealed folder");
  }
}

}  // namespace manylane::archive
