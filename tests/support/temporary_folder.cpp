#include "tests/support/temporary_folder.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "os/output.hpp"
#include "support/error.hpp"

namespace manylane::test {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder()
    : path_((fs::temp_directory_path() / os::hidden_name().substr(1)).generic_string()) {
  if (!os::Folder().make_new_folder(path_, 0700)) throw Error::from_errno(path_, EEXIST);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TemporaryFolder::path(std::string_view name) const {
  return path_ + "/" + std::string(name);
}

std::string TemporaryFolder::write(std::string_view name, View contents) {
  return write(name, {reinterpret_cast<const char*>(contents.data()), contents.size()});
}

std::string TemporaryFolder::write(std::string_view name, std::string_view text) {
  std::string file = path(name);
  fs::create_directories(fs::path(file).parent_path());
  if (!(std::ofstream(file, std::ios::binary) << text << std::flush)) throw Error::from_errno(file);
  return file;
}

std::vector<std::string> TemporaryFolder::list() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_)) {
    if (!entry.is_directory())
      names.push_back(entry.path().generic_string().substr(path_.size() + 1));
  }
  std::sort(names.begin(), names.end());
  return names;
}

Data read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error::from_errno(path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return bytes_of(contents.str());
}

}  // namespace manylane::test
