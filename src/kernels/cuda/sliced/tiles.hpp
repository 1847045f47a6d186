// Reading a run of whole blocks that all of a warp's messages have.
//
// A tile is 128 bytes of each message. Each thread loads the same few bytes of them all, so that a
// load covers adjacent memory, and transposes them into slices. The ring takes those to the threads
// that hold them, and joins tiles into blocks of any rate.
#pragma once

#include "kernels/cuda/sliced/ring.hpp"

namespace manylane::gpu {

inline constexpr int kTileSize = 4 * kWarpSize;

struct TileMemory {
  // The ring is as many blocks as fit, so that none is split. With any rate, that leaves room for a
  // tile behind an incomplete block.
  static constexpr int kRingSize = 2 * keccak::kMaxRate;

  Ring<kRingSize> ring;
  alignas(16) uintptr_t addresses[kWarpSize];
};

inline constexpr int kUneven = -1;

// The distance from each address to the next, or kUneven.
MANYLANE_WARP int spacing_of(const PerThread<uintptr_t>& addresses) {
  const uintptr_t first = value_in(0, addresses);
  const auto spacing = static_cast<int>((value_in(1, addresses) - first) & INT32_MAX);
  const auto strays = [&](unsigned t) { return addresses[t] != first + uint64_t{t} * spacing; };
  return ballot(strays) == 0 ? spacing : kUneven;
}

class TileReader {
 public:
  MANYLANE_WARP TileReader(TileMemory& memory, int rate)
      : memory_(memory), rate_(rate), ring_size_(TileMemory::kRingSize / rate * rate) {}

  [[nodiscard]] MANYLANE_WARP bool has_more() const { return unread_ + waiting_ > 0; }

  // Starts on `size` bytes at each address: whole blocks, and at least a tile. From one tile to the
  // next is `step`, which add_block is given again, to spare two registers.
  MANYLANE_WARP void start(const PerThread<uintptr_t>& addresses, int size, size_t step) {
    spacing_ = spacing_of(addresses);
    const uintptr_t first = value_in(0, addresses);
    in_words_ = (first | spacing_ | step) % 4 == 0;
    each_thread([&](unsigned t) { addresses_[t] = in_words_ ? first + 4 * t : addresses[t]; });
    unread_ = size;
    waiting_ = next_ = 0;
  }

  MANYLANE_WARP void add_block(SlicedState& state, size_t step) {
    MANYLANE_KEEP_ROLLED
    while (waiting_ < rate_) read_tile(step);
    synchronize_warp();
    memory_.ring.add_block(state, next_, rate_);
    synchronize_warp();
    waiting_ -= rate_;
    next_ = wrap(next_ + rate_);
  }

 private:
  // Each load in flight takes a register.
  static constexpr int kMostLoads = 64;

  [[nodiscard]] MANYLANE_WARP unsigned wrap(unsigned position) const {
    return lesser(position, position - ring_size_);
  }

  MANYLANE_WARP void read_tile(size_t step) {
    // The last tile ends with the run, and so may start with bytes that were read before.
    const int size = lesser(unread_, kTileSize);
    const int overlap = kTileSize - size;
    if (in_words_) {
      read_cells<uint32_t>(overlap, [&](unsigned t, int /*offset*/) {
        return Spaced{add_offset(addresses_[t], -overlap), spacing_};
      });
    } else if (spacing_ != kUneven) {
      read_evenly_spaced(overlap);
    } else {
      read_scattered(overlap);
    }
    unread_ -= size;
    waiting_ += size;
    each_thread([&](unsigned t) {
      addresses_[t] += step;
      if (!in_words_ && unread_ >= kTileSize) prefetch_line(addresses_[t] + kTileSize - 1);
    });
  }

  MANYLANE_WARP void read_evenly_spaced(int overlap) {
    read_cells<uint8_t>(overlap, [&](unsigned t, int offset) {
      return Spaced{addresses_[t] - int64_t{t} * spacing_ + offset, spacing_};
    });
  }

  MANYLANE_WARP void read_scattered(int overlap) {
    synchronize_warp();
    each_thread([&](unsigned t) { memory_.addresses[t] = addresses_[t]; });
    synchronize_warp();
    read_cells<uint8_t>(overlap, [&](unsigned /*t*/, int offset) {
      return [&, offset](int m) { return add_offset(memory_.addresses[m], offset); };
    });
  }

  // column(t, offset) gives thread t the addresses of that byte of the tiles.
  template <class Cell, class Column>
  MANYLANE_WARP void read_cells(int overlap, Column column) {
    constexpr int kPass = lesser<int>(kTileSize, kMostLoads * sizeof(Cell));
    MANYLANE_KEEP_ROLLED
    for (int pass = 0; pass < kTileSize; pass += kPass) {
      each_thread([&](unsigned t) {
        const int first = pass + static_cast<int>(t * sizeof(Cell)) - overlap;
        auto cells = load_cells<Cell, kPass>(column(t, first));
        unrolled<cells.kColumns>([&]<int c>() {
          const int offset = first + c * int{kWarpSize * sizeof(Cell)};
          transpose_bits(cells.columns[c]);
          if (offset >= 0) memory_.ring.put(wrap(next_ + waiting_ + offset), cells.columns[c]);
        });
      });
    }
  }

  TileMemory& memory_;
  int rate_;
  unsigned ring_size_;
  // In the next tile: of each thread's message, or with in_words_ of its word in the first message.
  PerThread<uintptr_t> addresses_{};
  int spacing_ = kUneven;  // between messages
  bool in_words_ = false;
  int unread_ = 0;   // bytes of each message that are still to be loaded
  int waiting_ = 0;  // and that are in the ring,
  int next_ = 0;     // from this position on
};

// Writes the ring's first `size` bytes to 32 places at equal distances. All are multiples of 4.
MANYLANE_WARP void write_tiles(TileMemory& memory, Spaced places, int size) {
  synchronize_warp();
  MANYLANE_KEEP_ROLLED
  for (int offset = 0; offset < size; offset += kTileSize) {
    each_thread([&](unsigned t) {
      const int at = offset + static_cast<int>(4 * t);
      if (at >= size) return;
      uint32_t words[kWarpSize];
      memory.ring.get_row(at, words);
      transpose_bits(words);
      Spaced column{places.next + at, places.spacing};
      unrolled<kWarpSize>([&]<int m>() { store_word(column(m), words[bit_of_thread(m)]); });
    });
  }
  synchronize_warp();
}

}  // namespace manylane::gpu
