// Single instructions that the compiler would not choose by itself, and their meaning on the host.
//
// The integer pipe is the busy one, so whatever can be written as a product goes to the multiplier.
#pragma once

#include "kernels/cuda/sliced/warp.hpp"

namespace manylane::gpu {

#ifdef __CUDACC__
static __constant__ int32_t constant_one = 1;
#endif

// A factor that the compiler cannot see, or it would turn a product back into integer-pipe work.
MANYLANE_WARP int32_t hidden_one() {
#ifdef __CUDACC__
  return constant_one;
#else
  return 1;
#endif
}

MANYLANE_WARP uint32_t multiply_add(uint32_t a, uint32_t b, uint32_t c) {
#ifdef __CUDACC__
  uint32_t result;
  asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
  return result;
#else
  return a * b + c;
#endif
}

// Unless this is volatile, nvcc 13 shares the product between calls, and adds on the integer pipe.
MANYLANE_WARP uintptr_t add_offset(uintptr_t address, int offset) {
  int64_t wide = offset;
#ifdef __CUDACC__
  asm volatile("mul.wide.s32 %0, %1, %2;" : "=l"(wide) : "r"(offset), "r"(hidden_one()));
#endif
  return address + wide;
}

// ~x is -1 * x - 1.
MANYLANE_WARP void invert_if(uint32_t& x, uint32_t flag) {
#ifdef __CUDACC__
  asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p mad.lo.u32 %0, %0, %2, -1; }"
      : "+r"(x)
      : "r"(flag), "r"(-hidden_one()));
#else
  x = flag != 0 ? ~x : x;
#endif
}

// What to apply a function to, to get its truth table for `logic`.
inline constexpr uint8_t kFirstOperand = 0xf0;
inline constexpr uint8_t kSecondOperand = 0xcc;
inline constexpr uint8_t kThirdOperand = 0xaa;

// Any function of three bits, with the operands in just this order.
template <uint8_t table>
MANYLANE_WARP uint32_t logic(uint32_t a, uint32_t b, uint32_t c) {
  uint32_t result = 0;
#ifdef __CUDACC__
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(+table));
#else
  unrolled<8>([&]<int row>() MANYLANE_INLINE_LAMBDA {
    if constexpr ((table >> row & 1) != 0) {
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
    }
  });
#endif
  return result;
}

// a ^ (~b & c), with `a` as operand number `place` and the others after it in a circle.
template <int place>
MANYLANE_WARP uint32_t fused_chi(uint32_t a, uint32_t b, uint32_t c) {
  if constexpr (place == 0) {
    return logic<kFirstOperand ^ (~kSecondOperand & kThirdOperand)>(a, b, c);
  } else if constexpr (place == 1) {
    return logic<kSecondOperand ^ (~kThirdOperand & kFirstOperand)>(c, a, b);
  } else {
    return logic<kThirdOperand ^ (~kFirstOperand & kSecondOperand)>(b, c, a);
  }
}

// The bits of `a` where `mask` has ones, and of `b` elsewhere.
MANYLANE_WARP uint32_t select_bits(uint32_t mask, uint32_t a, uint32_t b) {
  return logic<(kFirstOperand & kThirdOperand) | (kSecondOperand & ~kThirdOperand)>(a, b, mask);
}

// Each hexadecimal digit of `picks` names a byte of high:low.
MANYLANE_WARP uint32_t select_bytes(uint32_t low, uint32_t high, uint32_t picks) {
  uint32_t result = 0;
#ifdef __CUDACC__
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(picks));
#else
  for (int b = 0; b < 4; ++b) {
    result |= (low_half(join(low, high) >> 8 * (picks >> 4 * b & 7)) & 0xff) << 8 * b;
  }
#endif
  return result;
}

}  // namespace manylane::gpu
