// Bytes as hex or Base64, and numbers as decimal digits.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace manylane::text {

// The two hex conversions take a time that does not depend on the digits, since keys use them.
char hex_digit(unsigned value);
int hex_value(char digit);  // negative if it is no hex digit

void append_hex(std::string& text, std::string_view bytes);
std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view text);

// The standard alphabet, with padding. The spare bits of a last digit are not looked at.
// For the sake of keys, these too look up no digit in a table, and they leave no copy behind.
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

// No sign and no leading zero.
std::optional<uint64_t> from_decimal(std::string_view text);

}  // namespace manylane::text
