// Taking paths apart, joining them, and following their links. A path is UTF-8 on Windows, where
// "\" divides its parts as "/" does; those that come from here have "/".
#pragma once

#include <string>
#include <string_view>

namespace manylane::os {

struct PathParts {
  std::string folder;  // "." if the path has none
  std::string name;
};

// Where the last part begins, after a slash or a drive.
size_t name_start(std::string_view path);
bool is_absolute(std::string_view path);

// On Windows, a file answers to its name in any case, and to a short one. This gives the last part
// as a listing does.
std::string with_listed_name(std::string path);

PathParts split_path(const std::string& path);

// An empty folder or name leaves the other as it is.
std::string join_path(std::string_view folder, std::string_view name);

// Where the link at `path` points, given its target.
std::string link_destination(const std::string& path, const std::string& target);

// Where a chain of links ends, whether or not anything lies there.
std::string follow_links(std::string path);

// The absolute path, with no link, "." or ".." in it. Its last parts need not exist.
std::string real_path(const std::string& path);

// Whether a real path is `folder`, or lies below it.
bool is_within(std::string_view path, std::string_view folder);

}  // namespace manylane::os
