// A number is written as m * 2^twos * 5^fives, where neither 2 nor 5 divides m. Every integer,
// float and decimal has exactly one such form, and its m is no longer than the stored value.
#include "hash/rows/field.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace manylane::rows {
namespace {

// 256 bits, and room for a sign.
using Limbs = std::array<uint32_t, 9>;

struct Exponents {
  int64_t twos;
  int64_t fives;
};

uint64_t magnitude_of(int64_t n) { return n < 0 ? 0 - static_cast<uint64_t>(n) : n; }

uint8_t* write_integer(uint8_t* to, bool is_negative, uint64_t magnitude) {
  const size_t size = std::bit_width(magnitude) / 8 + 1;
  const uint64_t sign = 0 - uint64_t{is_negative};
  to[0] = size;
  store(to + 1, (magnitude ^ sign) - sign);
  to[1 + sizeof magnitude] = sign;
  return to + 1 + size;
}

uint8_t* write_exponents(uint8_t* to, Exponents exponents) {
  to = write_integer(to, exponents.twos < 0, magnitude_of(exponents.twos));
  return write_integer(to, exponents.fives < 0, magnitude_of(exponents.fives));
}

uint8_t* write_narrow(uint8_t* to, bool is_negative, uint64_t magnitude, Exponents exponents) {
  if (magnitude == 0) return write_exponents(write_integer(to, false, 0), {0, 0});
  const int twos = std::countr_zero(magnitude);
  magnitude >>= twos;
  exponents.twos += twos;
  // Times the inverse of 5, a multiple of 5 gives its quotient, and any other number gives more.
  constexpr uint64_t kInverse = 0xcccccccccccccccd;
  static_assert(kInverse * 5 == 1);
  for (; magnitude * kInverse <= UINT64_MAX / 5; ++exponents.fives) magnitude *= kInverse;
  return write_exponents(write_integer(to, is_negative, magnitude), exponents);
}

size_t width_in_bits(const Limbs& n) {
  size_t top = n.size() - 1;
  while (top != 0 && n[top] == 0) --top;
  return 32 * top + std::bit_width(n[top]);
}

void negate(Limbs& n) {
  bool carry = true;
  for (uint32_t& limb : n) {
    limb = ~limb + (carry ? 1 : 0);
    carry = carry && limb == 0;
  }
}

// Leaves `n` as it was if there is a remainder.
bool divide_exactly(Limbs& n, uint32_t divisor) {
  Limbs quotient{};
  uint64_t rest = 0;
  for (size_t i = divide_up(width_in_bits(n), 32); i-- != 0;) {
    rest = rest << 32 | n[i];
    quotient[i] = rest / divisor;
    rest %= divisor;
  }
  if (rest == 0) n = quotient;
  return rest == 0;
}

uint8_t* write_wide(uint8_t* to, bool is_negative, const Cell& cell, Exponents exponents) {
  Limbs n;
  n.fill(is_negative ? UINT32_MAX : 0);
  std::memcpy(n.data(), cell.data, cell.size);
  if (is_negative) negate(n);
  const auto is_wide = [&] { return width_in_bits(n) > 64; };
  while (is_wide() && n[0] % 2 == 0) {
    const int twos = std::min(std::countr_zero(n[0]), 31);
    divide_exactly(n, uint32_t{1} << twos);
    exponents.twos += twos;
  }
  while (is_wide() && divide_exactly(n, 5)) ++exponents.fives;
  if (!is_wide()) return write_narrow(to, is_negative, load<uint64_t>(n.data()), exponents);
  const size_t size = width_in_bits(n) / 8 + 1;
  if (is_negative) negate(n);
  to[0] = size;
  std::memcpy(to + 1, n.data(), size);
  return write_exponents(to + 1 + size, exponents);
}

// IEEE 754's binary16, binary32 or binary64.
uint8_t* write_float(uint8_t* to, bool is_negative, const Cell& cell) {
  const int fraction_bits = cell.size == 2 ? 10 : cell.size == 4 ? 23 : 52;
  const int64_t top_exponent = (int64_t{1} << (8 * cell.size - 1 - fraction_bits)) - 1;
  const uint64_t bits = cell.bits();
  const uint64_t leading_one = uint64_t{1} << fraction_bits;
  const uint64_t fraction = bits & (leading_one - 1);
  const int64_t exponent = static_cast<int64_t>(bits >> fraction_bits) & top_exponent;
  if (exponent == top_exponent) {
    *to = fraction != 0 ? 'N' : is_negative ? '-' : '+';
    return to + 1;
  }
  *to = 'Q';
  const int64_t twos = std::max<int64_t>(exponent, 1) - top_exponent / 2 - fraction_bits;
  return write_narrow(to + 1, is_negative, fraction | (exponent != 0 ? leading_one : 0), {twos, 0});
}

uint8_t* write_number(uint8_t* to, const Type& type, const Cell& cell) {
  const bool is_negative = type.kind != Type::Kind::unsigned_number && cell.has_top_bit();
  if (type.kind == Type::Kind::floating) return write_float(to, is_negative, cell);
  *to++ = type.tag;
  const Exponents exponents{-type.scale, -type.scale};
  if (cell.size > sizeof(uint64_t)) return write_wide(to, is_negative, cell, exponents);
  const uint64_t sign = 0 - uint64_t{is_negative};
  const uint64_t magnitude = ((cell.bits() ^ sign) - sign) & UINT64_MAX >> (64 - 8 * cell.size);
  return write_narrow(to, is_negative, magnitude * type.factor, exponents);
}

uint8_t* write_bytes(uint8_t* to, char tag, const Cell& cell) {
  constexpr uint8_t kLong = 255;
  *to++ = tag;
  *to++ = lesser<size_t>(cell.size, kLong);
  if (cell.size >= kLong) {
    store<uint64_t>(to, cell.size);
    to += sizeof(uint64_t);
  }
  return std::copy_n(cell.data, cell.size, to);
}

}  // namespace

uint8_t* write_any_field(uint8_t* to, const Type& type, const Cell& cell) {
  if (cell.data == nullptr) {
    *to = 'N';
  } else if (type.kind == Type::Kind::boolean) {
    *to = *cell.data != 0 ? 'T' : 'F';
  } else {
    return type.kind == Type::Kind::bytes ? write_bytes(to, type.tag, cell)
                                          : write_number(to, type, cell);
  }
  return to + 1;
}

}  // namespace manylane::rows
