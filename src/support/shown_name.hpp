// Names that a caller gave, as error messages repeat them.
#pragma once

#include <string>
#include <string_view>

namespace manylane {

// One less than the hex digits of the shortest key.
inline constexpr size_t kLongestShownName = 31;

// In quotes, and fit for one line of a terminal. A longer one may be a key given in the wrong
// place, which must not reach a log.
inline std::string shown_name(std::string_view name, size_t longest = kLongestShownName) {
  if (name.size() > longest) return "(too long, and not shown)";
  std::string text = "'";
  for (const char c : name) text += c >= ' ' && c <= '~' ? c : '?';
  text += '\'';
  return text;
}

}  // namespace manylane
