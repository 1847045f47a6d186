#include "text/escapes.hpp"

#include <algorithm>

#include "support/utf8.hpp"
#include "text/digits.hpp"

namespace manylane::text {
namespace {

// The letter that follows a backslash in place of this character, or 0.
char escape_letter(char32_t character) {
  switch (character) {
    case '\\': return '\\';
    case '\n': return 'n';
    case '\r': return 'r';
    default: return 0;
  }
}

void append_json_unit(std::string& text, char32_t unit) {
  const char bytes[] = {static_cast<char>(unit >> 8), static_cast<char>(unit)};
  append_hex(text += "\\u", {bytes, 2});
}

}  // namespace

bool needs_escapes(std::string_view name) {
  return std::ranges::any_of(name, [](char byte) { return escape_letter(byte) != 0; });
}

std::string escape(std::string_view name) {
  std::string text;
  for (const char byte : name) {
    const char letter = escape_letter(byte);
    if (letter != 0) text += '\\';
    text += letter != 0 ? letter : byte;
  }
  return text;
}

std::optional<std::string> unescape(std::string_view text) {
  std::string name;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      name += text[i];
      continue;
    }
    switch (++i < text.size() ? text[i] : 0) {
      case '\\': name += '\\'; break;
      case 'n': name += '\n'; break;
      case 'r': name += '\r'; break;
      default: return std::nullopt;
    }
  }
  return name;
}

std::string json_string(std::string_view name) {
  std::string text = "\"";
  while (!name.empty()) {
    const char32_t character = take_character(name);
    if (const char letter = character == '"' ? '"' : escape_letter(character); letter != 0) {
      (text += '\\') += letter;
    } else if (character >= ' ' && character <= '~') {
      text += static_cast<char>(character);
    } else if (character < 0x10000) {
      append_json_unit(text, character);
    } else {
      append_json_unit(text, 0xD800 + ((character - 0x10000) >> 10));
      append_json_unit(text, 0xDC00 + (character & 0x3FF));
    }
  }
  return text += '"';
}

}  // namespace manylane::text
