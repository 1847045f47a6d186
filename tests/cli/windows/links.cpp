// Wine 8 has no reparse points, and follows Linux's symbolic links unseen. This shows them as NTFS
// would: an absolute one to a folder as a junction, and any other as a symbolic link.
#include <windows.h>
#include <winioctl.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "support/inline.hpp"
#include "wrapping.hpp"

namespace {

using manylane::load;
using manylane::store;
using manylane::os::narrow;
using manylane::os::widen;

enum LinuxCall : uint8_t {
  kOpen = 2,
  kClose = 3,
  kRename = 82,
  kRemoveFolder = 84,
  kUnlink = 87,
  kMakeLink = 88,
  kReadLink = 89,
  kList = 217
};

struct Opened {
  std::string link;  // its path, if the handle stands for a link
  std::optional<std::vector<std::pair<std::string, DWORD>>> unlisted;
};

std::recursive_mutex mutex;
std::map<HANDLE, Opened> opened;

std::string link_behind(HANDLE file) {
  const std::lock_guard lock(mutex);
  const auto found = opened.find(file);
  return found != opened.end() ? found->second.link : "";
}

std::string to_linux(std::wstring_view path) {
  std::string text = narrow(path.substr(path.find(L':') + 1));
  std::ranges::replace(text, '\\', '/');
  return text;
}

std::wstring to_windows(const std::string& path) {
  std::wstring wide = widen(path);
  std::ranges::replace(wide, L'/', L'\\');
  return wide.starts_with(L'\\') ? LR"(\??\Z:)" + wide : wide;
}

std::string read_link(const std::string& path) {
  std::string target(4096, '\0');
  target.resize(
      std::max<int64_t>(linux_call(kReadLink, path.c_str(), target.data(), target.size()), 0));
  return target;
}

DWORD tag_of(const std::string& link) {
  const bool is_junction = read_link(link).starts_with('/') && fs::is_directory(link);
  return is_junction ? IO_REPARSE_TAG_MOUNT_POINT : IO_REPARSE_TAG_SYMLINK;
}

std::vector<std::pair<std::string, DWORD>> list(const std::string& folder) {
  constexpr int kFolder = 4;
  constexpr int kLink = 10;
  std::vector<std::pair<std::string, DWORD>> children;
  const int64_t descriptor = linux_call(kOpen, folder.c_str());
  char buffer[4096];
  for (int64_t size = 0; (size = linux_call(kList, descriptor, +buffer, sizeof buffer)) > 0;) {
    for (const char* child = buffer; child < buffer + size;
         child += load<uint16_t>(child + 16)) {  // linux_dirent64
      children.emplace_back(child + 19, child[18] == kLink     ? FILE_ATTRIBUTE_REPARSE_POINT
                                        : child[18] == kFolder ? FILE_ATTRIBUTE_DIRECTORY
                                                               : FILE_ATTRIBUTE_NORMAL);
    }
  }
  linux_call(kClose, descriptor);
  return children;
}

BOOL wrapped_GetFileInformationByHandleEx(HANDLE file, FILE_INFO_BY_HANDLE_CLASS kind, void* info,
                                          DWORD size) {
  const std::lock_guard lock(mutex);
  const std::string link = link_behind(file);
  if (kind == FileAttributeTagInfo && !link.empty()) {
    store(info, FILE_ATTRIBUTE_TAG_INFO{FILE_ATTRIBUTE_REPARSE_POINT, tag_of(link)});
    return TRUE;
  }
  if (kind != FileFullDirectoryInfo || !may_allocate())
    return REAL(GetFileInformationByHandleEx)(file, kind, info, size);
  auto& unlisted = opened[file].unlisted;
  if (!unlisted) unlisted = list(linux_path(file));
  if (unlisted->empty()) return SetLastError(ERROR_NO_MORE_FILES), FALSE;
  const std::wstring name = widen(unlisted->back().first);
  store(info, FILE_FULL_DIR_INFO{.FileAttributes = unlisted->back().second,
                                 .FileNameLength = static_cast<DWORD>(2 * name.size())});
  name.copy(static_cast<FILE_FULL_DIR_INFO*>(info)->FileName, name.size());
  unlisted->pop_back();
  return TRUE;
}

BOOL wrapped_GetFileInformationByHandle(HANDLE file, BY_HANDLE_FILE_INFORMATION* info) {
  const BOOL is_known = REAL(GetFileInformationByHandle)(file, info);
  if (!link_behind(file).empty()) info->dwFileAttributes = FILE_ATTRIBUTE_REPARSE_POINT;
  return is_known;
}

DWORD wrapped_GetFinalPathNameByHandleW(HANDLE file, wchar_t* buffer, DWORD room, DWORD form) {
  if (!may_allocate()) return REAL(GetFinalPathNameByHandleW)(file, buffer, room, form);
  constexpr int kPathOnly = 010000000;
  const int64_t descriptor = linux_call(kOpen, linux_path(file).c_str(), kPathOnly);
  if (descriptor < 0) return SetLastError(ERROR_PATH_NOT_FOUND), 0;
  const std::wstring path =
      to_windows(read_link("/proc/self/fd/" + std::to_string(descriptor))).replace(1, 1, L"\\");
  linux_call(kClose, descriptor);
  if (path.size() >= room) return path.size() + 1;
  buffer[path.copy(buffer, room)] = 0;
  return path.size();
}

// In a reparse point's data, the target's offset and size are at 8 and 10. The names start at 16,
// or at 20 for a symbolic link.
BOOL wrapped_DeviceIoControl(HANDLE file, DWORD code, void* in, DWORD /*in_size*/, void* out,
                             DWORD /*room*/, DWORD* size, OVERLAPPED* /*at*/) {
  if (code == FSCTL_SET_REPARSE_POINT) {
    const auto* data = static_cast<const char*>(in);
    const std::wstring_view target(
        reinterpret_cast<const wchar_t*>(data + 16 + load<uint16_t>(data + 8)),
        load<uint16_t>(data + 10) / 2);
    const std::string path = linux_path(file);
    return load<DWORD>(data) == IO_REPARSE_TAG_MOUNT_POINT &&
           linux_call(kRemoveFolder, path.c_str()) == 0 &&
           linux_call(kMakeLink, to_linux(target).c_str(), path.c_str()) == 0;
  }
  const std::string link = link_behind(file);
  if (link.empty()) return SetLastError(ERROR_NOT_A_REPARSE_POINT), FALSE;
  const std::wstring target = to_windows(read_link(link));
  const std::wstring names = L"shown" + target;
  const size_t start = tag_of(link) == IO_REPARSE_TAG_SYMLINK ? 20 : 16;
  auto* const data = static_cast<char*>(out);
  store(data, tag_of(link));
  store<uint16_t>(data + 8, 2 * (names.size() - target.size()));
  store<uint16_t>(data + 10, 2 * target.size());
  std::ranges::copy(names, reinterpret_cast<wchar_t*>(data + start));
  *size = start + 2 * names.size();
  return TRUE;
}

BOOLEAN wrapped_CreateSymbolicLinkW(const wchar_t* path, const wchar_t* target, DWORD /*flags*/) {
  if (wanted("no-privilege")) return SetLastError(ERROR_PRIVILEGE_NOT_HELD), FALSE;
  return linux_call(kMakeLink, to_linux(target).c_str(), to_linux(path).c_str()) == 0;
}

}  // namespace

