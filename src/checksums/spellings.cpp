#include "checksums/spellings.hpp"

#include <algorithm>

#include "os/folder.hpp"
#include "text/unicode.hpp"

namespace manylane::checksums {
namespace {

// Anything but its absence is for the read to report.
bool may_exist(const std::string& path) {
  return os::Folder().link_status(path.c_str()) || !means_no_such_file(errno);
}

}  // namespace

bool means_no_such_file(int os_error) {
  return os_error == ENOENT || os_error == ENOTDIR || os_error == ENAMETOOLONG;
}

std::optional<std::string> Spellings::find(const std::string& name) {
  std::string slashed = name;
  std::ranges::replace(slashed, '\\', '/');
  std::optional<std::string> found = find_in_any_form(name);
  return found || slashed == name ? found : find_in_any_form(slashed);
}

std::optional<std::string> Spellings::find_in_any_form(const std::string& name) {
  if (may_exist(name)) return name;
  std::string path;
  for (size_t start = 0; start <= name.size();) {
    if (start > 0) path += '/';
    std::string part = name.substr(start, name.find('/', start) - start);
    start += part.size() + 1;
    if (!part.empty() && !may_exist(path + part)) {
      const Names& names = names_in(path.empty() ? "." : path);
      part = text::to_nfd(part);
      if (const auto found = names.find(part); found != names.end()) part = found->second;
      if (!may_exist(path + part)) return std::nullopt;
    }
    path += part;
  }
  return may_exist(path) ? std::optional(path) : std::nullopt;
}

const Spellings::Names& Spellings::names_in(const std::string& folder) {
  const auto [names, is_new] = folders_.try_emplace(folder);
  auto listing = is_new ? os::Listing::open({}, folder, os::Links::follow) : std::nullopt;
  while (const auto child = listing ? listing->next() : std::nullopt) {
    const std::string_view name = child->name;
    if (!text::is_ascii(name)) names->second.emplace(text::to_nfd(name), name);
  }
  return names->second;
}

}  // namespace manylane::checksums
