// How one thread moves blocks between memory and registers, at any alignment.
//
// Arrays here are indexed by constants only, so that they stay in registers.
#pragma once

#include "kernels/contract.hpp"
#include "kernels/cuda/lane.hpp"

namespace manylane::gpu {

// What one instruction loads or stores.
template <int size>
struct __attribute__((aligned(size), may_alias)) Unit {
  uint32_t words[size / 4];
};

// Unit `index` from an aligned address. The compiler has to be told that it is global memory.
template <int size>
MANYLANE_INLINE Unit<size> load_unit(uintptr_t address, int index = 0) {
  // NOLINTBEGIN(performance-no-int-to-ptr)
#ifdef __CUDA_ARCH__
  if constexpr (size == 16) {
    const uint4 unit = __ldg(reinterpret_cast<const uint4*>(address) + index);
    return {{unit.x, unit.y, unit.z, unit.w}};
  } else {
    const uint2 unit = __ldg(reinterpret_cast<const uint2*>(address) + index);
    return {{unit.x, unit.y}};
  }
#else
  return reinterpret_cast<const Unit<size>*>(address)[index];
#endif
  // NOLINTEND(performance-no-int-to-ptr)
}

MANYLANE_INLINE void prefetch_line([[maybe_unused]] uintptr_t address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

// A position in a message, which may lie in pieces.
class Cursor {
 public:
  MANYLANE_INLINE Cursor(const Messages& messages, Bytes first_piece)
      : at_(reinterpret_cast<uintptr_t>(first_piece.data)),
        piece_left_(messages.layout == Layout::interleaved ? static_cast<int64_t>(messages.length)
                                                           : INT64_MAX) {}

  [[nodiscard]] MANYLANE_INLINE uintptr_t address() const { return at_; }
  [[nodiscard]] MANYLANE_INLINE int64_t piece_left() const { return piece_left_; }
  [[nodiscard]] MANYLANE_INLINE bool piece_holds(int size) const { return size <= piece_left_; }

  [[nodiscard]] MANYLANE_INLINE uint8_t byte(int offset) const {
    return *reinterpret_cast<const uint8_t*>(at_ + offset);  // NOLINT(performance-no-int-to-ptr)
  }

  MANYLANE_INLINE void advance(const Messages& messages, int size) {
    at_ += size;
    MANYLANE_KEEP_ROLLED
    for (piece_left_ -= size; piece_left_ <= 0; piece_left_ += messages.length) {
      at_ += messages.period - messages.length;
    }
  }

  MANYLANE_INLINE void skip_pieces(const Messages& messages, size_t count) {
    at_ += count * messages.period;
  }

 private:
  uintptr_t at_;
  int64_t piece_left_;
};

template <int unit, int count>
MANYLANE_INLINE void load_aligned(uint32_t (&words)[count], uintptr_t address) {
  constexpr int kUnitWords = unit / 4;
  unrolled<count / kUnitWords>([&]<int u>() MANYLANE_INLINE_LAMBDA {
    const Unit<unit> loaded = load_unit<unit>(address, u);
    unrolled<kUnitWords>(
        [&]<int w>() MANYLANE_INLINE_LAMBDA { words[u * kUnitWords + w] = loaded.words[w]; });
  });
}

// Loads the aligned units that hold bytes [skip, size), and shifts those bytes into place.
template <int unit, bool whole, int count>
MANYLANE_INLINE void load_wide(uint32_t (&words)[count], uintptr_t address, int size,
                               int skip = 0) {
  constexpr int kUnitWords = unit / 4;
  constexpr int kUnits = count / kUnitWords + 1;
  static_assert(count % kUnitWords == 0);
  const int skew = static_cast<int>(address % unit);
  uint32_t raw[kUnits * kUnitWords];
  unrolled<kUnits>([&]<int u>() MANYLANE_INLINE_LAMBDA {
    Unit<unit> loaded{};
    if ((whole && u + 1 < kUnits) || (u * unit < skew + size && (u + 1) * unit > skew + skip)) {
      loaded = load_unit<unit>(address / unit * unit, u);
    }
    unrolled<kUnitWords>([&]<int w>()
                             MANYLANE_INLINE_LAMBDA { raw[u * kUnitWords + w] = loaded.words[w]; });
  });
  if (skew != 0) {
    if constexpr (unit == 16) {
      unrolled<count + 2>(
          [&]<int w>() MANYLANE_INLINE_LAMBDA { raw[w] = (skew & 8) != 0 ? raw[w + 2] : raw[w]; });
    }
    unrolled<count + 1>(
        [&]<int w>() MANYLANE_INLINE_LAMBDA { raw[w] = (skew & 4) != 0 ? raw[w + 1] : raw[w]; });
    unrolled<count>([&]<int w>() MANYLANE_INLINE_LAMBDA {
      raw[w] = funnel_right(raw[w], raw[w + 1], skew % 4 * 8);
    });
  }
  unrolled<count>([&]<int w>() MANYLANE_INLINE_LAMBDA { words[w] = raw[w]; });
}

// For the ends of the caller's buffer, and for blocks that lie in several pieces. Each turn moves
// the array down, which keeps the code short without indexing it by a variable. The first `skip`
// bytes are not read.
template <int count>
MANYLANE_INLINE void load_bytewise(uint32_t (&words)[count], const Messages& messages,
                                   Cursor cursor, int size, int skip = 0) {
  unrolled<count>([&]<int w>() MANYLANE_INLINE_LAMBDA { words[w] = 0; });
  MANYLANE_KEEP_ROLLED
  for (int offset = 0; offset < 4 * count; offset += 8) {
    unrolled<count - 2>([&]<int w>() MANYLANE_INLINE_LAMBDA { words[w] = words[w + 2]; });
    words[count - 2] = words[count - 1] = 0;
    unrolled<8>([&]<int b>() MANYLANE_INLINE_LAMBDA {
      if (offset + b < skip || offset + b >= size) return;
      words[count - 2 + b / 4] |= uint32_t{cursor.byte(b)} << b % 4 * 8;
    });
    cursor.advance(messages, 8);
  }
}

// The memory that a thread may read: wide loads reach into neighbouring messages.
struct Readable {
  uintptr_t begin;
  uintptr_t end;

  Readable() = default;
  MANYLANE_INLINE Readable(const Messages& messages, Bytes message) {
    const Bytes buffer =
        messages.layout == Layout::spans ? message : Bytes{messages.data, messages.size};
    begin = reinterpret_cast<uintptr_t>(buffer.data);
    end = begin + buffer.size;
  }

  template <int unit>
  [[nodiscard]] MANYLANE_INLINE bool holds_units_of(uintptr_t address, int size) const {
    return address / unit * unit >= begin && address + size <= end / unit * unit;
  }
};

// Loads the `size` bytes at the cursor. The bytes of `words` after them have no meaning, and nor
// have the first `skip`, which may lie outside the buffer.
template <int unit, int count>
MANYLANE_INLINE void load_block(uint32_t (&words)[count], const Messages& messages,
                                const Readable& readable, const Cursor& cursor, int size,
                                int skip = 0) {
  const uintptr_t address = cursor.address();
  if (size == skip) {
    unrolled<count>([&]<int w>() MANYLANE_INLINE_LAMBDA { words[w] = 0; });
  } else if (!cursor.piece_holds(size) ||
             !readable.holds_units_of<unit>(address + skip, size - skip)) {
    load_bytewise(words, messages, cursor, size, skip);
  } else {
    load_wide<unit, false>(words, address, size, skip);
  }
}

// Ones in the first `size` bytes of a word. `size` may be negative, or beyond 4.
MANYLANE_INLINE uint32_t first_bytes(int size) {
#ifdef __CUDA_ARCH__
  return __funnelshift_lc(~0U, 0, max(8 * size, 0));
#else
  return size >= 4 ? ~0U : (1U << 8 * greater(size, 0)) - 1;
#endif
}

// Replaces the first bytes of `words`. A word at a time, which takes no registers for a second
// block.
template <int count>
MANYLANE_INLINE void put_prefix(uint32_t (&words)[count], Bytes prefix) {
  const int size = static_cast<int>(prefix.size);
  MANYLANE_KEEP_ROLLED
  for (int offset = 0; offset < size; offset += 8) {
    uint32_t halves[2] = {};
    unrolled<8>([&]<int b>() MANYLANE_INLINE_LAMBDA {
      if (offset + b < size) halves[b / 4] |= uint32_t{prefix.data[offset + b]} << b % 4 * 8;
    });
    const uint32_t keep[2] = {~first_bytes(size - offset), ~first_bytes(size - offset - 4)};
    unrolled<count>([&]<int w>() MANYLANE_INLINE_LAMBDA {
      if (offset == w / 2 * 8) words[w] = (words[w] & keep[w % 2]) | halves[w % 2];
    });
  }
}

// The suffix and the pad byte, which follow every message.
struct Trailer {
  uint32_t words[4] = {};

  Trailer(const Suffix& suffix, uint8_t pad_byte) {
    for (int i = 0; i <= suffix.size; ++i) {
      words[i / 4] |= uint32_t{i < suffix.size ? suffix.bytes[i] : pad_byte} << i % 4 * 8;
    }
  }
};

// Ends the message at byte `end` of the block, with the trailer and zeros. `end` is negative if the
// trailer began in the block before.
template <int count>
MANYLANE_INLINE void end_message(uint32_t (&words)[count], const Trailer& trailer, int end) {
  // ring[w % 8] is turned to hold word w of the block, for the eight words from `first` on.
  const int first = end >> 2;
  uint32_t ring[8] = {};
  unrolled<5>([&]<int w>() MANYLANE_INLINE_LAMBDA {
    ring[w] = funnel_left(w > 0 ? trailer.words[(w + 3) % 4] : 0, w < 4 ? trailer.words[w % 4] : 0,
                          (end & 3) * 8);
  });
  unrolled<3>([&]<int stage>() MANYLANE_INLINE_LAMBDA {
    uint32_t turned[8];
    unrolled<8>([&]<int w>() MANYLANE_INLINE_LAMBDA {
      turned[w] = (first >> stage & 1) != 0 ? ring[(w + 8 - (1 << stage)) % 8] : ring[w];
    });
    unrolled<8>([&]<int w>() MANYLANE_INLINE_LAMBDA { ring[w] = turned[w]; });
  });
  unrolled<count>([&]<int w>() MANYLANE_INLINE_LAMBDA {
    const bool in_ring = static_cast<unsigned>(w - first) < 8;
    words[w] = (words[w] & first_bytes(end - 4 * w)) | (in_ring ? ring[w % 8] : 0);
  });
}

// Stores the first `size` bytes of `words`, as widely as their place allows.
template <int count>
MANYLANE_INLINE void store_bytes(uint8_t* to, const uint32_t (&words)[count], int size) {
  const auto in_units = [&]<int unit>() MANYLANE_INLINE_LAMBDA {
    unrolled<4 * count / unit>([&]<int u>() MANYLANE_INLINE_LAMBDA {
      Unit<unit> value;
      unrolled<unit / 4>([&]<int w>()
                             MANYLANE_INLINE_LAMBDA { value.words[w] = words[u * unit / 4 + w]; });
      if (u * unit < size) reinterpret_cast<Unit<unit>*>(to)[u] = value;
    });
  };
  const uintptr_t low_bits = reinterpret_cast<uintptr_t>(to) | size;
  if (low_bits % 16 == 0) return in_units.template operator()<16>();
  if (low_bits % 4 == 0) return in_units.template operator()<4>();

  uint32_t rest[count];
  unrolled<count>([&]<int w>() MANYLANE_INLINE_LAMBDA { rest[w] = words[w]; });
  MANYLANE_KEEP_ROLLED
  for (int offset = 0; offset < size; offset += 4) {
    unrolled<4>([&]<int b>() MANYLANE_INLINE_LAMBDA {
      if (offset + b < size) to[offset + b] = static_cast<uint8_t>(rest[0] >> 8 * b);
    });
    unrolled<count - 1>([&]<int w>() MANYLANE_INLINE_LAMBDA { rest[w] = rest[w + 1]; });
  }
}

}  // namespace manylane::gpu