std::string linux_path(HANDLE file) { return to_linux(manylane::os::object_path(file)); }

// A link's handle is one on the current folder, for which `opened` knows better.
NTSTATUS open_with_links(
    HANDLE* handle, const OBJECT_ATTRIBUTES& object, ULONG options,
    const std::function<NTSTATUS(const OBJECT_ATTRIBUTES&, ULONG options)>& open) {
  const std::wstring_view name(object.ObjectName->Buffer, object.ObjectName->Length / 2);
  const std::string path = object.RootDirectory != nullptr
                               ? linux_path(object.RootDirectory) + '/' + narrow(name)
                               : to_linux(name);
  const bool is_link = (options & FILE_OPEN_REPARSE_POINT) != 0 && !read_link(path).empty();
  if (is_link)
    *handle = CreateFileW(L".", 0, manylane::os::kShareAll, nullptr, OPEN_EXISTING,
                          FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  const NTSTATUS status = is_link ? 0 : open(object, options);
  const std::lock_guard lock(mutex);
  if (status == 0) opened[*handle] = {is_link ? path : ""};
  return status;
}

BOOL set_with_links(HANDLE file, FILE_INFO_BY_HANDLE_CLASS kind, void* info, DWORD size) {
  const std::string link = link_behind(file);
  if (link.empty()) return REAL(SetFileInformationByHandle)(file, kind, info, size);
  if (kind == FileDispositionInfo) return linux_call(kUnlink, link.c_str()) == 0;
  if (kind == FileBasicInfo) return TRUE;
  const std::string to = to_linux(static_cast<FILE_RENAME_INFO*>(info)->FileName);
  return linux_call(kRename, link.c_str(), to.c_str()) == 0;
}

void forget_link(HANDLE file) {
  const std::lock_guard lock(mutex);
  opened.erase(file);
}

WRAP(GetFileInformationByHandle)
WRAP(GetFileInformationByHandleEx)
WRAP(GetFinalPathNameByHandleW)
WRAP(DeviceIoControl)
WRAP(CreateSymbolicLinkW)
