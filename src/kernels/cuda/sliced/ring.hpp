// Sliced words in shared memory, on their way between a warp's states and its messages.
//
// Registers cannot be indexed by a variable, and these can. So one kernel serves every rate, and
// its loops over words stay rolled.
#pragma once

#include "kernels/cuda/sliced/cells.hpp"
#include "kernels/cuda/sliced/permutation.hpp"

namespace manylane::gpu {

template <int capacity>
class Ring {
 public:
  // The slices of four bytes. The last unit is unused, and spreads rows over the banks.
  using Row = Unit<16>[kWarpSize / 4 + 1];

  // One thread's slices of the bytes at `position`. Positions count the bytes of one message.
  template <int count>
  MANYLANE_WARP void put(unsigned position, const uint32_t (&slices)[count]) {
    Unit<16>* const units = &rows_[position / 4][count == 32 ? 0 : position % 4 * 2];
    unrolled<count / 4>([&]<int u>() {
      units[u] = {{slices[4 * u], slices[4 * u + 1], slices[4 * u + 2], slices[4 * u + 3]}};
    });
  }

  MANYLANE_WARP void get_row(unsigned position, uint32_t (&slices)[kWarpSize]) const {
    unrolled<kWarpSize / 4>([&]<int u>() {
      const Unit<16> unit = rows_[position / 4][u];
      unrolled<4>([&]<int w>() { slices[4 * u + w] = unit.words[w]; });
    });
  }

  // Thread t's part of a word.
  MANYLANE_WARP Unit<8>& part(unsigned position, int word, unsigned t) {
    return reinterpret_cast<Unit<8>*>(
        rows_[position / 4 + t / 16])[word * sizeof(Row) / 4 + t % 16];
  }

  MANYLANE_WARP Slices get(unsigned position, int word) {
    return load_slices([&](unsigned t) { return part(position, word, t); });
  }

  MANYLANE_WARP void set(int word, const Slices& x) {
    each_thread([&](unsigned t) { part(0, word, t) = {{x.even[t], x.odd[t]}}; });
  }

  // How many bytes add_block takes when asked for `size`. For a rate, it is just that.
  static MANYLANE_WARP int added_size(int size) {
    int added = 0;
    for_words(size, [&]<int>() { added += 8; });
    return added;
  }

  MANYLANE_WARP void add_block(SlicedState& state, unsigned position, int size) {
    for_words(size, [&]<int w>() { state[w] ^= get(position, w); });
  }

  // Takes at least the first `size` bytes of the states.
  MANYLANE_WARP void take(const SlicedState& state, int size) {
    for_words(size, [&]<int w>() { set(w, copy_of<w>(state[w])); });
  }

  // Of the first `size` bytes. Shared memory passes to the next kernel as it is.
  MANYLANE_WARP void wipe(int size) {
    synchronize_warp();
    MANYLANE_KEEP_ROLLED
    for (int offset = 0; offset < size; offset += kWarpSize) {
      each_thread([&](unsigned t) {
        if (offset + t < capacity) put<8>(offset + t, {});
      });
    }
    synchronize_warp();
  }

 private:
  // Groups of words, which end where the rates do.
  static constexpr int kEdges[10] = {0, 4, 8, 9, 13, 16, 17, 18, 21, keccak::kWords};

  template <int group = 0, class Visit>
  static MANYLANE_WARP void for_words(int size, Visit visit) {
    constexpr int kFirst = kEdges[group];
    constexpr int kEnd = kEdges[group + 1];
    unrolled<kEnd - kFirst>([&]<int w>() { visit.template operator()<kFirst + w>(); });
    if constexpr (kEnd < keccak::kWords) {
      if (8 * kEnd < size) for_words<group + 1>(size, visit);
    }
  }

  Row rows_[capacity / 4];
};

}  // namespace manylane::gpu
