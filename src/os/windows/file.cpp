#include "os/file.hpp"

#include <fcntl.h>
#include <io.h>

#include <atomic>
#include <cstdlib>
#include <future>
#include <thread>

#include "os/windows/windows.hpp"
#include "support/inline.hpp"

// The C runtime has it, but MinGW's headers do not.
extern "C" _invalid_parameter_handler _set_thread_local_invalid_parameter_handler(  // NOLINT
    _invalid_parameter_handler handler);

namespace manylane::os {
namespace {

int errno_for(DWORD error) {
  switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_DELETE_PENDING: return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_NETWORK_ACCESS_DENIED:
    case ERROR_LOGON_FAILURE:
    case ERROR_CANT_ACCESS_FILE: return EACCES;
    case ERROR_PRIVILEGE_NOT_HELD: return EPERM;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
    case ERROR_PIPE_BUSY: return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case ERROR_DISK_QUOTA_EXCEEDED: return ENOSPC;
    case ERROR_FILE_TOO_LARGE: return EFBIG;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED: return EPIPE;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_CANT_RESOLVE_FILENAME: return ELOOP;
    case ERROR_TOO_MANY_OPEN_FILES: return EMFILE;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_NO_SYSTEM_RESOURCES: return ENOMEM;
    case ERROR_INVALID_HANDLE: return EBADF;
    case ERROR_NOT_READY:
    case ERROR_DEV_NOT_EXIST: return ENODEV;
    case ERROR_OPERATION_ABORTED: return EINTR;
    case ERROR_INVALID_PARAMETER:
    case ERROR_INVALID_FUNCTION:
    case ERROR_NOT_SUPPORTED:
    case ERROR_NOT_A_REPARSE_POINT: return EINVAL;
    default: return EIO;
  }
}

// Wine has only the parts of this for a file that a Linux shell has opened.
bool read_information(HANDLE file, const FILE_BASIC_INFO& basic, BY_HANDLE_FILE_INFORMATION& info) {
  if (GetFileInformationByHandle(file, &info) != 0) return true;
  FILE_STANDARD_INFO sizes;
  FILE_ID_INFO id;
  if (GetFileInformationByHandleEx(file, FileStandardInfo, &sizes, sizeof sizes) == 0 ||
      GetFileInformationByHandleEx(file, FileIdInfo, &id, sizeof id) == 0) {
    return false;
  }
  info = {.dwFileAttributes = basic.FileAttributes,
          .dwVolumeSerialNumber = static_cast<DWORD>(id.VolumeSerialNumber),
          .nFileSizeHigh = static_cast<DWORD>(sizes.EndOfFile.HighPart),
          .nFileSizeLow = sizes.EndOfFile.LowPart,
          .nNumberOfLinks = sizes.NumberOfLinks,
          .nFileIndexHigh = load<DWORD>(id.FileId.Identifier + sizeof(DWORD)),
          .nFileIndexLow = load<DWORD>(id.FileId.Identifier)};
  return true;
}

}  // namespace

bool fail(DWORD error) {
  errno = errno_for(error);
  return false;
}

// The C runtime has no words for some, and odd ones for others.
std::string describe_error(int os_error) {
  switch (os_error) {
    case EBUSY: return "Another program is using the file";
    case ELOOP: return "Too many levels of symbolic links";
    case ENAMETOOLONG: return "File name too long";
    default: return std::generic_category().message(os_error);
  }
}

uint64_t file_clock() {
  FILETIME now;
  GetSystemTimeAsFileTime(&now);
  return nanoseconds(int64_t{now.dwHighDateTime} << 32 | now.dwLowDateTime);
}

// Left to itself, the C runtime ends the program at a descriptor that is not open.
HANDLE handle_of(const File& file) {
  const auto ignore = [](const wchar_t*, const wchar_t*, const wchar_t*, unsigned, uintptr_t) {};
  const _invalid_parameter_handler before = _set_thread_local_invalid_parameter_handler(ignore);
  const intptr_t handle = _get_osfhandle(file.descriptor());
  _set_thread_local_invalid_parameter_handler(before);
  return handle < 0 ? INVALID_HANDLE_VALUE
                    : reinterpret_cast<HANDLE>(handle);  // NOLINT(performance-no-int-to-ptr)
}

