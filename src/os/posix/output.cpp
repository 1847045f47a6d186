#include "os/output.hpp"

#include <poll.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include <cstdio>
#include <cstring>

#include "os/path.hpp"
#include "os/posix/posix.hpp"

namespace manylane::os {
namespace {

std::string path_in_proc(const File& file) {
  return "/proc/self/fd/" + std::to_string(file.descriptor());
}

bool is_unsupported(int os_error) {
  return os_error == EINVAL || os_error == ENOSYS || os_error == EOPNOTSUPP;
}

constexpr size_t kLongestAttribute = size_t{64} << 10;

// A new file may have inherited an access control list from its folder, which the old one lacked.
bool copy_attribute(const char* name, const std::string& from, int to) {
  std::string value(kLongestAttribute, '\0');
  const ssize_t size = getxattr(from.c_str(), name, value.data(), value.size());
  if (size >= 0) return fsetxattr(to, name, value.data(), static_cast<size_t>(size), 0) == 0;
  const auto has_none = [] { return errno == ENODATA || is_unsupported(errno); };
  return has_none() && (fremovexattr(to, name) == 0 || has_none());
}

void copy_user_attributes(const std::string& from, int to) {
  std::string names(kLongestAttribute, '\0');
  const ssize_t size = listxattr(from.c_str(), names.data(), names.size());
  for (const char* name = names.data(); name - names.data() < size; name += std::strlen(name) + 1) {
    if (std::string_view(name).starts_with("user.")) copy_attribute(name, from, to);
  }
}

// rclone stores a file without data only at its second close, or else some time after the last,
// when it would undo an unlink or a rename.
bool close_and_store(File& file) {
  return File(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0)).close() && file.close();
}

// Where renameat2 has no flags, as on NFS and FUSE, an empty file takes the name first.
bool rename_to_new_name(int folder, const char* from, const char* to) {
  if (renameat2(folder, from, folder, to, RENAME_NOREPLACE) == 0) return true;
  if (!is_unsupported(errno)) return false;
  File reservation = open_at(folder, to, O_CREAT | O_EXCL | O_WRONLY, 0600);
  if (!reservation.is_open()) return false;
  if (close_and_store(reservation) && renameat(folder, from, folder, to) == 0) return true;
  const int cause = errno;
  unlinkat(folder, to, 0);
  errno = cause;
  return false;
}

}  // namespace

Output::Output(const std::string& path, const std::optional<Status>& replaced, Access access,
               const Tick& tick)
    : path_(path) {
  const std::optional<Status> found = status_at(AT_FDCWD, path.c_str());
  if (found && (found->type != FileType::file || descriptor_named(path) >= 0)) {
    open_directly(*found, tick);
    return;
  }
  const PathParts parts = split_path(follow_links(path));
  if (parts.name.empty()) throw file_error(path, EISDIR);
  name_ = parts.name;
  folder_ = open_at(AT_FDCWD, parts.folder.c_str(), O_PATH | O_DIRECTORY);
  if (!folder_.is_open()) throw file_error(path);
  if (replaced) {
    replaced_ = replaced->stamp;
    require_replaceable();
  }
  create(replaced || access != Access::usual ? 0600 : 0666);
  if (replaced) copy_access(path_, access);
}

Output::Output(Folder folder, std::string name, std::string path,
               const std::optional<Stamp>& replaced)
    : path_(std::move(path)),
      replaced_(replaced),
      folder_(std::move(folder.file_)),
      name_(std::move(name)) {
  if (replaced) require_replaceable();
  create(0600);
}

bool Output::take_after(const std::string& model, uint64_t modified) {
  copy_access(model, Access::usual);
  const timespec times[] = {{0, UTIME_OMIT}, time_of(modified)};
  struct stat theirs {};
  struct stat ours {};
  const int file = file_.descriptor();
  if (futimens(file, times) != 0 || stat(model.c_str(), &theirs) != 0 || fstat(file, &ours) != 0)
    return false;
  if (ours.st_uid != theirs.st_uid || ours.st_gid != theirs.st_gid) return false;
  // Bits such as set-user-ID are kept, but are not taken from another file.
  if (replaced_ && ours.st_mode != theirs.st_mode) fchmod(file, theirs.st_mode & 07777);
  return true;
}

// rclone keeps a file that is unlinked while it is open.
Output::~Output() {
  if (temporary_name_.empty()) return;
  close_and_store(file_);
  file_.close();
  unlinkat(folder_.descriptor(), temporary_name_.c_str(), 0);
}

void Output::open_directly(const Status& status, const Tick& tick) {
  may_stall_ = status.type == FileType::special;
  // Opening such a path anew would lose the stream's position, and fails on a socket.
  const int stream = descriptor_named(path_);
  for (;;) {
    file_ = stream >= 0
                ? File(fcntl(stream, F_DUPFD_CLOEXEC, 0))
                : open_at(AT_FDCWD, path_.c_str(), O_WRONLY | (status.is_pipe ? O_NONBLOCK : 0));
    if (file_.is_open()) return;
    if (errno != ENXIO || !status.is_pipe) throw file_error(path_);
    poll(nullptr, 0, kTickMilliseconds);  // the FIFO has no reader yet
    if (tick) tick(0);
  }
}

