#include "files/output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "files/digits.hpp"
#include "files/path_parts.hpp"

namespace manylane::files {
namespace {

std::string hidden_name() {
  char random[8];
  fill_random(random, sizeof random);
  return ".manylane-" + to_hex({random, sizeof random});
}

std::string path_in_proc(const Descriptor& file) {
  return "/proc/self/fd/" + std::to_string(file.get());
}

}  // namespace

Output::Output(const std::string& path, Mode mode) : path_(path), mode_(mode) {
  struct stat old {};
  const bool secret = mode == Mode::new_secret;
  const bool exists = (secret ? lstat(path.c_str(), &old) : stat(path.c_str(), &old)) == 0;
  if (!exists && (errno != ENOENT || path.empty())) throw file_error(path);
  if (exists && secret) throw file_error(path, EEXIST);
  if (exists) file_ = stream_named(path);
  if (exists && !file_.is_open() && !S_ISREG(old.st_mode))
    file_ = open_file(path.c_str(), O_WRONLY);
  if (file_.is_open()) return;

  const PathParts parts = split_path(follow_links(path));
  if (parts.name.empty()) throw file_error(path, EISDIR);
  name_ = parts.name;
  folder_ = try_open(AT_FDCWD, parts.folder.c_str(), O_PATH | O_DIRECTORY);
  if (!folder_.is_open()) throw file_error(path);
  create(exists || secret ? 0600 : 0666);
  if (exists) {
    // A group that cannot be kept must not hand its rights to another.
    const bool same_group = fchown(file_.get(), old.st_uid, old.st_gid) == 0 ||
                            fchown(file_.get(), static_cast<uid_t>(-1), old.st_gid) == 0;
    fchmod(file_.get(), old.st_mode & (same_group ? 0777 : 0707));
  }
}

Output::~Output() {
  if (!temporary_name_.empty()) unlinkat(folder_.get(), temporary_name_.c_str(), 0);
}

std::optional<std::string> Output::temporary_path() const {
  if (temporary_name_.empty()) return std::nullopt;
  return join_path(split_path(follow_links(path_)).folder, temporary_name_);
}

void Output::create(mode_t permissions) {
  file_ = try_open(folder_.get(), ".", O_TMPFILE | O_WRONLY, permissions);
  if (file_.is_open() && access(path_in_proc(file_).c_str(), F_OK) == 0) return;
  std::string name = hidden_name();
  file_ = try_open(folder_.get(), name.c_str(), O_CREAT | O_EXCL | O_WRONLY, permissions);
  if (!file_.is_open()) throw file_error(path_);
  temporary_name_ = std::move(name);
}

void Output::commit() {
  if (!file_.is_open()) throw file_error(MANYLANE_ERROR_STATE, path_, "already committed");
  if (folder_.is_open()) {
    if (fsync(file_.get()) != 0 && errno != EINVAL) throw file_error(path_);
    move_into_place();
    // The file is in place by now, so a folder that cannot be flushed is no failure.
    const Descriptor folder = try_open(folder_.get(), ".", O_RDONLY | O_DIRECTORY);
    if (folder.is_open()) fsync(folder.get());
  }
  file_ = {};
}

void Output::link_as(const std::string& name) {
  if (linkat(AT_FDCWD, path_in_proc(file_).c_str(), folder_.get(), name.c_str(),
             AT_SYMLINK_FOLLOW) != 0) {
    throw file_error(path_);
  }
}

void Output::move_into_place() {
  const int folder = folder_.get();
  if (temporary_name_.empty()) {
    if (mode_ == Mode::new_secret) return link_as(name_);
    std::string name = hidden_name();
    link_as(name);
    temporary_name_ = std::move(name);
  }
  const char* from = temporary_name_.c_str();
  // NFS has hard links but no RENAME_NOREPLACE, and FAT the other way round.
  const bool moved = mode_ == Mode::replace
                         ? renameat(folder, from, folder, name_.c_str()) == 0
                         : renameat2(folder, from, folder, name_.c_str(), RENAME_NOREPLACE) == 0 ||
                               (linkat(folder, from, folder, name_.c_str(), 0) == 0 &&
                                unlinkat(folder, from, 0) == 0);
  if (!moved) throw file_error(path_);
  temporary_name_.clear();
}

}  // namespace manylane::files
