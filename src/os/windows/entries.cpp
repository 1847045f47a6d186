// Opening, renaming and removing the entries of a folder. Only the native API can open one relative
// to its folder, and that is what keeps a link that appears on the way from being followed.
#include <io.h>

#include <cstring>
#include <vector>

#include "os/windows/windows.hpp"

namespace manylane::os {
namespace {

constexpr auto kDeletePending = static_cast<NTSTATUS>(0xC0000056);
constexpr auto kIsAFolder = static_cast<NTSTATUS>(0xC00000BA);
constexpr size_t kLongestPath = 32767;
constexpr size_t kLongestName = 255;

File create_file(HANDLE folder, std::wstring name, const Opening& how, ULONG more_options) {
  if (name.size() > kLongestPath || name.size() - (name.rfind(L'\\') + 1) > kLongestName)
    return errno = ENAMETOOLONG, File();
  const auto size = static_cast<USHORT>(name.size() * sizeof(wchar_t));
  UNICODE_STRING text{size, size, name.data()};
  OBJECT_ATTRIBUTES object{};
  InitializeObjectAttributes(&object, &text, OBJ_CASE_INSENSITIVE, folder, how.security);
  IO_STATUS_BLOCK outcome;
  HANDLE handle = nullptr;
  const NTSTATUS status =
      NtCreateFile(&handle, how.access | FILE_READ_ATTRIBUTES | SYNCHRONIZE, &object, &outcome,
                   nullptr, how.attributes, how.sharing, how.disposition,
                   how.options | more_options | FILE_SYNCHRONOUS_IO_NONALERT, nullptr, 0);
  if (NT_SUCCESS(status)) return adopt(handle);
  // Win32 calls both of these "access denied".
  fail(RtlNtStatusToDosError(status));
  if (status == kIsAFolder) errno = EISDIR;
  if (status == kDeletePending) errno = how.disposition == FILE_OPEN ? ENOENT : EBUSY;
  return {};
}

File open_name(HANDLE folder, const std::wstring& name, const Opening& how) {
  if (how.follows_link) return create_file(folder, name, how, 0);
  File file = create_file(folder, name, how, FILE_OPEN_REPARSE_POINT);
  if (!file.is_open() || (how.access & FILE_READ_DATA) == 0 || how.disposition != FILE_OPEN)
    return file;
  // The driver of a reparse point that is no link, such as OneDrive's, has to supply the contents.
  FILE_ATTRIBUTE_TAG_INFO info{};
  GetFileInformationByHandleEx(handle_of(file), FileAttributeTagInfo, &info, sizeof info);
  if ((info.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) return file;
  if (is_link_tag(info.ReparseTag)) return errno = ELOOP, File();
  return create_file(handle_of(file), L"", how, 0);
}

// Nothing else can be asked of a name with ":", which would open a stream of another file.
File open_path(const std::string& path, const Opening& how) {
  if (const int stream = descriptor_named(path); stream >= 0) {
    const bool is_open = handle_of(File::borrow(stream)) != INVALID_HANDLE_VALUE;
    return is_open ? File(_dup(stream)) : (errno = ENOENT, File());
  }
  std::wstring full = verbatim_path(path);
  if (path.empty() || full.empty() ||
      full.find(L':', std::size(LR"(\\?\C:)") - 1) != std::wstring::npos)
    return errno = ENOENT, File();
  full[1] = L'?';  // the native spelling
  return open_name(nullptr, full, how);
}

bool set_attributes(const File& file, DWORD attributes) {
  FILE_BASIC_INFO info{.FileAttributes = attributes != 0 ? attributes : FILE_ATTRIBUTE_NORMAL};
  return SetFileInformationByHandle(handle_of(file), FileBasicInfo, &info, sizeof info) != 0;
}

// Returns whether that changed it.
bool set_read_only(const File& folder, const std::string& name, bool is_read_only) {
  const File file = open_at(folder, name, {FILE_WRITE_ATTRIBUTES, false});
  FILE_BASIC_INFO info{};
  return file.is_open() &&
         GetFileInformationByHandleEx(handle_of(file), FileBasicInfo, &info, sizeof info) != 0 &&
         ((info.FileAttributes & FILE_ATTRIBUTE_READONLY) != 0) != is_read_only &&
         set_attributes(file, info.FileAttributes ^ FILE_ATTRIBUTE_READONLY);
}

}  // namespace

File open_at(const File& folder, const std::string& path, const Opening& how, Links on_the_way) {
  if (!folder.is_open()) return open_path(path, how);
  if (path.find_first_of("\\:") != std::string::npos) return errno = ENOENT, File();
  const Opening as_folder{.follows_link = on_the_way == Links::follow,
                          .options = FILE_DIRECTORY_FILE};
  File parent = File::borrow(folder.descriptor());
  size_t start = 0;
  for (size_t end = path.find('/'); end != std::string::npos; end = path.find('/', start)) {
    parent = open_name(handle_of(parent), widen(path.substr(start, end - start)), as_folder);
    if (!parent.is_open()) return parent;
    if (!as_folder.follows_link && is_link(parent)) return errno = ELOOP, File();
    start = end + 1;
  }
  return open_name(handle_of(parent), path.substr(start) == "." ? L"" : widen(path.substr(start)),
                   how);
}

std::optional<Status> status_at(const File& folder, const std::string& path, bool follows_link,
                                Links on_the_way) {
  if (!folder.is_open() && descriptor_named(path) >= 0)
    return File::borrow(descriptor_named(path)).status();
  // To open a pipe is to take a turn at it.
  if (!folder.is_open() && is_device_path(path)) return Status{.type = FileType::special};
  const File file = open_at(folder, path, {.follows_link = follows_link}, on_the_way);
  return file.is_open() ? file.status() : std::nullopt;
}

// The full path is what a share understands. It stays true, as no folder above an open file can be
// renamed.
bool rename_in(const File& folder, const File& file, const std::string& name, bool replaces) {
  std::wstring path = final_path(folder);
  if (path.empty()) return false;
  path += (path.ends_with(L'\\') ? L"" : L"\\") + widen(name);
  const auto path_size = static_cast<DWORD>(path.size() * sizeof(wchar_t));
  std::vector<FILE_RENAME_INFO> info(2 + path_size / sizeof(FILE_RENAME_INFO));
  info[0].FileNameLength = path_size;
  std::memcpy(static_cast<void*>(info[0].FileName), path.data(), path_size);
  const auto rename = [&](FILE_INFO_BY_HANDLE_CLASS kind, DWORD flags) {
    info[0].Flags = flags;
    return SetFileInformationByHandle(handle_of(file), kind, info.data(),
                                      sizeof info[0] + path_size) != 0 ||
           fail();
  };

  // NTFS can replace a file that is open or read-only. Elsewhere one that is open is waited for,
  // since a virus scanner often holds it for a moment.
  constexpr DWORD kIgnoresReadOnly = 0x40;  // FILE_RENAME_IGNORE_READONLY_ATTRIBUTE
  constexpr DWORD kAsOnPosix =
      FILE_RENAME_FLAG_REPLACE_IF_EXISTS | FILE_RENAME_FLAG_POSIX_SEMANTICS | kIgnoresReadOnly;
  constexpr int kPatience = 2000 / kTickMilliseconds;
  if (!replaces) return rename(FileRenameInfo, 0);
  if (rename(FileRenameInfoEx, kAsOnPosix)) return true;
  const bool was_read_only = set_read_only(folder, name, false);
  for (int tries = 0; !rename(FileRenameInfo, FILE_RENAME_FLAG_REPLACE_IF_EXISTS); ++tries) {
    int cause = errno;
    if (cause == EACCES && (open_at(folder, name, {DELETE, false}).is_open() || errno == EBUSY))
      cause = EBUSY;
    if (cause != EBUSY || tries == kPatience) {
      if (was_read_only) set_read_only(folder, name, true);
      return errno = cause, false;
    }
    Sleep(kTickMilliseconds);
  }
  return true;
}

bool mark_for_deletion(const File& file, bool is_marked) {
  FILE_DISPOSITION_INFO info{static_cast<BOOLEAN>(is_marked)};
  return SetFileInformationByHandle(handle_of(file), FileDispositionInfo, &info, sizeof info) !=
             0 ||
         fail();
}

void remove_from(const File& folder, const std::string& name) {
  set_read_only(folder, name, false);
  const File file = open_at(folder, name, {DELETE, false});
  if (file.is_open()) mark_for_deletion(file);
}

}  // namespace manylane::os