File adopt(HANDLE handle) {
  if (handle == INVALID_HANDLE_VALUE) return fail(), File();
  File file(_open_osfhandle(reinterpret_cast<intptr_t>(handle), _O_NOINHERIT));
  if (!file.is_open()) CloseHandle(handle);
  return file;
}

File reopen(const File& file, DWORD access, DWORD flags, DWORD sharing) {
  return adopt(ReOpenFile(handle_of(file), access, sharing, flags));
}

bool is_link(const File& file) {
  FILE_ATTRIBUTE_TAG_INFO info{};
  return GetFileInformationByHandleEx(handle_of(file), FileAttributeTagInfo, &info, sizeof info) !=
             0 &&
         (info.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && is_link_tag(info.ReparseTag);
}

std::optional<Status> File::status() const {
  HANDLE handle = handle_of(*this);
  if (handle == INVALID_HANDLE_VALUE) return errno = EBADF, std::nullopt;
  if (const DWORD type = GetFileType(handle); type != FILE_TYPE_DISK) {
    return Status{.type = FileType::special,
                  .id = {UINT64_MAX, reinterpret_cast<uintptr_t>(handle)},
                  .is_pipe = type == FILE_TYPE_PIPE};
  }
  BY_HANDLE_FILE_INFORMATION info;
  FILE_BASIC_INFO times;
  if (GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times) == 0 ||
      !read_information(handle, times, info)) {
    return fail(), std::nullopt;
  }
  const auto has = [&](DWORD attribute) { return (info.dwFileAttributes & attribute) != 0; };
  const FileType type = has(FILE_ATTRIBUTE_REPARSE_POINT) && is_link(*this) ? FileType::link
                        : has(FILE_ATTRIBUTE_DIRECTORY)                     ? FileType::folder
                                                                            : FileType::file;
  // Some drives give all their files one number. They must not pass for one file.
  uint64_t number = uint64_t{info.nFileIndexHigh} << 32 | info.nFileIndexLow;
  if (number == 0 || number == UINT64_MAX) number = std::hash<std::wstring>()(final_path(*this));
  const int64_t modified = times.LastWriteTime.QuadPart;
  const int64_t changed = times.ChangeTime.QuadPart;  // FAT has none
  return Status{.type = type,
                .id = {info.dwVolumeSerialNumber, number},
                .stamp = {uint64_t{info.nFileSizeHigh} << 32 | info.nFileSizeLow,
                          nanoseconds(modified), nanoseconds(changed != 0 ? changed : modified)},
                .has_hard_links = info.nNumberOfLinks > 1,
                .has_blocks = true};
}

uint64_t File::position() const {
  LARGE_INTEGER position{};
  SetFilePointerEx(handle_of(*this), {}, &position, FILE_CURRENT);
  return position.QuadPart;
}

bool File::seek(uint64_t position) const {
  const LARGE_INTEGER to{.QuadPart = static_cast<int64_t>(position)};
  return SetFilePointerEx(handle_of(*this), to, nullptr, FILE_BEGIN) != 0 || fail();
}

bool File::close() { return !is_open() || is_borrowed_ || _close(release()) == 0; }

// An opening that would keep writers out is refused if there is one already.
std::optional<bool> File::has_writer() const {
  if (is_borrowed_ || !is_open()) return std::nullopt;
  if (reopen(*this, FILE_READ_DATA, 0, kShareAll & ~FILE_SHARE_WRITE).is_open()) return false;
  return errno == EBUSY ? std::optional(true) : std::nullopt;
}

void transfer(const File& file, const Tick& tick, const std::function<bool()>& step) {
  std::atomic<bool> is_cancelled = false;
  const auto run = [&] {
    while (!is_cancelled && step()) {
    }
  };
  if (!tick) return run();
  // Not std::async, whose thread may still be ending when the DLL is freed or the process exits.
  std::packaged_task<void()> task(run);
  std::future<void> done = task.get_future();
  const std::jthread thread(std::move(task));
  const auto is_done_in = [&](int milliseconds) {
    return done.wait_for(std::chrono::milliseconds(milliseconds)) == std::future_status::ready;
  };
  try {
    while (!is_done_in(kTickMilliseconds)) tick(0);
  } catch (...) {
    is_cancelled = true;
    while (!is_done_in(1)) CancelIoEx(handle_of(file), nullptr);
    throw;
  }
  done.get();
}

// The C runtime has 8192.
size_t descriptor_budget() { return 2048; }

void reserve_descriptors(size_t /*count*/) {}

}  // namespace manylane::os
