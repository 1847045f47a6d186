// Stands between the command and the system.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <cstring>

#include "../faults.hpp"

extern "C" {
ssize_t __real_read(int, void*, size_t);
ssize_t __real_pread(int, void*, size_t, off_t);
ssize_t __real_write(int, const void*, size_t);
void* __real_mmap(void*, size_t, int, int, int, off_t);
int __real_fsync(int);
int __real_close(int);
int __real_fcntl(int, int, ...);
int __real_renameat(int, const char*, int, const char*);
int __real_linkat(int, const char*, int, const char*, int);
int __real_renameat2(int, const char*, int, const char*, unsigned);
int __real_openat(int, const char*, int, ...);
long __real_syscall(long, ...);
void* __real__Znwm(size_t);
void* __real__ZnwmSt11align_val_t(size_t, std::align_val_t);
}

namespace {

int fail(int os_error) {
  errno = os_error;
  return -1;
}

// "log-reads" adds a line "BYTES PATH" to the file "reads" for each read.
ssize_t logged(int descriptor, ssize_t count) {
  if (count <= 0 || !wanted("log-reads")) return count;
  static const int log = __real_openat(AT_FDCWD, "reads", O_CREAT | O_WRONLY | O_APPEND, 0600);
  const fs::path path = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
  const std::string line = std::to_string(count) + ' ' + path.native() + '\n';
  __real_write(log, line.data(), line.size());
  return count;
}

// Every other call is interrupted, and the rest move only a few bytes.
bool is_interrupted(size_t& size) {
  count_call();
  thread_local bool interrupt = false;
  if (!wanted("choppy")) return false;
  size = std::min<size_t>(size, size > 100 ? size / 3 : 7);
  return interrupt = !interrupt;
}

// True if this read is to fail.
bool before_read(int descriptor, off_t offset, size_t size) {
  if (wanted("memory=")) return false;  // what follows allocates
  std::error_code error;
  const fs::path path = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor), error);
  return read_fails(path, offset, size);
}

}  // namespace

void die() { raise(SIGKILL); }

void make_folder(const char* name) { mkdir(name, 0700); }

extern "C" {

void* __wrap__Znwm(size_t size) {  // operator new
  if (allocation_fails()) throw std::bad_alloc();
  return __real__Znwm(size);
}

void* __wrap__ZnwmSt11align_val_t(size_t size, std::align_val_t alignment) {
  if (allocation_fails()) throw std::bad_alloc();
  return __real__ZnwmSt11align_val_t(size, alignment);
}

ssize_t __wrap_read(int descriptor, void* buffer, size_t size) {
  if (is_interrupted(size)) return fail(EINTR);
  if (before_read(descriptor, lseek(descriptor, 0, SEEK_CUR), size)) return fail(EIO);
  return logged(descriptor, __real_read(descriptor, buffer, size));
}

ssize_t __wrap_pread(int descriptor, void* buffer, size_t size, off_t offset) {
  if (is_interrupted(size)) return fail(EINTR);
  if (before_read(descriptor, offset, size)) return fail(EIO);
  return logged(descriptor, __real_pread(descriptor, buffer, size, offset));
}

// A page of an empty file raises SIGBUS, as a bad sector does.
void* __wrap_mmap(void* at, size_t size, int access, int flags, int descriptor, off_t offset) {
  if (descriptor >= 0 && wanted("log-reads")) return fail(ENODEV), MAP_FAILED;
  auto* const pages = static_cast<char*>(__real_mmap(at, size, access, flags, descriptor, offset));
  struct stat file {};
  if (descriptor >= 0 && fstat(descriptor, &file) == 0 && before_read(descriptor, offset, size)) {
    const off_t page = getpagesize();
    __real_mmap(pages + (file.st_size / 2 - offset) / page * page, page, access, flags | MAP_FIXED,
                memfd_create("bad sector", 0), 0);
  }
  return pages;
}

ssize_t __wrap_write(int descriptor, const void* data, size_t size) {
  if (is_interrupted(size)) return fail(EINTR);
  if (descriptor > STDERR_FILENO && wanted("disk-full")) {
    return lseek(descriptor, 0, SEEK_CUR) > 0 ? fail(ENOSPC) : __real_write(descriptor, data, 1);
  }
  return __real_write(descriptor, data, size);
}

int __wrap_fsync(int descriptor) {
  count_call();
  if (wanted("kill")) raise(SIGKILL);
  if (wanted("no-fsync")) return fail(ENOSYS);
  return wanted("lost-write") ? fail(EIO) : __real_fsync(descriptor);
}

int __wrap_close(int descriptor) {
  count_call();
  const bool is_written = (__real_fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_WRONLY;
  const int result = __real_close(descriptor);
  return is_written && wanted("full-at-close") ? fail(ENOSPC) : result;
}

int __wrap_fcntl(int descriptor, int command, long argument) {
  if (command == F_SETFL && (argument & O_DIRECT) != 0 && wanted("no-direct")) return fail(EINVAL);
  return __real_fcntl(descriptor, command, argument);
}

int __wrap_linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) {
  count_call();
  return wanted("no-links") ? fail(EPERM) : __real_linkat(from_folder, from, to_folder, to, flags);
}

int __wrap_renameat(int from_folder, const char* from, int to_folder, const char* to) {
  count_call();
  return __real_renameat(from_folder, from, to_folder, to);
}

int __wrap_renameat2(int from_folder, const char* from, int to_folder, const char* to,
                     unsigned flags) {
  count_call();
  if (wanted("no-noreplace")) return fail(EINVAL);
  return __real_renameat2(from_folder, from, to_folder, to, flags);
}

// Without openat2 every file is opened by openat, which can then deny it.
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
#ifdef SYS_openat2
  const bool is_watched =
      wanted("denied") || wanted("unlistable") || wanted("slow-folders") || is_folder_locked;
  if (number == SYS_openat2 && (wanted("old-kernel") || is_watched)) return fail(ENOSYS);
#endif
  return __real_syscall(number, a, b, c, d, e, f);
}

int __wrap_openat(int folder, const char* path, int flags, ...) {
  count_call();
  const bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = is_nameless || (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (is_nameless && (wanted("no-tmpfile") || wanted("no-links"))) return fail(EOPNOTSUPP);
  if (wanted("denied") && std::string_view(path).ends_with("victim")) return fail(EACCES);
  if (wanted("slow-folders") && (flags & O_DIRECTORY) != 0) {
    if (std::string_view(path) == "unreached") std::abort();
    usleep(20'000);
  }
  if (wanted("unlistable") && std::string_view(path) == ".") return fail(EACCES);
  if (is_folder_locked && std::string_view(path) == "within") return fail(EACCES);
  return __real_openat(folder, path, flags, mode);
}
}
