// UTF-8 in names, which may hold any bytes.
#pragma once

#include <string>
#include <string_view>

namespace manylane {

// Removes one character from the front of `text`, which is not empty. A byte that is not part of
// valid UTF-8 comes back as U+DC00 plus that byte, as in Python.
char32_t take_character(std::string_view& text);
inline bool is_stray_byte(char32_t character) { return (character & ~0xFFU) == 0xDC00; }

inline bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (is_stray_byte(take_character(text))) return false;
  }
  return true;
}

// The reverse of take_character.
void append_character(std::string& text, char32_t character);

// Text that is safe on a terminal, with the characters of `kept` left as they are.
// See manylane_printable.
std::string printable(std::string_view text, std::string_view kept = {});

}  // namespace manylane
