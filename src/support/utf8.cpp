#include "support/utf8.hpp"

#include <cstdint>

namespace manylane {
namespace {

// The least character that needs each count of continuation bytes.
constexpr char32_t kLeast[] = {0, 0x80, 0x800, 0x10000};

// Controls, and the marks that break lines or reorder text.
bool is_harmful(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || c == 0x061C || c == 0x200E || c == 0x200F ||
         (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069) || is_stray_byte(c);
}

void append_escape(std::string& text, char byte) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  const size_t named = std::string_view("\\\n\r\t").find(byte);
  if (named != std::string_view::npos) {
    text += {'\\', "\\nrt"[named]};
  } else {
    text += {'\\', 'x', kDigits[byte >> 4 & 15], kDigits[byte & 15]};
  }
}

}  // namespace

char32_t take_character(std::string_view& text) {
  const auto first = static_cast<uint8_t>(text[0]);
  text.remove_prefix(1);
  if (first < 0x80) return first;
  const char32_t stray = 0xDC00 + first;
  const size_t more = first >= 0xF0 ? 3 : first >= 0xE0 ? 2 : 1;
  if (first < 0xC0 || first > 0xF4 || text.size() < more) return stray;
  char32_t character = first & (0x3F >> more);
  for (const char byte : text.substr(0, more)) {
    if ((byte & 0xC0) != 0x80) return stray;
    character = character << 6 | (byte & 0x3F);
  }
  const bool surrogate = character >= 0xD800 && character < 0xE000;
  if (character < kLeast[more] || character > 0x10FFFF || surrogate) return stray;
  text.remove_prefix(more);
  return character;
}

void append_character(std::string& text, char32_t character) {
  if (character < 0x80 || is_stray_byte(character)) {
    text += static_cast<char>(character);
    return;
  }
  int more = character >= kLeast[3] ? 3 : character >= kLeast[2] ? 2 : 1;
  text += static_cast<char>(0xFF80U >> more | character >> (6 * more));
  while (more-- > 0) text += static_cast<char>(0x80 | (character >> (6 * more) & 0x3F));
}

std::string printable(std::string_view text, std::string_view kept) {
  std::string shown;
  while (!text.empty()) {
    const char* start = text.data();
    const char32_t character = take_character(text);
    const std::string_view bytes(start, text.data());
    if ((character == '\\' || is_harmful(character)) &&
        kept.find(bytes) == std::string_view::npos) {
      for (const char byte : bytes) append_escape(shown, byte);
    } else {
      shown += bytes;
    }
  }
  return shown;
}

}  // namespace manylane
