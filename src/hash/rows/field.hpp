// The encoding of one value of a row. It is a stored format: see "Rows" in docs/formats.md.
#pragma once

#include <cstring>

#include "support/inline.hpp"

namespace manylane::rows {

// What the bytes of a column's values mean. Numbers are little-endian.
struct Type {
  enum class Kind : uint8_t { bytes, boolean, signed_number, unsigned_number, floating };

  Kind kind = Kind::bytes;
  char tag = 'Q';
  int64_t scale = 0;   // an integer counts units of 10^-scale
  int64_t factor = 1;  // and is multiplied by this, which must not overflow
};

// A value where it lies.
struct Cell {
  // Of a number of 1, 2, 4 or 8 bytes.
  [[nodiscard]] uint64_t bits() const {
    switch (size) {
      case 1: return *data;
      case 2: return load<uint16_t>(data);
      case 4: return load<uint32_t>(data);
      default: return load<uint64_t>(data);
    }
  }
  [[nodiscard]] bool has_top_bit() const { return data[size - 1] >= 0x80; }

  const uint8_t* data = nullptr;  // null for a null
  size_t size = 0;
  size_t readable = 0;  // from `data` to the end of its buffer, where that is known
};

// Copying this many bytes, whatever a value's size, spares a branch that would be hard to predict.
inline constexpr size_t kShortCopy = 32;

// Writing a field touches at most so many bytes more than its cell has.
inline constexpr size_t kFieldRoom = 2 + kShortCopy;

// Each of these returns the end of the field.

uint8_t* write_any_field(uint8_t* to, const Type& type, const Cell& cell);

// Only short strings are inline, which keeps a loop over them small enough for the registers.
inline uint8_t* write_field(uint8_t* to, const Type& type, const Cell& cell) {
  const auto [data, size, readable] = cell;
  if (type.kind != Type::Kind::bytes || size > kShortCopy || readable < kShortCopy) [[unlikely]] {
    return write_any_field(to, type, cell);
  }
  to[0] = type.tag;
  to[1] = size;
  std::memcpy(to + 2, data, kShortCopy);
  return to + 2 + size;
}

}  // namespace manylane::rows
