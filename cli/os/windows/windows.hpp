// What the files of this folder share.
#pragma once

#include <windows.h>

#include <string>
#include <string_view>

namespace cli::os {

inline std::wstring to_utf16(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

inline std::string to_utf8(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  const auto size = static_cast<int>(wide.size());
  text.resize(
      WideCharToMultiByte(CP_UTF8, 0, wide.data(), size, text.data(), 3 * size, nullptr, nullptr));
  return text;
}

inline constexpr DWORD kLongestPath = 32768;

// In the form that is not limited to 260 characters.
inline std::wstring long_path(std::string_view path) {
  std::wstring full(kLongestPath, L'\0');
  full.resize(GetFullPathNameW(to_utf16(path).c_str(), kLongestPath, full.data(), nullptr));
  if (full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

}  // namespace cli::os
