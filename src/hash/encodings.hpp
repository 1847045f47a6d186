// How SP 800-185 (section 2.3.1) and RFC 9861 (section 3.3) write integers.
#pragma once

#include <string_view>

#include <bit>

#include "kernels/contract.hpp"

namespace manylane::hash {

constexpr void append(Suffix& to, uint8_t byte) { to.bytes[to.size++] = byte; }

constexpr void append(Suffix& to, const Suffix& more) {
  for (size_t i = 0; i < more.size; ++i) append(to, more.bytes[i]);
}

constexpr Bytes bytes_of(const Suffix& suffix) { return {suffix.bytes, suffix.size}; }

inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// The low `size` bytes of the value.
constexpr Suffix big_endian(uint64_t value, size_t size) {
  Suffix bytes;
  while (size-- > 0) append(bytes, static_cast<uint8_t>(value >> (8 * size)));
  return bytes;
}

constexpr size_t significant_bytes(uint64_t value) { return divide_up(std::bit_width(value), 8); }

constexpr Suffix length_encode(uint64_t value) {
  Suffix encoded = big_endian(value, significant_bytes(value));
  append(encoded, encoded.size);
  return encoded;
}

constexpr Suffix right_encode(uint64_t value) {
  return value == 0 ? Suffix{{0, 1}, 2} : length_encode(value);
}

constexpr Suffix left_encode(uint64_t value) {
  const Suffix digits = big_endian(value, significant_bytes(value | 1));
  Suffix encoded{{digits.size}, 1};
  append(encoded, digits);
  return encoded;
}

// What encode_string puts before a string of this size.
constexpr Suffix element_header(uint64_t size) { return left_encode(8 * size); }

}  // namespace manylane::hash
