#include "text/digits.hpp"

#include <algorithm>
#include <charconv>

namespace manylane::text {
namespace {

// The runs of Base64's alphabet.
constexpr struct {
  int digit;
  int value;
  int count;
} kBase64[] = {{'A', 0, 26}, {'a', 26, 26}, {'0', 52, 10}, {'+', 62, 1}, {'/', 63, 1}};

// All ones if 0 <= value < limit, and otherwise zero.
int mask_below(int value, int limit) { return (~value & (value - limit)) >> 31; }

char base64_digit(unsigned value) {
  int digit = 0;
  for (const auto& run : kBase64) {
    const int offset = static_cast<int>(value) - run.value;
    digit |= mask_below(offset, run.count) & (run.digit + offset);
  }
  return static_cast<char>(digit);
}

// Negative if it is no digit.
int base64_value(char digit) {
  int value = -1;
  for (const auto& run : kBase64) {
    const int offset = static_cast<uint8_t>(digit) - run.digit;
    value += mask_below(offset, run.count) & (run.value + offset + 1);
  }
  return value;
}

}  // namespace

char hex_digit(unsigned value) {
  const int digit = static_cast<int>(value);
  return static_cast<char>('0' + digit + (~mask_below(digit, 10) & ('a' - '0' - 10)));
}

int hex_value(char digit) {
  const int decimal = static_cast<uint8_t>(digit) - '0';
  const int letter = (static_cast<uint8_t>(digit) | 0x20) - 'a';
  return ((mask_below(decimal, 10) & (decimal + 1)) | (mask_below(letter, 6) & (letter + 11))) - 1;
}

void append_hex(std::string& text, std::string_view bytes) {
  const size_t start = text.size();
  text.resize(start + 2 * bytes.size());
  char* digit = text.data() + start;
  for (const char byte : bytes) {
    *digit++ = hex_digit(static_cast<uint8_t>(byte) >> 4);
    *digit++ = hex_digit(byte & 15);
  }
}

std::string to_hex(std::string_view bytes) {
  std::string text;
  append_hex(text, bytes);
  return text;
}

std::optional<std::string> from_hex(std::string_view text) {
  if (text.size() % 2 != 0) return std::nullopt;
  std::string bytes(text.size() / 2, '\0');
  // No early exit, so that the loop vectorises.
  int signs = 0;
  for (const char* digit = text.data(); char& byte : bytes) {
    const int high = hex_value(*digit++);
    const int low = hex_value(*digit++);
    signs |= high | low;
    byte = static_cast<char>(high * 16 + low);
  }
  if (signs < 0) return std::nullopt;
  return bytes;
}

std::string to_base64(std::string_view bytes) {
  std::string text;
  text.reserve((bytes.size() + 2) / 3 * 4);
  for (size_t start = 0; start < bytes.size(); start += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - start);
    unsigned group = 0;
    for (size_t i = 0; i < count; ++i) {
      group |= unsigned{static_cast<uint8_t>(bytes[start + i])} << (16 - 8 * i);
    }
    for (size_t i = 0; i < 4; ++i)
      text += i <= count ? base64_digit(group >> (18 - 6 * i) & 63) : '=';
  }
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  const std::string_view padding = text.substr(std::min(text.find('='), text.size()));
  const std::string_view digits = text.substr(0, text.size() - padding.size());
  if (text.size() % 4 != 0 || !std::string_view("==").starts_with(padding) ||
      std::ranges::any_of(digits, [](char digit) { return base64_value(digit) < 0; })) {
    return std::nullopt;
  }
  std::string bytes;
  bytes.reserve(digits.size());
  unsigned group = 0;
  int bits = 0;
  for (const char digit : digits) {
    group = group << 6 | static_cast<unsigned>(base64_value(digit));
    bits += 6;
    if (bits >= 8) {
      bits -= 8;
      bytes += static_cast<char>(group >> bits);
    }
  }
  return bytes;
}

std::optional<uint64_t> from_decimal(std::string_view text) {
  uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || (text.size() > 1 && text[0] == '0')) {
    return std::nullopt;
  }
  return value;
}

}  // namespace manylane::text
