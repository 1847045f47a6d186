#include "os/streams.hpp"

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <cerrno>

#include "os/windows/windows.hpp"

namespace cli::os {
namespace {

HANDLE handle_of(Stream stream) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(stream));  // NOLINT(performance-no-int-to-ptr)
}

int errno_of_write() {
  switch (GetLastError()) {
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED: return EPIPE;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_ACCESS_DENIED:
    case ERROR_INVALID_HANDLE: return EBADF;
    default: return EIO;
  }
}

// A console takes UTF-16, whatever its code page is.
int write_to_console(HANDLE console, std::string_view text) {
  constexpr size_t kLongestLine = 8192;
  const std::wstring wide = to_utf16(text);
  DWORD count = 0;
  for (std::wstring_view rest = wide; !rest.empty(); rest.remove_prefix(count)) {
    if (WriteConsoleW(console, rest.data(), std::min(rest.size(), kLongestLine), &count, nullptr) ==
        0)
      return errno_of_write();
  }
  return 0;
}

std::wstring path_of(HANDLE file) {
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetFinalPathNameByHandleW(file, path.data(), kLongestPath, VOLUME_NAME_NONE));
  return path;
}

// Some drives give all their files one number. A pipe has none, nor has a file that Wine is handed.
std::optional<FileId> id_of(HANDLE file) {
  const DWORD type = GetFileType(file);
  if (type == FILE_TYPE_UNKNOWN) return std::nullopt;
  BY_HANDLE_FILE_INFORMATION info;
  if (type != FILE_TYPE_DISK || GetFileInformationByHandle(file, &info) == 0)
    return FileId{UINT64_MAX, reinterpret_cast<uintptr_t>(file), false, type == FILE_TYPE_PIPE};
  uint64_t number = uint64_t{info.nFileIndexHigh} << 32 | info.nFileIndexLow;
  if (number == 0 || number == UINT64_MAX) number = std::hash<std::wstring>()(path_of(file));
  return FileId{info.dwVolumeSerialNumber, number,
                (info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) == 0, false};
}

}  // namespace

// The C runtime keeps the numbers of the standard streams for them, even if they are closed.
void hold_closed_streams() {}

// WriteFile leaves line ends alone, as the C runtime would not.
int write_all(Stream stream, std::string_view text) {
  if (!text.empty() && is_terminal(stream)) return write_to_console(handle_of(stream), text);
  size_t most = MAXLONG;
  for (DWORD count = 0; !text.empty(); text.remove_prefix(count)) {
    const size_t size = std::min(text.size(), most);
    if (WriteFile(handle_of(stream), text.data(), size, &count, nullptr) == 0)
      return errno_of_write();
    // A pipe that is set not to wait takes nothing unless it has room for it all.
    if (count == 0) Sleep(1);
    most = count == 0 ? (size + 1) / 2 : std::min<size_t>(2 * most, MAXLONG);
  }
  return 0;
}

// Here only a flush tells of a failed write. A file that is open for appending alone refuses one.
int close_output() {
  HANDLE output = handle_of(kOutput);
  if (GetFileType(output) != FILE_TYPE_DISK || FlushFileBuffers(output) != 0) return 0;
  const DWORD error = GetLastError();
  return error == ERROR_ACCESS_DENIED || error == ERROR_INVALID_FUNCTION ? 0 : errno_of_write();
}

bool is_terminal(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

// Redrawing takes escape sequences, which a console obeys only once it is asked to.
size_t drawable_width() {
  HANDLE console = handle_of(kErrors);
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen;
  if (GetConsoleMode(console, &mode) == 0 ||
      SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) == 0 ||
      GetConsoleScreenBufferInfo(console, &screen) == 0) {
    return 0;
  }
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

std::optional<FileId> identify(Stream stream) { return id_of(handle_of(stream)); }

std::optional<FileId> identify(const char* path) {
  if (std::string_view(path) == "/dev/stdin") return identify(kInput);
  if (std::string_view(path) == "/dev/stdout") return identify(kOutput);
  const std::wstring full = long_path(path);
  // To open a pipe is to take a turn at it.
  if (_wcsnicmp(full.c_str() + 3, LR"(\pipe\)", 6) == 0) return std::nullopt;
  constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  HANDLE file = CreateFileW(full.c_str(), 0, kShareAll, nullptr, OPEN_EXISTING,
                            FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (file == INVALID_HANDLE_VALUE) return std::nullopt;
  const std::optional<FileId> id = id_of(file);
  CloseHandle(file);
  return id;
}

std::string output_file_name() {
  if (GetFileType(handle_of(kOutput)) != FILE_TYPE_DISK) return {};
  const std::wstring path = path_of(handle_of(kOutput));
  return to_utf8(path.substr(path.rfind(L'\\') + 1));
}

}  // namespace cli::os
