// The search for two packets with one key and one nonce: what the CPU and the GPU share.
#pragma once

#include "kernels/pipo/contract.hpp"
#include "primitives/pipo_blocks.hpp"

namespace manylane::pipo {

inline constexpr size_t kNoRepeat = ~size_t{0};

__extension__ using Uint128 = unsigned __int128;

// A keyed hash of a packet's key and nonce, made of 128-bit products folded to 64 bits. A collision
// costs only a comparison, and without x and y nobody can aim at one.
struct NonceHash {
  [[nodiscard]] MANYLANE_INLINE uint64_t operator()(const PipoPacketJob& job, size_t packet) const {
    const Bytes key = job.key_of(packet);
    // A packet without a key repeats no other, and must not pile up with them in the table.
    if (key.size == 0) return mix(x, packet, packet);
    const Bytes nonce = job.nonces[packet];
    uint64_t hash = x * (1 + key.size + 2 * kLongKeySize * nonce.size);
    hash = mix(hash, load_block(key.data), load_block(key.data + kBlockSize));
    if (key.size == kLongKeySize)
      hash =
          mix(hash, load_block(key.data + 2 * kBlockSize), load_block(key.data + 3 * kBlockSize));
    if (nonce.size < kBlockSize) return mix(hash, load_block(nonce.data, nonce.size), 0);
    // The last block may overlap the one before it.
    const size_t last = nonce.size - kBlockSize;
    size_t i = 0;
    for (; i + kBlockSize < last; i += 2 * kBlockSize) {
      hash = mix(hash, load_block(nonce.data + i), load_block(nonce.data + i + kBlockSize));
    }
    return mix(hash, load_block(nonce.data + lesser(i, last)), load_block(nonce.data + last));
  }

  [[nodiscard]] MANYLANE_INLINE uint64_t mix(uint64_t hash, uint64_t first, uint64_t second) const {
    const Uint128 product = Uint128{hash ^ first} * (y ^ second);
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  }

  uint64_t x;
  uint64_t y;
};

// Zero if the two packets have one key and one nonce. No branch depends on the bytes of a key.
MANYLANE_INLINE uint64_t key_and_nonce_difference(const PipoPacketJob& job, size_t a, size_t b) {
  const auto difference = [](Bytes first, Bytes second) MANYLANE_INLINE_LAMBDA {
    if (first.size != second.size) return uint64_t{1};
    uint64_t bits = 0;
    for (size_t i = 0; i < first.size; i += kBlockSize) {
      bits |=
          load_block(first.data + i, first.size - i) ^ load_block(second.data + i, first.size - i);
    }
    return bits;
  };
  if (job.key_of(a).size == 0) return 1;
  return difference(job.key_of(a), job.key_of(b)) | difference(job.nonces[a], job.nonces[b]);
}

// An entry of a hash table is a packet's fingerprint, with its low bits replaced by the packet's
// number plus 1. So 0 is a free slot, and entries with one fingerprint sort as their packets do.
class NonceEntries {
 public:
  MANYLANE_INLINE explicit NonceEntries(size_t packets) {
    while (number_mask_ < packets) number_mask_ = 2 * number_mask_ + 1;
  }

  [[nodiscard]] MANYLANE_INLINE uint64_t make(uint64_t fingerprint, size_t packet) const {
    return (fingerprint & ~number_mask_) | (packet + 1);
  }
  [[nodiscard]] MANYLANE_INLINE uint64_t fingerprint(uint64_t entry) const {
    return entry & ~number_mask_;
  }
  [[nodiscard]] MANYLANE_INLINE size_t packet(uint64_t entry) const {
    return (entry & number_mask_) - 1;
  }

 private:
  uint64_t number_mask_ = 0;
};

// Maps evenly spread bits to a number below `count`, by their upper end.
MANYLANE_INLINE size_t scale(uint64_t bits, size_t count) {
  return static_cast<size_t>(Uint128{bits} * count >> 64);
}

// The counters that a packet of CTR uses. They wrap at 2^64.
struct CounterRange {
  uint64_t first;
  uint64_t count;

  static MANYLANE_INLINE CounterRange of(Bytes counter, Bytes input) {
    return {reverse_bytes(load_block(counter.data)), divide_up(input.size, kBlockSize)};
  }
  [[nodiscard]] MANYLANE_INLINE bool holds(uint64_t counter) const {
    return counter - first < count;
  }
  [[nodiscard]] MANYLANE_INLINE bool meets(CounterRange other) const {
    return holds(other.first) || other.holds(first);
  }
};

}  // namespace manylane::pipo
