// Between rows, each the bytes of one lane, and vectors, each the same word of every lane.
#pragma once

#include "kernels/lanes/vector_lanes.hpp"
#include "support/secret.hpp"

namespace manylane::lanes {

template <class L>
inline constexpr int kTileWords = L::kPieces* L::kPieceWords;

// Within each 16 bytes, the words of the low or high halves of two vectors, by turns in runs.
template <class L, int run, int half>
struct Interleaving {
  static MANYLANE_INLINE constexpr int source(int i) {
    const int word = i % L::kPieceWords;
    const int vector = word / run % 2;
    return vector * static_cast<int>(L::kLanes) + i - word + half * L::kPieceWords / 2 +
           word / (2 * run) * run + word % run;
  }
};

template <class L, int run, class V = typename L::Vector>
MANYLANE_INLINE void interleave(V a, V b, V& low, V& high) {
  low = shuffle<Interleaving<L, run, 0>>(a, b);
  high = shuffle<Interleaving<L, run, 1>>(a, b);
}

// Transposes the square of words in each 16 bytes of kPieceWords vectors.
template <class L, class V = typename L::Vector>
MANYLANE_INLINE void transpose_pieces(V* v) {
  if constexpr (L::kPieceWords == 2) {
    interleave<L, 1>(v[0], v[1], v[0], v[1]);
  } else {
    V pairs[4];
    interleave<L, 1>(v[0], v[1], pairs[0], pairs[2]);
    interleave<L, 1>(v[2], v[3], pairs[1], pairs[3]);
    interleave<L, 2>(pairs[0], pairs[1], v[0], v[1]);
    interleave<L, 2>(pairs[2], pairs[3], v[2], v[3]);
  }
}

template <class L, class V = typename L::Vector>
MANYLANE_INLINE void load_tile(const uint8_t* const* rows, size_t offset, V* tile) {
  if constexpr (requires { L::load_tile(rows, offset, tile); }) {
    L::load_tile(rows, offset, tile);
  } else {
    unrolled<L::kPieceWords>([&]<int row>() MANYLANE_INLINE_LAMBDA {
      V pieces[L::kPieces];
      L::load_pieces(rows + row, offset, pieces);
      unrolled<L::kPieces>(
          [&]<int p>() MANYLANE_INLINE_LAMBDA { tile[p * L::kPieceWords + row] = pieces[p]; });
    });
    unrolled<L::kPieces>(
        [&]<int p>() MANYLANE_INLINE_LAMBDA { transpose_pieces<L>(tile + p * L::kPieceWords); });
  }
}

// Overwrites `tile`.
template <class L, class V = typename L::Vector>
MANYLANE_INLINE void store_tile(uint8_t* const* rows, size_t offset, V* tile) {
  if constexpr (requires { L::store_tile(rows, offset, tile); }) {
    L::store_tile(rows, offset, tile);
  } else {
    unrolled<L::kPieces>(
        [&]<int p>() MANYLANE_INLINE_LAMBDA { transpose_pieces<L>(tile + p * L::kPieceWords); });
    unrolled<L::kPieceWords>([&]<int row>() MANYLANE_INLINE_LAMBDA {
      V pieces[L::kPieces];
      unrolled<L::kPieces>(
          [&]<int p>() MANYLANE_INLINE_LAMBDA { pieces[p] = tile[p * L::kPieceWords + row]; });
      L::store_pieces(rows + row, offset, pieces);
    });
  }
}

// Calls sink(i, vector) for i in [first, last), with word 0 at `offset` in each row. The last tile
// backs up so as not to pass the end: unless the range is empty, `last` is at least kTileWords.
template <class L, class Sink>
MANYLANE_INLINE void read_words(const uint8_t* const* rows, size_t offset, size_t first,
                                size_t last, Sink sink) {
  constexpr int kTile = kTileWords<L>;
  constexpr size_t kWordSize = sizeof(typename L::Word);
  typename L::Vector tile[kTile];
#pragma GCC unroll 1
  for (; first + kTile <= last; first += kTile) {
    load_tile<L>(rows, offset + first * kWordSize, tile);
    unrolled<kTile>([&]<int i>() MANYLANE_INLINE_LAMBDA { sink(first + i, tile[i]); });
  }
  if (first == last) return;
  const size_t start = last - kTile;
  load_tile<L>(rows, offset + start * kWordSize, tile);
  unrolled<kTile>([&]<int i>() MANYLANE_INLINE_LAMBDA {
    if (i != 0 && start + i >= first) sink(start + i, tile[i]);
  });
}

// XORs the first `count` words into `words`, with constant indices so that those may be registers.
template <class L, int count, class V = typename L::Vector>
MANYLANE_INLINE void add_words(const uint8_t* const* rows, size_t offset, V* words) {
  constexpr int kTile = kTileWords<L>;
  unrolled<divide_up(count, kTile)>([&]<int t>() MANYLANE_INLINE_LAMBDA {
    constexpr int kStart = lesser(t * kTile, count - kTile);
    V tile[kTile];
    load_tile<L>(rows, offset + kStart * sizeof(typename L::Word), tile);
    unrolled<kTile>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      if constexpr (kStart + i >= t * kTile) words[kStart + i] ^= tile[i];
    });
  });
}

// Writes `size` bytes at `offset` in each row. `words` is readable up to a whole tile.
template <class L, class V = typename L::Vector>
[[gnu::noinline]] void write_bytes(uint8_t* const* rows, size_t offset, const V* words,
                                   size_t size) {
  constexpr int kTile = kTileWords<L>;
  constexpr size_t kTileSize = kTile * sizeof(typename L::Word);
  const auto store_next = [&](uint8_t* const* to, size_t at) MANYLANE_INLINE_LAMBDA {
    V tile[kTile];
    unrolled<kTile>([&]<int i>() MANYLANE_INLINE_LAMBDA { tile[i] = *words++; });
    store_tile<L>(to, at, tile);
  };
  for (; size >= kTileSize; size -= kTileSize, offset += kTileSize) store_next(rows, offset);
  if (size == 0) return;

  alignas(V) uint8_t spare[L::kLanes][kTileSize];
  uint8_t* spare_rows[L::kLanes];
  for (size_t lane = 0; lane < L::kLanes; ++lane) spare_rows[lane] = spare[lane];
  store_next(spare_rows, 0);
  for (size_t lane = 0; lane < L::kLanes; ++lane)
    copy_short(rows[lane] + offset, spare[lane], size, size);
  wipe(spare, sizeof spare);
}

}  // namespace manylane::lanes
