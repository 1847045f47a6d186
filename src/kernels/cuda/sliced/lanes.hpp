// A warp as a lane type for Keccak: 32 states, bit-sliced.
//
// Thread t holds slices 2t and 2t + 1 of every word, in two registers with a bit for each state. A
// rotation is then a shuffle, which runs on another pipe than logic does. That leaves the integer
// pipe 120 operations a round, where a thread with a state of its own needs 179.
#pragma once

#include "kernels/cuda/sliced/instructions.hpp"
#include "primitives/keccak.hpp"

namespace manylane::gpu {

// One word of 32 states.
struct Slices {
  PerThread<uint32_t> even;
  PerThread<uint32_t> odd;
};

// From unit(t), which holds thread t's two slices.
template <class Source>
MANYLANE_WARP Slices load_slices(Source unit) {
  Slices x;
  each_thread([&](unsigned t) {
    const Unit<8> slices = unit(t);
    x.even[t] = slices.words[0];
    x.odd[t] = slices.words[1];
  });
  return x;
}

template <class Operation, class... Operands>
MANYLANE_WARP Slices bitwise(Operation operation, const Operands&... operands) {
  Slices result;
  each_thread([&](unsigned t) {
    result.even[t] = operation(operands.even[t]...);
    result.odd[t] = operation(operands.odd[t]...);
  });
  return result;
}

MANYLANE_WARP Slices operator^(const Slices& a, const Slices& b) {
  return bitwise([](uint32_t x, uint32_t y) { return x ^ y; }, a, b);
}

MANYLANE_WARP Slices operator&(const Slices& a, const Slices& b) {
  return bitwise([](uint32_t x, uint32_t y) { return x & y; }, a, b);
}

MANYLANE_WARP void operator^=(Slices& a, const Slices& b) { a = a ^ b; }

// For word w of the states, on its way from or to memory. That takes a pair of registers, one in
// each bank. If the states stayed in such pairs, a column's parity would have all its operands in
// one bank. ptxas 13 numbers the copies as they come, so every other row copies its odd slice
// first.
template <int w>
MANYLANE_WARP Slices copy_of(const Slices& x) {
  const auto copy = [](uint32_t slice) { return multiply_add(slice, hidden_one(), 0); };
  if constexpr (w / 5 % 2 == 0) {
    return bitwise(copy, x);
  } else {
    const Slices crossed = bitwise(copy, Slices{x.odd, x.even});
    return {crossed.odd, crossed.even};
  }
}

class Sliced {
 public:
  using Word = uint64_t;
  using Vector = Slices;
  static constexpr bool kSpansThreads = true;

  // The shuffles' sources take 22 registers. A shuffle that changes nothing keeps the compiler from
  // computing them any earlier, and a chain of products from computing them again in a loop.
  MANYLANE_WARP Sliced() {
    const auto own = [](unsigned t) { return t; };
    behind_[0] = shuffle(per_thread<uint32_t>(own), own);
    unrolled<kWarpSize - 1>([&]<int distance>() {
      each_thread([&](unsigned t) {
        behind_[distance + 1][t] = multiply_add(behind_[distance][t], hidden_one(), kWarpSize - 1);
      });
    });
  }

  // Just t, in a form that keeps what depends on it from being computed before this was made.
  [[nodiscard]] MANYLANE_WARP unsigned thread(unsigned t) const { return behind_[0][t]; }

  static MANYLANE_WARP Slices broadcast(uint64_t word) {
    Slices result;
    each_thread([&](unsigned t) {
      const uint32_t bits = low_half(word >> 2 * t);
      result.even[t] = static_cast<int32_t>(bits << 31) >> 31;
      result.odd[t] = static_cast<int32_t>(bits << 30) >> 31;
    });
    return result;
  }

  template <int bits>
  [[nodiscard]] MANYLANE_WARP Slices rotl(const Slices& x) const {
    if constexpr (bits % 2 == 0) {
      return {from_behind<bits / 2>(x.even), from_behind<bits / 2>(x.odd)};
    } else {
      return {from_behind<bits / 2 + 1>(x.odd), from_behind<bits / 2>(x.even)};
    }
  }

  static MANYLANE_WARP Slices xor3(const Slices& a, const Slices& b, const Slices& c) {
    return bitwise([](auto... x) { return fused_xor3(x...); }, a, b, c);
  }

  // Reading registers is what limits a round, and an instruction need not read an operand that the
  // one before had in the same place. So each word of a row keeps its place from x to x + 1.
  template <int x>
  static MANYLANE_WARP Slices chi(const Slices& a, const Slices& b, const Slices& c) {
    return bitwise([](auto... words) { return fused_chi<(x + 1) % 3>(words...); }, a, b, c);
  }

 private:
  template <int distance>
  [[nodiscard]] MANYLANE_WARP PerThread<uint32_t> from_behind(const PerThread<uint32_t>& x) const {
    if constexpr (distance == 0) {
      return x;
    } else {
      return shuffle(x, [&](unsigned t) { return behind_[distance][t]; });
    }
  }

  PerThread<uint32_t> behind_[kWarpSize];
};

}  // namespace manylane::gpu
