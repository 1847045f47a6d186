#include "hash/merkle/abi_words.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "text/digits.hpp"

namespace manylane::merkle {
namespace {

constexpr uint32_t kEightDigits = 100'000'000;

// Eight characters, the first in the lowest byte. Gives kEightDigits unless all are digits.
uint32_t eight_digits(uint64_t characters) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  uint64_t value = characters ^ '0' * kEachByte;
  if (((value | (value + 6 * kEachByte)) & 0xf0 * kEachByte) != 0) return kEightDigits;
  // Neighbours join: into pairs, fours, and then all eight.
  value = (value * 10 + (value >> 8)) & 0x00ff00ff00ff00ff;
  value = (value * 100 + (value >> 16)) & 0x0000ffff0000ffff;
  return static_cast<uint32_t>(value * 10'000 + (value >> 32));
}

// The first 1 to 8 characters, behind as many zeros as make eight.
uint64_t first_characters(std::string_view text, size_t count) {
  uint64_t characters = 0;
  if (text.size() >= 8) {
    characters = load<uint64_t>(text.data());
  } else {
    for (size_t i = 0; i < count; ++i)
      characters |= uint64_t{static_cast<uint8_t>(text[i])} << 8 * i;
  }
  return characters << 8 * (8 - count) | uint64_t{0x30303030303030} >> 8 * (count - 1);
}

}  // namespace

void Integer::multiply_add(uint32_t factor, uint32_t addend) {
  uint64_t carry = addend;
  for (size_t i = 0; i < used_; ++i, carry >>= 32) {
    carry += uint64_t{limbs_[i]} * factor;
    limbs_[i] = static_cast<uint32_t>(carry);
  }
  if (carry == 0) return;
  if (used_ < kLimbs) {
    limbs_[used_++] = static_cast<uint32_t>(carry);
  } else {
    has_overflowed_ = true;
  }
}

bool Integer::read_text(std::string_view text) {
  if (text.size() > 2 && text.starts_with("0x")) {
    return std::ranges::all_of(text.substr(2), [&](char digit) {
      multiply_add(16, text::hex_value(digit));
      return text::hex_value(digit) >= 0;
    });
  }
  const bool has_minus = text.starts_with('-');
  if (has_minus) text.remove_prefix(1);
  if (text.empty()) return false;
  for (size_t count = (text.size() - 1) % 8 + 1; !text.empty(); count = 8) {
    const uint32_t value = eight_digits(first_characters(text, count));
    if (value == kEightDigits) return false;
    multiply_add(kEightDigits, value);
    text.remove_prefix(count);
  }
  is_negative_ = has_minus && used_ != 0;
  return true;
}

Integer::Limbs Integer::negated(Limbs limbs) {
  uint64_t carry = 1;
  for (uint32_t& limb : limbs) {
    carry += ~limb;
    limb = static_cast<uint32_t>(carry);
    carry >>= 32;
  }
  return limbs;
}

void Integer::read_little_endian(std::string_view bytes, bool is_signed) {
  is_negative_ = is_signed && (bytes.back() & 0x80) != 0;
  limbs_.fill(is_negative_ ? ~0U : 0);
  std::memcpy(limbs_.data(), bytes.data(), bytes.size());
  if (is_negative_) limbs_ = negated(limbs_);
  used_ = divide_up(bytes.size(), 4);
  while (used_ != 0 && limbs_[used_ - 1] == 0) --used_;
}

bool Integer::fits(size_t bits, bool is_signed) const {
  if (has_overflowed_ || (is_negative_ && !is_signed)) return false;
  if (used_ == 0) return true;
  const uint32_t top = limbs_[used_ - 1];
  const size_t width = 32 * (used_ - 1) + std::bit_width(top);
  if (width != bits || !is_signed) return width <= bits;
  // The least value has no positive twin.
  return is_negative_ && std::has_single_bit(top) &&
         std::all_of(limbs_.begin(), limbs_.begin() + used_ - 1,
                     [](auto limb) { return limb == 0; });
}

void Integer::write_word(uint8_t* word) const {
  const auto write = [word](const Limbs& limbs) {
    for (size_t i = 0; i < kLimbs; ++i)
      store(word + 4 * i, __builtin_bswap32(limbs[kLimbs - 1 - i]));
  };
  is_negative_ ? write(negated(limbs_)) : write(limbs_);
}

std::string Integer::decimal() const {
  std::string digits;  // the lowest first
  for (Limbs rest = limbs_; rest != Limbs{};) {
    uint64_t remainder = 0;
    for (size_t i = used_; i-- != 0; remainder %= kEightDigits) {
      remainder = remainder << 32 | rest[i];
      rest[i] = static_cast<uint32_t>(remainder / kEightDigits);
    }
    for (int i = 0; i < 8; ++i, remainder /= 10) digits += static_cast<char>('0' + remainder % 10);
  }
  digits.resize(digits.find_last_not_of('0') + 1);
  digits += is_negative_ ? "-" : digits.empty() ? "0" : "";
  return {digits.rbegin(), digits.rend()};
}

}  // namespace manylane::merkle
