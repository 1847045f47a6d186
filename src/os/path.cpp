#include "os/path.hpp"

#include "os/folder.hpp"

namespace manylane::os {

PathParts split_path(const std::string& path) {
  const size_t start = name_start(path);
  return {start == 0 ? "." : path.substr(0, start), path.substr(start)};
}

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path;
  path.reserve(folder.size() + 1 + name.size());
  path += folder;
  if (!name.empty() && name_start(folder) != folder.size()) path += '/';
  path += name;
  return path;
}

std::string follow_links(std::string path) {
  constexpr int kLongestChain = 40;  // as in Linux
  for (int i = 0; i < kLongestChain; ++i) {
    const std::optional<std::string> target = Folder().read_link(path.c_str());
    if (!target) break;
    path = link_destination(path, *target);
  }
  return with_listed_name(std::move(path));
}

bool is_within(std::string_view path, std::string_view folder) {
  if (folder.ends_with('/')) folder.remove_suffix(1);
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

}  // namespace manylane::os
