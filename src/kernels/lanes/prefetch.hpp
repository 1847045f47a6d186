// Fetching each lane's next block while the rounds run.
#pragma once

#include "support/inline.hpp"

namespace manylane::lanes {

inline constexpr size_t kCacheLine = 64;

// The address may lie outside any buffer: a prefetch cannot fault.
template <int lines>
MANYLANE_INLINE void prefetch(const uint8_t* row, size_t offset) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(row) + offset;
  unrolled<lines>([&]<int line>() MANYLANE_INLINE_LAMBDA {
    __builtin_prefetch(reinterpret_cast<const void*>(address + line * kCacheLine));
  });
}

// What the lanes will read next: a block at `offset` in each row.
struct Upcoming {
  const uint8_t* const* rows;
  size_t offset;

  // All at once, the misses would outnumber the core's fill buffers and stall the rounds. So each
  // of the first `turns` turns of the round loop takes a share.
  template <class L, int lines, size_t turns>
  MANYLANE_INLINE void fetch_share(size_t turn) const {
    constexpr int kShare = divide_up(L::kLanes, turns);
    if (turn * kShare >= L::kLanes) return;
    unrolled<kShare>(
        [&]<int i>() MANYLANE_INLINE_LAMBDA { prefetch<lines>(rows[turn * kShare + i], offset); });
  }
};

// The block after the one that ends at `end`. Its first cache line is shared, or starts there.
MANYLANE_INLINE Upcoming following(const uint8_t* const* rows, size_t end) {
  return {rows, end + kCacheLine - 1};
}

}  // namespace manylane::lanes
