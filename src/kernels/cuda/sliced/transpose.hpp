// Transposing bits between the usual form of words and the sliced one.
//
// Each stage exchanges one bit of a bit's position with one bit of the number of its register or
// thread, and is its own inverse.
#pragma once

#include "kernels/cuda/sliced/lanes.hpp"

namespace manylane::gpu {

// The bit of each slice that belongs to the state of thread t. Any order would do, and this one
// takes `slice` the fewest stages.
MANYLANE_WARP constexpr unsigned bit_of_thread(unsigned t) { return (2 * t + t / 16) % kWarpSize; }

// A slice, the same in every thread, of one bit from each thread's own state.
template <class Test>
MANYLANE_WARP uint32_t slice_of_bits(Test test) {
  const uint32_t threads = ballot(test);
  return ballot([&](unsigned bit) { return (threads >> (bit / 2 + bit % 2 * 16) & 1) != 0; });
}

// The lower `distance` of every 2 * `distance` bits.
template <int distance>
inline constexpr uint32_t kLowerBits = ~0U / ((1U << distance) + 1);

// Exchanges the upper bits of `a` with the lower bits of `b`.
template <int distance>
MANYLANE_WARP void exchange_bits(uint32_t& a, uint32_t& b) {
  const uint32_t first = a;
  if constexpr (distance >= 8) {
    a = select_bytes(first, b, distance == 8 ? 0x6240 : 0x5410);
    b = select_bytes(first, b, distance == 8 ? 0x7351 : 0x7632);
  } else {
    a = select_bits(kLowerBits<distance>, first, b << distance);
    b = select_bits(kLowerBits<distance>, first >> distance, b);
  }
}

// The same between threads t and t ^ thread_bit, of which the first has `a`.
template <int distance>
MANYLANE_WARP void exchange_bits(PerThread<uint32_t>& x, unsigned thread_bit) {
  const PerThread<uint32_t> other = butterfly(x, thread_bit);
  each_thread([&](unsigned t) {
    const bool is_first = (t & thread_bit) == 0;
    if constexpr (distance == 16) {
      x[t] = select_bytes(x[t], other[t], is_first ? 0x5410 : 0x3276);
    } else if constexpr (distance == 8) {
      x[t] = select_bytes(x[t], other[t], is_first ? 0x6240 : 0x3715);
    } else {
      const uint32_t moved = funnel_left(other[t], other[t], is_first ? distance : 32 - distance);
      x[t] = select_bits(is_first ? kLowerBits<distance> : ~kLowerBits<distance>, x[t], moved);
    }
  });
}

// Transposes squares of `count` by `count` bits within one thread.
template <int count, int distance = count / 2>
MANYLANE_WARP void transpose_bits(uint32_t (&rows)[count]) {
  unrolled<count / 2>([&]<int pair>() {
    constexpr int kRow = pair / distance * 2 * distance + pair % distance;
    exchange_bits<distance>(rows[kRow], rows[kRow + distance]);
  });
  if constexpr (distance > 1) transpose_bits<count, distance / 2>(rows);
}

// The five stages between threads, which commute.
MANYLANE_WARP void transpose_across_warp(Slices& x) {
  unrolled<5>([&]<int stage>() {
    exchange_bits<1 << stage>(x.even, 1 << (stage + 4) % 5);
    exchange_bits<1 << stage>(x.odd, 1 << (stage + 4) % 5);
  });
}

// From word(t) of each thread's own state. It takes 19 integer operations and 10 shuffles.
template <class Word>
MANYLANE_WARP Slices slice(Word word) {
  Slices x;
  each_thread([&](unsigned t) {
    const uint64_t own = word(t);
    x.even[t] = low_half(own);
    x.odd[t] = high_half(own);
    exchange_bits<1>(x.even[t], x.odd[t]);
  });
  transpose_across_warp(x);
  return x;
}

template <int count>
struct Halves {
  uint32_t halves[2 * count];
};

// Gives each thread `count` words of its own state.
template <int count>
MANYLANE_WARP PerThread<Halves<count>> unslice(const Slices* words) {
  PerThread<Halves<count>> own;
  unrolled<count>([&]<int w>() {
    Slices x = words[w];
    transpose_across_warp(x);
    each_thread([&](unsigned t) {
      exchange_bits<1>(x.even[t], x.odd[t]);
      own[t].halves[2 * w] = x.even[t];
      own[t].halves[2 * w + 1] = x.odd[t];
    });
  });
  return own;
}

}  // namespace manylane::gpu
