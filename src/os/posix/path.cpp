#include "os/path.hpp"

#include <filesystem>

#include "os/file.hpp"

namespace manylane::os {

size_t name_start(std::string_view path) { return path.rfind('/') + 1; }

bool is_absolute(std::string_view path) { return path.starts_with('/'); }

std::string with_listed_name(std::string path) { return path; }

std::string link_destination(const std::string& path, const std::string& target) {
  return is_absolute(target) ? target : join_path(split_path(path).folder, target);
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  if (error) throw file_error(path, error.value());
  const std::filesystem::path real = std::filesystem::weakly_canonical(absolute, error);
  // A loop of links, or a folder that may not be entered, leaves only the spelling to go by.
  return error ? absolute.lexically_normal() : real;
}

}  // namespace manylane::os
