// Stands between the command and the system. $MANYLANE_FAULTS lists the faults to cause; those of
// reading strike only at a file whose name ends with "victim".
#include <fcntl.h>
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
#include <filesystem>
#include <fstream>

extern "C" {
ssize_t __real_read(int, void*, size_t);
ssize_t __real_pread(int, void*, size_t, off_t);
ssize_t __real_write(int, const void*, size_t);
int __real_fsync(int);
int __real_openat(int, const char*, int, ...);
long __real_syscall(long, ...);
void* __real__Znwm(size_t);
void* __real__ZnwmSt11align_val_t(size_t, std::align_val_t);
}

namespace {

namespace fs = std::filesystem;

bool wanted(const char* fault) {
  const char* faults = std::getenv("MANYLANE_FAULTS");
  return faults != nullptr && std::strstr(faults, fault) != nullptr;
}

int fail(int os_error) {
  errno = os_error;
  return -1;
}

// "scarce-memory=N" fails the Nth allocation, and "no-memory=N" all from the Nth on. Both leave a
// folder "struck", so that a test knows when N is past the last one.
bool allocation_fails() {
  static std::atomic<long> made = 0;
  if (!wanted("memory=")) return false;
  const long first = std::strtol(std::strchr(std::getenv("MANYLANE_FAULTS"), '=') + 1, nullptr, 10);
  const long number = ++made;
  if (number == first) mkdir("struck", 0700);
  return wanted("no-memory=") ? number >= first : number == first;
}

// Every other call is interrupted, and the rest move only a few bytes.
bool is_interrupted(size_t& size) {
  thread_local bool interrupt = false;
  if (!wanted("choppy")) return false;
  size = std::min<size_t>(size, size > 100 ? size / 3 : 7);
  return interrupt = !interrupt;
}

std::atomic<bool> is_folder_locked = false;

void meddle(const fs::path& victim) {
  if (wanted("late-read")) usleep(300'000);
  if (wanted("shrink")) fs::resize_file(victim, fs::file_size(victim) / 2);
  if (wanted("grow")) std::ofstream(victim, std::ios::app) << "more";
  if (wanted("add-file")) std::ofstream(victim.parent_path() / "newcomer") << "new";
  if (wanted("lock-folder")) is_folder_locked = true;
  if (wanted("swap-folder")) {
    fs::rename(victim.parent_path() / "within", "outside");
    fs::create_symlink("../outside", victim.parent_path() / "within");
  }
  if (wanted("overwrite-first")) {
    std::fstream(victim.parent_path() / "first", std::ios::in | std::ios::out) << "X";
  }
}

// True if this read is to fail.
bool before_read(int descriptor, off_t offset, size_t size) {
  if (wanted("memory=")) return false;  // what follows allocates
  std::error_code error;
  const fs::path path = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor), error);
  if (!path.native().ends_with("victim")) return false;
  static const bool has_meddled = (meddle(path), true);
  const auto bad_byte = static_cast<off_t>(fs::file_size(path) / 2);
  return has_meddled && wanted("bad-sector") && offset <= bad_byte &&
         bad_byte < offset + static_cast<off_t>(size);
}

}  // namespace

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
  return __real_read(descriptor, buffer, size);
}

ssize_t __wrap_pread(int descriptor, void* buffer, size_t size, off_t offset) {
  if (is_interrupted(size)) return fail(EINTR);
  if (before_read(descriptor, offset, size)) return fail(EIO);
  return __real_pread(descriptor, buffer, size, offset);
}

ssize_t __wrap_write(int descriptor, const void* data, size_t size) {
  if (is_interrupted(size)) return fail(EINTR);
  if (descriptor > STDERR_FILENO && wanted("disk-full")) {
    return lseek(descriptor, 0, SEEK_CUR) > 0 ? fail(ENOSPC) : __real_write(descriptor, data, 1);
  }
  return __real_write(descriptor, data, size);
}

int __wrap_fsync(int descriptor) {
  if (wanted("kill")) raise(SIGKILL);
  return wanted("lost-write") ? fail(EIO) : __real_fsync(descriptor);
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
  const bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = is_nameless || (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (is_nameless && wanted("no-tmpfile")) return fail(EOPNOTSUPP);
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