// What would make the rename fail, after all the work.
void Output::require_replaceable() const {
  struct statx file {};
  struct stat folder {};
  if (statx(folder_.descriptor(), name_.c_str(), 0, STATX_UID, &file) != 0 ||
      fstat(folder_.descriptor(), &folder) != 0) {
    return;
  }
  constexpr uint64_t kMountRoot = 0x2000;  // STATX_ATTR_MOUNT_ROOT, which older headers lack
  if ((file.stx_attributes & kMountRoot) != 0) {
    throw file_error(MANYLANE_ERROR_IO, path_,
                     "is a mount point, which cannot be replaced: mount its folder instead, or "
                     "write to standard output",
                     EBUSY);
  }
  const uid_t user = geteuid();
  const bool is_anothers =
      (folder.st_mode & S_ISVTX) != 0 && user != 0 && user != file.stx_uid && user != folder.st_uid;
  if (is_anothers || (file.stx_attributes & (STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND)) != 0) {
    throw file_error(path_, EPERM);
  }
}

void Output::create(unsigned permissions) {
  file_ = open_at(folder_.descriptor(), ".", O_TMPFILE | O_WRONLY, permissions);
  if (file_.is_open() && access(path_in_proc(file_).c_str(), F_OK) == 0) return;
  std::string name = hidden_name();
  file_ = open_at(folder_.descriptor(), name.c_str(), O_CREAT | O_EXCL | O_WRONLY, permissions);
  if (!file_.is_open()) throw file_error(path_);
  temporary_name_ = std::move(name);
}

// The mode means the same only beside the same group and access control list. If those cannot be
// kept, the file stays its owner's alone.
void Output::copy_access(const std::string& model, Access access) {
  const int file = file_.descriptor();
  struct stat old {};
  if (stat(model.c_str(), &old) != 0) return;
  copy_user_attributes(model, file);
  const bool has_same_group = fchown(file, old.st_uid, old.st_gid) == 0 ||
                              fchown(file, static_cast<uid_t>(-1), old.st_gid) == 0;
  if (access != Access::owner_alone && has_same_group &&
      copy_attribute("system.posix_acl_access", model, file)) {
    fchmod(file, old.st_mode & 0777);
    if (!copy_attribute("system.nfs4_acl", model, file)) fchmod(file, old.st_mode & 0700);
  }
}

bool Output::is_terminal() const { return isatty(file_.descriptor()) != 0; }

void Output::write(std::string_view data, const Tick& tick) {
  while (!data.empty()) {
    // A pipe that nobody empties must not hold up a cancellation.
    const bool never_waits = may_stall_ && tick;
    const iovec part{const_cast<char*>(data.data()), data.size()};
    const ssize_t count = never_waits ? pwritev2(file_.descriptor(), &part, 1, -1, RWF_NOWAIT)
                                      : ::write(file_.descriptor(), data.data(), data.size());
    if (count > 0) {
      data.remove_prefix(static_cast<size_t>(count));
    } else if (count == 0) {
      throw file_error(path_, ENOSPC);
    } else if (never_waits && (is_unsupported(errno) || (errno == EAGAIN && status()->is_disk))) {
      may_stall_ = false;
    } else if (errno == EAGAIN) {
      await(file_, POLLOUT, tick);
    } else if (errno != EINTR) {
      throw file_error(path_);
    }
    if (tick && !data.empty()) tick(0);
  }
}

void Output::commit() {
  if (folder_.is_open()) return move_into_place();
  const std::optional<Status> found = status();
  if (found && found->is_disk && fsync(file_.descriptor()) != 0) throw file_error(path_);
  if (!file_.close()) throw file_error(path_);
}

void Output::move_into_place() {
  const int folder = folder_.descriptor();
  if (fsync(file_.descriptor()) != 0 && !is_unsupported(errno)) throw file_error(path_);
  if (temporary_name_.empty()) {
    std::string name = hidden_name();
    if (linkat(AT_FDCWD, path_in_proc(file_).c_str(), folder, name.c_str(), AT_SYMLINK_FOLLOW) !=
        0) {
      throw file_error(path_);
    }
    temporary_name_ = std::move(name);
  }
  if (!close_and_store(file_)) throw file_error(path_);

  const std::optional<Status> found = status_at(folder, name_.c_str(), AT_SYMLINK_NOFOLLOW);
  require_unchanged(found);
  const char* from = temporary_name_.c_str();
  const bool is_moved = found ? renameat(folder, from, folder, name_.c_str()) == 0
                              : rename_to_new_name(folder, from, name_.c_str());
  if (!is_moved) throw file_error(path_);
  temporary_name_.clear();

  // The file is in place by now, so a folder that cannot be flushed is no failure.
  const File readable = open_at(folder, ".", O_RDONLY | O_DIRECTORY);
  if (readable.is_open()) fsync(readable.descriptor());
}

}  // namespace manylane::os
