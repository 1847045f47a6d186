// Loading the same bytes of 32 messages into one thread, ready to be transposed.
//
// A cell is what one load takes from a message: a 32-bit word if all are aligned, or else a byte.
// The multiplier pipe packs bytes, which also does two of the five stages of transposing.
#pragma once

#include "kernels/cuda/sliced/transpose.hpp"

namespace manylane::gpu {

// The addresses of messages at equal distances, in turn.
struct Spaced {
  uintptr_t next;
  int spacing;

  MANYLANE_WARP uintptr_t operator()(int /*message*/) {
    const uintptr_t address = next;
    next = add_offset(next, spacing);
    return address;
  }
};

// The compiler has to be told that these two reach global memory.
template <class Cell>
MANYLANE_WARP uint32_t load_cell(uintptr_t address) {
#ifdef __CUDACC__
  return __ldg(reinterpret_cast<const Cell*>(address));
#else
  return load<Cell>(reinterpret_cast<const void*>(address));
#endif
}

MANYLANE_WARP void store_word(uintptr_t address, uint32_t word) {
#ifdef __CUDACC__
  asm volatile("st.global.wb.u32 [%0], %1;" : : "l"(address), "r"(word) : "memory");
#else
  store(reinterpret_cast<void*>(address), word);
#endif
}

// A thread's part of `size` bytes of each message: every 32nd cell.
template <class Cell, int size>
struct Cells {
  static constexpr int kBits = 8 * sizeof(Cell);
  static constexpr int kColumns = size / sizeof(Cell) / kWarpSize;
  uint32_t columns[kColumns][kBits];
};

// Calls address(m) for each message in turn, for the thread's first cell.
template <class Cell, int size, class Address>
MANYLANE_WARP Cells<Cell, size> load_cells(Address address) {
  using Result = Cells<Cell, size>;
  Result cells;
  unrolled<kWarpSize>([&]<int m>() {
    constexpr int kRow = bit_of_thread(m) % Result::kBits;
    constexpr int kShift = bit_of_thread(m) - kRow;
    const uintptr_t first = address(m);
    unrolled<Result::kColumns>([&]<int c>() {
      const uint32_t cell = load_cell<Cell>(first + c * kWarpSize * sizeof(Cell));
      uint32_t& row = cells.columns[c][kRow];
      row = kShift == 0 ? cell : multiply_add(cell, hidden_one() << kShift, row);
    });
  });
  return cells;
}

}  // namespace manylane::gpu
