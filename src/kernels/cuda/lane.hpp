// A GPU thread as a lane type. Its registers hold 32 bits.
//
// This and the other .hpp files of this folder also compile for the host, where the tests run them.
#pragma once

#include "primitives/lane_ops.hpp"

namespace manylane::gpu {

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kWholeWarp = 0xffffffff;

MANYLANE_INLINE uint32_t low_half(uint64_t x) { return static_cast<uint32_t>(x); }
MANYLANE_INLINE uint32_t high_half(uint64_t x) { return static_cast<uint32_t>(x >> 32); }
MANYLANE_INLINE uint64_t join(uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; }

// The high half of high:low << bits, and the low half of high:low >> bits. Bits are below 32.
MANYLANE_INLINE uint32_t funnel_left(uint32_t low, uint32_t high, unsigned bits) {
#ifdef __CUDA_ARCH__
  return __funnelshift_l(low, high, bits);
#else
  return high_half(join(low, high) << bits);
#endif
}

MANYLANE_INLINE uint32_t funnel_right(uint32_t low, uint32_t high, unsigned bits) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(low, high, bits);
#else
  return low_half(join(low, high) >> bits);
#endif
}

// As one instruction, so that the compiler cannot split it to share a ^ b: that costs more.
MANYLANE_INLINE uint32_t fused_xor3(uint32_t a, uint32_t b, uint32_t c) {
#ifdef __CUDA_ARCH__
  uint32_t result;
  asm("lop3.b32 %0, %1, %2, %3, 0x96;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
  return result;
#else
  return a ^ b ^ c;
#endif
}

template <class Word>
struct Thread;

template <>
struct Thread<uint32_t> : LaneOps<Thread<uint32_t>, uint32_t> {
  template <int bits>
  static MANYLANE_INLINE uint32_t rotl(uint32_t x) {
    return bits == 0 ? x : funnel_left(x, x, bits);
  }
};

template <>
struct Thread<uint64_t> : LaneOps<Thread<uint64_t>, uint64_t> {
  template <int bits>
  static MANYLANE_INLINE uint64_t rotl(uint64_t x) {
    const uint32_t low = bits < 32 ? low_half(x) : high_half(x);
    const uint32_t high = bits < 32 ? high_half(x) : low_half(x);
    if (bits % 32 == 0) return join(low, high);
    return join(funnel_left(high, low, bits % 32), funnel_left(low, high, bits % 32));
  }

  static MANYLANE_INLINE uint64_t xor3(uint64_t a, uint64_t b, uint64_t c) {
    return join(fused_xor3(low_half(a), low_half(b), low_half(c)),
                fused_xor3(high_half(a), high_half(b), high_half(c)));
  }
};

}  // namespace manylane::gpu
