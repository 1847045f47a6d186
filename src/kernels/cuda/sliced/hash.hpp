// What one warp does for 32 Keccak messages of a hash job.
//
// Whole blocks come in tiles while every message has some. For any other block, each thread reads
// its own message as it would alone. All states take part in every permutation, done or not.
#pragma once

#include "kernels/cuda/sliced/parts.hpp"
#include "kernels/cuda/sliced/tiles.hpp"

namespace manylane::gpu {

// Whether each piece of the messages is a tile and a block, as in the usual LI tree.
MANYLANE_INLINE bool pieces_are_tiles(const HashJob& job) {
  return job.messages.layout == Layout::interleaved && job.messages.length == kTileSize &&
         job.scheme.block_size == kTileSize;
}

class SlicedHash {
 public:
  struct Memory {
    TileMemory tiles;
    // What a thread needs too seldom to keep in registers.
    Readable readable[kWarpSize];
    size_t written[kWarpSize];  // of its result
  };

  // The messages from place `first` on, in `order` if there is one.
  MANYLANE_WARP SlicedHash(const HashLaunch& launch, const uint32_t* order, size_t first,
                           Memory& memory)
      : job_(launch.job),
        memory_(memory),
        tiles_(memory.tiles, rate()),
        readers_(per_thread<PartReader>([&](unsigned t) {
          const size_t place = lesser(first + t, launch.count - 1);
          return PartReader(launch, order != nullptr ? order[place] : place);
        })),
        busy_(ballot(
            [&](unsigned t) { return first + t < launch.count && !readers_[t].is_skipped(); })) {}

  MANYLANE_WARP void run() {
    const SlicedPermutation permute(job_.scheme.rounds);
    each_thread([&](unsigned t) {
      memory_.readable[t] = readers_[t].readable();
      memory_.written[t] = 0;
    });
    synchronize_warp();
    load_starts();
    for (;; permute(state_)) {
      if (!tiles_.has_more()) {
        write_results();
        if (busy_ == 0) return ring().wipe(TileMemory::kRingSize);
        start_tiles();
      }
      tiles_.has_more() ? tiles_.add_block(state_, tile_step()) : add_own_blocks();
    }
  }

 private:
  static MANYLANE_WARP bool has(uint32_t threads, unsigned t) { return (threads >> t & 1) != 0; }

  MANYLANE_WARP Ring<TileMemory::kRingSize>& ring() { return memory_.tiles.ring; }
  [[nodiscard]] MANYLANE_WARP int rate() const { return job_.scheme.block_size; }

  MANYLANE_WARP void load_starts() {
    if (job_.starts == nullptr) {
      unrolled<keccak::kWords>(
          [&]<int w>() { state_[w] = Sliced::broadcast(job_.start.words[w]); });
      return;
    }
    MANYLANE_KEEP_ROLLED
    for (int first = 0; first < keccak::kWords; first += 5) {
      unrolled<5>([&]<int w>() {
        ring().set(first + w, slice([&](unsigned t) {
                     return job_.starts[readers_[t].index()].words[first + w];
                   }));
      });
    }
    unrolled<keccak::kWords>([&]<int w>() { state_[w] = copy_of<w>(ring().get(0, w)); });
  }

  [[nodiscard]] MANYLANE_WARP size_t tile_step() const {
    return pieces_are_tiles(job_) ? job_.messages.period : kTileSize;
  }

  MANYLANE_WARP void start_tiles() {
    const int run_size = -greatest_of(per_thread<int>([&](unsigned t) {
      return has(busy_, t) ? -readers_[t].run_size(pieces_are_tiles(job_)) : -INT32_MAX;
    }));
    if (run_size < kTileSize) return;
    const int size = run_size / rate() * rate();
    if (size < kTileSize) return;
    auto addresses = per_thread<uintptr_t>([&](unsigned t) { return readers_[t].address(); });
    // Threads with nothing to read follow one that has.
    const uintptr_t leader = value_in(first_thread(busy_), addresses);
    each_thread([&](unsigned t) { addresses[t] = has(busy_, t) ? addresses[t] : leader; });
    tiles_.start(addresses, size, tile_step());
    each_thread([&](unsigned t) {
      if (!has(busy_, t)) return;
      pieces_are_tiles(job_) ? readers_[t].skip_pieces(size, kTileSize) : readers_[t].skip(size);
    });
    synchronize_warp();
  }

