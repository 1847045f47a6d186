// The names of algorithms and back ends, as people type them. Only ASCII letters change case, and
// not by the locale, in which the capital of i need not be I.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace manylane::text {

// Moves each letter from the alphabet that starts at `from` to the one that starts at `to`.
inline std::string with_case(std::string_view name, char from, char to) {
  std::string changed(name);
  for (char& c : changed) {
    if (c >= from && c < from + 26) c = static_cast<char>(c - from + to);
  }
  return changed;
}

inline std::string lower_case(std::string_view name) { return with_case(name, 'A', 'a'); }
inline std::string upper_case(std::string_view name) { return with_case(name, 'a', 'A'); }

// In lower case, and with "-" for "_".
inline std::string normal_name(std::string_view name) {
  std::string normal = lower_case(name);
  std::ranges::replace(normal, '_', '-');
  return normal;
}

}  // namespace manylane::text
