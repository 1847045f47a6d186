// What the files of this folder share. Outside it, only their tests include this.
#pragma once

#include <windows.h>
#include <winternl.h>

#include "os/folder.hpp"

namespace manylane::os {

// Other programs may write, rename and delete what is open here, as they may on POSIX.
inline constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

// Sets errno from a Win32 error, and returns false.
bool fail(DWORD error = GetLastError());

// UTF-16 and UTF-8. A name's unpaired surrogate takes three bytes, as in WTF-8, so that no two
// names fall together. Other bytes that are not UTF-8 become "?", which no name has.
std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);

// Absolute, and of the form \\?\C:\folder, which has no limit on its length and in which no name is
// trimmed or taken for a device. Only NUL, standing alone, is one.
std::wstring verbatim_path(const std::string& path);
bool is_device_path(const std::string& path);

// With "/", and with no more in front than it needs. `path` starts with \\?\ or \??\.
std::string plain_path(std::wstring_view path);

// Verbatim, with no link in it, and each name as it is listed. Empty after a failure.
std::wstring final_path(const File& file);

// Verbatim, as the file was opened, and perhaps with a device in place of the drive.
std::wstring object_path(HANDLE file);

// INVALID_HANDLE_VALUE unless the file is open.
HANDLE handle_of(const File& file);

// Takes what CreateFile returned. Like all that follow, it leaves the reason for a failure in
// errno.
File adopt(HANDLE handle);

struct Opening {
  ACCESS_MASK access = 0;
  bool follows_link = true;  // in the last part; if not, the link itself is opened
  ULONG options = 0;         // of NtCreateFile
  ULONG disposition = FILE_OPEN;
  ULONG sharing = kShareAll;
  ULONG attributes = FILE_ATTRIBUTE_NORMAL;
  PSECURITY_DESCRIPTOR security = nullptr;
};

// Below `folder`, a path is names with "/" between them. If `folder` is not open, it is any path.
File open_at(const File& folder, const std::string& path, const Opening& how,
             Links on_the_way = Links::follow);
std::optional<Status> status_at(const File& folder, const std::string& path, bool follows_link,
                                Links on_the_way = Links::follow);

// The same file again, whatever its name is by now. `flags` are those of CreateFile.
File reopen(const File& file, DWORD access, DWORD flags = 0, DWORD sharing = kShareAll);

// Whether a reparse point stands for another name. Those of OneDrive and of deduplication do not.
inline bool is_link_tag(DWORD tag) { return IsReparseTagNameSurrogate(tag) != 0; }
bool is_link(const File& file);

// `file` is open for DELETE.
bool rename_in(const File& folder, const File& file, const std::string& name, bool replaces);
bool mark_for_deletion(const File& file, bool is_marked = true);
void remove_from(const File& folder, const std::string& name);

// Calls `step` until it returns false. It reads or writes a pipe or a console, where nothing else
// can end a wait: so it runs on another thread, and is cancelled if `tick` throws.
void transfer(const File& file, const Tick& tick, const std::function<bool()>& step);

// Windows counts 100 ns from 1601.
inline constexpr int64_t kFileTimeOf1970 = 116'444'736'000'000'000;
inline uint64_t nanoseconds(int64_t time) {
  return static_cast<uint64_t>(time - kFileTimeOf1970) * 100;
}
inline int64_t file_time(uint64_t nanoseconds) {
  return static_cast<int64_t>(nanoseconds) / 100 + kFileTimeOf1970;
}

}  // namespace manylane::os
