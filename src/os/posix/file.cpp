#include "os/file.hpp"

#include <linux/magic.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "os/posix/posix.hpp"

namespace manylane::os {
namespace {

Status status_from(const struct stat& status) {
  const bool is_disk = S_ISBLK(status.st_mode);
  return {.type = type_of(status.st_mode),
          .id = is_disk ? FileId{status.st_rdev, 0} : FileId{status.st_dev, status.st_ino},
          .stamp = {static_cast<uint64_t>(status.st_size), nanoseconds(status.st_mtim),
                    nanoseconds(status.st_ctim)},
          .has_hard_links = status.st_nlink > 1,
          .has_blocks = status.st_blocks > 0,
          .is_pipe = S_ISFIFO(status.st_mode),
          .is_disk = is_disk};
}

}  // namespace

FileType type_of(mode_t mode) {
  if (S_ISREG(mode)) return FileType::file;
  if (S_ISDIR(mode)) return FileType::folder;
  return S_ISLNK(mode) ? FileType::link : FileType::special;
}

uint64_t file_clock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return nanoseconds(now);
}

std::string describe_error(int os_error) { return std::generic_category().message(os_error); }

long file_system_of(const File& file) {
  struct statfs status {};
  return fstatfs(file.descriptor(), &status) == 0 ? status.f_type : 0;
}

File open_at(int folder, const char* path, int flags, mode_t mode) {
  for (;;) {
    const int descriptor = openat(folder, path, flags | O_CLOEXEC | O_NOCTTY, mode);
    if (descriptor >= 0 || errno != EINTR) return File(descriptor);
  }
}

std::optional<Status> status_at(int folder, const char* path, int flags) {
  struct stat status {};
  if (fstatat(folder, path, &status, flags) != 0) return std::nullopt;
  return status_from(status);
}

std::optional<Status> File::status() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) return std::nullopt;
  return status_from(status);
}

uint64_t File::position() const { return std::max<off_t>(lseek(descriptor_, 0, SEEK_CUR), 0); }

bool File::seek(uint64_t position) const {
  return lseek(descriptor_, static_cast<off_t>(position), SEEK_SET) >= 0;
}

bool File::close() { return !is_open() || is_borrowed_ || ::close(release()) == 0; }

// A read lease is granted only if there is none. A network file system may refuse it for other
// reasons.
std::optional<bool> File::has_writer() const {
  if (is_borrowed_) return std::nullopt;
  fcntl(descriptor_, F_SETSIG, SIGURG);  // a writer that comes just now would raise a fatal SIGIO
  if (fcntl(descriptor_, F_SETLEASE, F_RDLCK) == 0) {
    fcntl(descriptor_, F_SETLEASE, F_UNLCK);
    return false;
  }
  if (errno != EAGAIN) return std::nullopt;
  switch (file_system_of(*this)) {
    case BTRFS_SUPER_MAGIC:
    case EXT4_SUPER_MAGIC:
    case OVERLAYFS_SUPER_MAGIC:
    case TMPFS_MAGIC:
    case XFS_SUPER_MAGIC: return true;
    default: return std::nullopt;
  }
}

void await(const File& file, short events, const Tick& tick) {
  pollfd ready{file.descriptor(), events, 0};
  for (;;) {
    const int count = poll(&ready, 1, tick ? kTickMilliseconds : -1);
    if (count > 0 || (count < 0 && errno != EINTR)) return;
    if (tick) tick(0);
  }
}

size_t descriptor_budget() {
  constexpr rlim_t kReserved = 8;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return (std::max(limit.rlim_cur, kReserved + 2) - kReserved) / 2;
}

void reserve_descriptors(size_t count) {
  const File any = open_at(AT_FDCWD, "/", O_PATH);
  const auto highest = any.descriptor() + static_cast<int>(std::min(count, descriptor_budget()));
  const File copy(any.is_open() ? fcntl(any.descriptor(), F_DUPFD_CLOEXEC, highest) : -1);
}

}  // namespace manylane::os
