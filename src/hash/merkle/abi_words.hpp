// The 32-byte words of Solidity's ABI, to and from the digits that people write.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "support/inline.hpp"

namespace manylane::merkle {

inline constexpr size_t kWordSize = 32;

// What hex digits turned out to hold.
enum HexTraits : uint8_t { kNotHex = 1, kLowerCase = 2, kUpperCase = 4 };

// Reads 2 * size digits, sixteen at a time. The last sixteen may overlap those before them.
template <size_t size>
uint8_t read_hex(const char* digits, uint8_t* bytes) {
  using Digits = uint8_t __attribute__((vector_size(16)));
  using Pairs = uint16_t __attribute__((vector_size(16)));
  using Packed = uint8_t __attribute__((vector_size(8)));
  static_assert(size >= sizeof(Packed));
  Digits traits{};
  unrolled<divide_up(size, 8)>([&]<int step>() MANYLANE_INLINE_LAMBDA {
    constexpr size_t kAt = lesser<size_t>(8 * step, size - 8);
    const auto text = load<Digits>(digits + 2 * kAt);
    const auto is_decimal = reinterpret_cast<Digits>(text - '0' < 10);
    const auto is_lower = reinterpret_cast<Digits>(text - 'a' < 6);
    const auto is_upper = reinterpret_cast<Digits>(text - 'A' < 6);
    traits |= (is_lower & uint8_t{kLowerCase}) | (is_upper & uint8_t{kUpperCase}) |
              (~(is_decimal | is_lower | is_upper) & uint8_t{kNotHex});
    const auto pairs = reinterpret_cast<Pairs>((text & 15) + (~is_decimal & 9));
    store(bytes + kAt, __builtin_convertvector(pairs << 4 | pairs >> 8, Packed));
  });
  const auto halves = load<std::array<uint64_t, 2>>(&traits);
  uint64_t all = halves[0] | halves[1];
  for (int shift = 32; shift >= 8; shift /= 2) all |= all >> shift;
  return static_cast<uint8_t>(all);
}

// An integer as its sign and magnitude.
class Integer {
 public:
  // Decimal digits after an optional minus, or hex digits after 0x. False for any other text.
  bool read_text(std::string_view text);

  // Of 1 to 32 bytes.
  void read_little_endian(std::string_view bytes, bool is_signed);

  [[nodiscard]] bool fits(size_t bits, bool is_signed) const;

  // Big-endian, in two's complement.
  void write_word(uint8_t* word) const;

  [[nodiscard]] std::string decimal() const;

 private:
  static constexpr size_t kLimbs = kWordSize / 4;
  using Limbs = std::array<uint32_t, kLimbs>;

  static Limbs negated(Limbs limbs);
  void multiply_add(uint32_t factor, uint32_t addend);

  Limbs limbs_{};    // the lowest first
  size_t used_ = 0;  // the limbs above these are zero
  bool is_negative_ = false;
  bool has_overflowed_ = false;
};

}  // namespace manylane::merkle