  MANYLANE_WARP void add_own_blocks() {
    const auto filled = per_thread<int>([&](unsigned t) {
      const PartReader& reader = readers_[t];
      if (!has(busy_, t) || !reader.has_more()) return 0;
      return static_cast<int>(lesser<int64_t>(reader.filled(), rate() + 1));
    });
    const int most = lesser<int>(greatest_of(filled), rate());
    if (most == 0) return;
    int offset = 0;
    MANYLANE_KEEP_ROLLED
    for (; offset < most; offset += Part::kBlockSize) {
      PerThread<Halves<Part::kWords>> parts{};
      each_thread([&](unsigned t) {
        if (offset >= filled[t]) return;
        readers_[t].read(parts[t].halves, memory_.readable[t], offset,
                         lesser(rate() - offset, +Part::kBlockSize));
      });
      synchronize_warp();
      unrolled<Part::kWords>([&]<int w>() {
        ring().set(offset / 8 + w,
                   slice([&](unsigned t) { return word_at<uint64_t>(parts[t].halves, w); }));
      });
    }
    MANYLANE_KEEP_ROLLED
    for (; offset < rate(); offset += Part::kBlockSize) {
      unrolled<Part::kWords>([&]<int w>() { ring().set(offset / 8 + w, {}); });
    }
    const uint32_t last_bits =
        slice_of_bits([&](unsigned t) { return filled[t] != 0 && filled[t] <= rate(); });
    each_thread([&](unsigned t) {
      if (t == kWarpSize - 1) ring().part(0, rate() / 8 - 1, t).words[1] ^= last_bits;
      if (filled[t] != 0) readers_[t].skip(rate());
    });
    synchronize_warp();
    ring().add_block(state_, 0, rate());
  }

  // For the messages that are all absorbed: the state, or the next block of the digest.
  MANYLANE_WARP void write_results() {
    const uint32_t ready = busy_ & ballot([&](unsigned t) { return !readers_[t].has_more(); });
    if (ready == 0) return;
    const size_t size = job_.result_size();
    const bool has_ends = job_.ends != nullptr;
    uint8_t* const results = has_ends ? reinterpret_cast<uint8_t*>(job_.ends) : job_.digests;
    const auto parts = per_thread<int>([&](unsigned t) {
      const size_t left = has(ready, t) ? size - memory_.written[t] : 0;
      return static_cast<int>(has_ends ? left : lesser<size_t>(left, rate()));
    });
    const auto places = per_thread<uintptr_t>([&](unsigned t) {
      return reinterpret_cast<uintptr_t>(results) + readers_[t].index() * size + memory_.written[t];
    });
    write_parts(results, places, parts);
    each_thread([&](unsigned t) { memory_.written[t] += parts[t]; });
    busy_ &= ~(ready & ballot([&](unsigned t) { return memory_.written[t] == size; }));
  }

  // The first `parts[t]` bytes of each state.
  MANYLANE_WARP void write_parts(uint8_t* results, const PerThread<uintptr_t>& places,
                                 const PerThread<int>& parts) {
    const int most = greatest_of(parts);
    ring().take(state_, most);
    if (most > 2 * Part::kBlockSize) {
      const int spacing = spacing_of(places);
      const auto fits = [&](unsigned t) { return parts[t] == most && (places[t] | most) % 4 == 0; };
      if (spacing != kUneven && ballot(fits) == kWholeWarp) {
        return write_tiles(memory_.tiles, {value_in(0, places), spacing}, most);
      }
    }
    MANYLANE_KEEP_ROLLED
    for (int offset = 0; offset < most; offset += Part::kBlockSize) {
      Slices words[Part::kWords];
      unrolled<Part::kWords>([&]<int w>() { words[w] = ring().get(offset, w); });
      const auto own = unslice<Part::kWords>(words);
      each_thread([&](unsigned t) {
        if (offset >= parts[t]) return;
        store_bytes(results + (places[t] - reinterpret_cast<uintptr_t>(results)) + offset,
                    own[t].halves, lesser(parts[t] - offset, +Part::kBlockSize));
      });
      synchronize_warp();
    }
  }

  const HashJob& job_;
  Memory& memory_;
  TileReader tiles_;
  PerThread<PartReader> readers_;
  uint32_t busy_;  // the threads whose result is not yet complete
  SlicedState state_;
};

}  // namespace manylane::gpu
