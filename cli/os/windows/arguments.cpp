#include "os/arguments.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "os/windows/windows.hpp"

namespace cli::os {
namespace {

// Windows' own matching would try the short names too, and so take a.html for *.htm.
bool matches(std::wstring_view pattern, std::wstring_view name) {
  const auto is_same = [](wchar_t a, wchar_t b) {
    return CompareStringOrdinal(&a, 1, &b, 1, TRUE) == CSTR_EQUAL;
  };
  size_t at = 0;
  size_t after_star = std::wstring_view::npos;
  for (size_t i = 0, taken_by_star = 0; i < name.size();) {
    if (at < pattern.size() && pattern[at] == L'*') {
      after_star = ++at;
      taken_by_star = i;
    } else if (at < pattern.size() && (pattern[at] == L'?' || is_same(pattern[at], name[i]))) {
      i += pattern[at++] == L'?' && IS_HIGH_SURROGATE(name[i]) ? 2 : 1;
    } else if (after_star != std::wstring_view::npos) {
      at = after_star;
      i = ++taken_by_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of(L'*', at) == std::wstring_view::npos;
}

// The pattern's parts before `start` are settled. A folder that cannot be listed leaves the pattern
// in, so that the command reports it and passes over nothing.
void add_matches(const std::string& path, size_t start, std::vector<std::string>& found) {
  const size_t wildcard = path.find_first_of("*?", start);
  if (wildcard == std::string::npos) {
    const bool exists = GetFileAttributesW(long_path(path).c_str()) != INVALID_FILE_ATTRIBUTES;
    if (exists ||
        (GetLastError() != ERROR_FILE_NOT_FOUND && GetLastError() != ERROR_PATH_NOT_FOUND))
      found.push_back(path);
    return;
  }
  const size_t begin = path.find_last_of("/:", wildcard) + 1;
  const size_t end = std::min(path.find('/', wildcard), path.size());
  const std::string folder = path.substr(0, begin);
  std::wstring pattern = to_utf16(path.substr(begin, end - begin));
  if (pattern == L"*.*") pattern = L"*";

  WIN32_FIND_DATAW child;
  HANDLE search = FindFirstFileExW(long_path(folder + '*').c_str(), FindExInfoBasic, &child,
                                   FindExSearchNameMatch, nullptr, 0);
  std::vector<std::string> names;
  for (bool has_child = search != INVALID_HANDLE_VALUE; has_child;
       has_child = FindNextFileW(search, &child) != 0) {
    const std::wstring_view name = child.cFileName;
    const bool fits =
        end == path.size() || (child.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
    if (fits && name != L"." && name != L".." && matches(pattern, name))
      names.push_back(to_utf8(name));
  }
  const DWORD error = GetLastError();
  if (search != INVALID_HANDLE_VALUE) FindClose(search);
  if (error != ERROR_NO_MORE_FILES && error != ERROR_FILE_NOT_FOUND &&
      error != ERROR_PATH_NOT_FOUND)
    found.push_back(path);

  std::ranges::sort(names);
  for (const std::string& name : names) {
    if (end == path.size()) {
      found.push_back(folder + name == "-" ? "./-" : folder + name);
    } else {
      add_matches(folder + name + path.substr(end), begin + name.size(), found);
    }
  }
}

// By the C runtime's rules, under which \" is a quote that belongs to the word. But people write
// "D:\my scans\", and so does PowerShell 5 when it completes a name. `for_folders` lets such a
// quote close, and gives nothing unless that accounts for every quote in the line.
std::optional<std::vector<std::string>> split_words(std::string_view line, bool for_folders) {
  const auto is_end = [&](size_t at) {
    return at == line.size() || line[at] == ' ' || line[at] == '\t';
  };
  std::vector<std::string> words;
  for (size_t at = 0; at < line.size(); ++at) {
    if (is_end(at) && !words.empty()) continue;
    std::string& word = words.emplace_back();
    const bool is_program = words.size() == 1;
    bool is_quoted = false;
    for (size_t slashes = 0; at < line.size() && (is_quoted || !is_end(at)); ++at) {
      if (line[at] != '"') {
        word += line[at];
        slashes = line[at] == '\\' && !is_program ? slashes + 1 : 0;
        continue;
      }
      const bool is_escaped = slashes % 2 == 1;
      if (for_folders && is_escaped && is_quoted) {
        slashes = 0;
        is_quoted = false;
        continue;
      }
      word.resize(word.size() - (std::exchange(slashes, 0) + 1) / 2);
      const bool is_doubled = !is_escaped && is_quoted && line.substr(at + 1).starts_with('"');
      if (is_doubled) ++at;
      if (is_escaped || is_doubled) {
        word += '"';
      } else {
        is_quoted = !is_quoted;
      }
    }
    if (for_folders && (is_quoted || word.find('"') != std::string::npos)) return std::nullopt;
  }
  return words;
}

}  // namespace

void read_arguments(int& count, char**& words) {
  static std::vector<std::string> texts;
  static std::vector<char*> pointers;
  const std::string line = to_utf8(GetCommandLineW());
  for (const bool for_folders : {true, false}) {
    if (texts.empty()) texts = split_words(line, for_folders).value_or(texts);
  }
  std::ranges::replace(texts, std::string("/?"), std::string("--help"));
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  count = static_cast<int>(texts.size());
  words = pointers.data();
}

std::string as_path(std::string word) {
  std::ranges::replace(word, '\\', '/');
  return word;
}

// As in a POSIX shell, a pattern that matches nothing stays, and is then a missing file.
std::vector<std::string> expand(std::string operand) {
  operand = as_path(std::move(operand));
  const size_t start = operand.starts_with("//?/") ? 4 : 0;
  std::vector<std::string> found;
  if (operand.find_first_of("*?", start) != std::string::npos) add_matches(operand, start, found);
  if (found.empty()) found.push_back(std::move(operand));
  return found;
}

}  // namespace cli::os
