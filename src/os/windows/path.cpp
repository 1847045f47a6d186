#include "os/path.hpp"

#include <algorithm>
#include <vector>

#include "os/windows/windows.hpp"
#include "support/utf8.hpp"

namespace manylane::os {
namespace {

constexpr std::wstring_view kVerbatim = LR"(\\?\)";
constexpr std::wstring_view kVerbatimShare = LR"(\\?\UNC\)";

bool is_separator(char letter) { return letter == '/' || letter == '\\'; }

bool has_drive(std::string_view path) {
  return path.size() >= 2 && path[1] == ':' && (path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z';
}

bool is_named(std::wstring_view name, std::wstring_view known) {
  return name.size() == known.size() && _wcsnicmp(name.data(), known.data(), known.size()) == 0;
}

// `fill` gives the length of its string, or the room that it needs, or 0.
template <class Fill>
std::wstring filled(Fill fill) {
  std::wstring text(MAX_PATH, L'\0');
  for (;;) {
    const size_t room = text.size();
    text.resize(fill(text.data(), static_cast<DWORD>(room)));
    if (text.size() < room) return text;
    text += L'\0';
  }
}

// How much of a verbatim path is its drive, volume or share, which ".." does not leave.
size_t root_size(std::wstring_view path) {
  size_t end = kVerbatim.size() - 1;
  const int parts = is_named(path.substr(0, kVerbatimShare.size()), kVerbatimShare) ? 3 : 1;
  for (int i = 0; i < parts; ++i) end = std::min(path.find(L'\\', end + 1), path.size());
  return end;
}

}  // namespace

std::wstring widen(std::string_view text) {
  std::wstring wide;
  wide.reserve(text.size());
  while (!text.empty()) {
    if (text.size() >= 3 && text[0] == '\xED' && (text[1] & 0xC0) == 0x80 &&
        (text[2] & 0xC0) == 0x80) {
      wide += static_cast<wchar_t>(0xD000 | (text[1] & 0x3F) << 6 | (text[2] & 0x3F));
      text.remove_prefix(3);
    } else if (const char32_t character = take_character(text); character < 0x10000) {
      wide += is_stray_byte(character) ? L'?' : static_cast<wchar_t>(character);
    } else {
      wide += static_cast<wchar_t>(0xD800 | (character - 0x10000) >> 10);
      wide += static_cast<wchar_t>(0xDC00 | (character & 0x3FF));
    }
  }
  return wide;
}

std::string narrow(std::wstring_view text) {
  std::string bytes;
  bytes.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    const char32_t unit = text[i];
    if (i + 1 < text.size() && IS_SURROGATE_PAIR(unit, text[i + 1])) {
      append_character(bytes, 0x10000 + ((unit & 0x3FF) << 10 | (text[++i] & 0x3FF)));
    } else if (IS_LOW_SURROGATE(unit)) {  // which append_character may take for a stray byte
      bytes += {'\xED', static_cast<char>(0x80 | (unit >> 6 & 0x3F)),
                static_cast<char>(0x80 | (unit & 0x3F))};
    } else {
      append_character(bytes, unit);
    }
  }
  return bytes;
}

// GetFullPathName would trim "a." to "a", and turn "folder\con" into a device. So it is asked only
// where the path starts from.
std::wstring verbatim_path(const std::string& path) {
  std::wstring full = widen(path);
  std::ranges::replace(full, L'/', L'\\');
  if (is_named(full, L"NUL")) return LR"(\\?\NUL)";
  if (!full.starts_with(LR"(\\)")) {
    size_t size = has_drive(path) ? 2 : 0;
    if (size < path.size() && is_separator(path[size])) ++size;
    const std::wstring start = full.substr(0, size) + L'.';
    const std::wstring folder = filled([&](wchar_t* text, DWORD room) {
      return GetFullPathNameW(start.c_str(), room, text, nullptr);
    });
    if (folder.empty()) return {};
    full.replace(0, size, folder + L'\\');
  }
  if (full.starts_with(kVerbatim) || full.starts_with(LR"(\\.\)")) {
    full[2] = L'?';
  } else if (full.starts_with(LR"(\\)")) {
    full.replace(0, 2, kVerbatimShare);
  } else {
    full.insert(0, kVerbatim);
  }

  const size_t root = root_size(full);
  std::wstring tidy = full.substr(0, root);
  for (size_t start = root + 1; start < full.size();) {
    const auto part = std::wstring_view(full).substr(start, full.find(L'\\', start) - start);
    start += part.size() + 1;
    if (part == L"..") {
      tidy.resize(std::max(tidy.rfind(L'\\'), root));
    } else if (!part.empty() && part != L".") {
      (tidy += L'\\') += part;
    }
  }
  return tidy.size() == root && !is_named(tidy, LR"(\\?\NUL)") ? tidy + L'\\' : tidy;
}

bool is_device_path(const std::string& path) {
  if (path.size() != 3 && !(path.size() > 3 && is_separator(path[0]) && is_separator(path[1])))
    return false;
  const std::wstring full = verbatim_path(path);
  const std::wstring_view root = std::wstring_view(full).substr(0, root_size(full));
  return is_named(root, LR"(\\?\NUL)") || is_named(root, LR"(\\?\pipe)");
}

std::string plain_path(std::wstring_view path) {
  std::string rest = narrow(path.substr(std::min(kVerbatim.size(), path.size())));
  std::ranges::replace(rest, '\\', '/');
  if (has_drive(rest)) return rest;
  return rest.starts_with("UNC/") ? '/' + rest.substr(3) : "//?/" + rest;
}

std::wstring object_path(HANDLE file) {
  std::vector<UNICODE_STRING> name(2 + UINT16_MAX / sizeof(UNICODE_STRING));  // its text follows it
  const NTSTATUS status = NtQueryObject(file, ObjectNameInformation, name.data(),
                                        name.size() * sizeof name[0], nullptr);
  if (!NT_SUCCESS(status)) return fail(RtlNtStatusToDosError(status)), L"";
  std::wstring path(name[0].Buffer, name[0].Length / sizeof(wchar_t));
  if (path.empty()) return errno = ENOENT, L"";
  return path.starts_with(LR"(\??\)") ? path.replace(1, 1, L"\\") : LR"(\\?\GLOBALROOT)" + path;
}

// A share may refuse to spell out the folders above, and a RAM disk may have no letter to find.
// Wine 8 gives no final path of more than 260 characters.
std::wstring final_path(const File& file) {
  for (const DWORD form : {FILE_NAME_NORMALIZED, FILE_NAME_OPENED}) {
    const std::wstring path = filled([&](wchar_t* text, DWORD room) {
      return GetFinalPathNameByHandleW(handle_of(file), text, room, form);
    });
    if (!path.empty()) return path;
  }
  return object_path(handle_of(file));
}

size_t name_start(std::string_view path) {
  return std::max<size_t>(path.find_last_of("/\\") + 1, has_drive(path) ? 2 : 0);
}

bool is_absolute(std::string_view path) {
  return has_drive(path) || (!path.empty() && is_separator(path[0]));
}

std::string with_listed_name(std::string path) {
  const size_t start = name_start(path);
  const std::string_view name = std::string_view(path).substr(start);
  if (name.empty() || name == "." || name == ".." || is_device_path(path)) return path;
  const std::wstring full = verbatim_path(path);
  if (full.find_first_of(L"*?<>\"", kVerbatim.size()) != std::wstring::npos)
    return path;  // wildcards
  WIN32_FIND_DATAW found;
  HANDLE search =
      FindFirstFileExW(full.c_str(), FindExInfoBasic, &found, FindExSearchNameMatch, nullptr, 0);
  if (search == INVALID_HANDLE_VALUE) return path;
  // A folder may be set to tell cases apart, and then hold several.
  std::string listed = narrow(found.cFileName);
  while (listed != name && FindNextFileW(search, &found) != 0) listed = narrow(found.cFileName);
  FindClose(search);
  return path.replace(start, name.size(), listed);
}

// In a path, ".." undoes the name before it, even a link's. In a target it may not.
std::string link_destination(const std::string& path, const std::string& target) {
  if (is_absolute(target)) return target;
  const std::string folder = split_path(path).folder;
  if (target.find("..") == std::string::npos) return join_path(folder, target);
  const File end = open_at({}, path, {});
  const std::wstring real = end.is_open() ? final_path(end) : L"";
  return real.empty() ? join_path(real_path(folder), target) : plain_path(real);
}

std::string real_path(const std::string& path) {
  const std::wstring full = verbatim_path(path);
  if (full.empty()) throw file_error(path, ENOENT);
  if (is_device_path(path)) return plain_path(full);
  const size_t root = root_size(full);
  for (size_t end = full.size(); end >= root; end = full.rfind(L'\\', end - 1)) {
    const File file = open_at({}, narrow(full.substr(0, end)), {});
    std::wstring real = file.is_open() ? final_path(file) : L"";
    if (real.empty()) continue;
    if (real.ends_with(L'\\') && end < full.size()) real.pop_back();
    return plain_path(real + full.substr(end));
  }
  return plain_path(full);
}

}  // namespace manylane::os
