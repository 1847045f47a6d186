// Pads keys that lie in GPU memory into the blocks that HMAC and KMAC absorb first, so that they
// need no trip to the host. On the terms of kernels/gpu.hpp.
#pragma once

#include "kernels/gpu.hpp"

namespace manylane {

// Every key fits one block. KMAC has a block for each key. HMAC has the inner block of every key,
// and then the outer block of every key.
struct KeyBlocksJob {
  static constexpr size_t kLongestKmacHeader = 5;

  bool is_hmac = false;
  size_t block_size = 0;
  Messages keys;
  uint64_t* blocks = nullptr;

  [[nodiscard]] MANYLANE_INLINE size_t words() const {
    return (is_hmac ? 2 : 1) * keys.count * block_size / 8;
  }

  // The work of one GPU thread.
  MANYLANE_INLINE void write_word(size_t index) const {
    const size_t block = 8 * index / block_size;
    const size_t start = 8 * index % block_size;
    const bool is_outer = block >= keys.count;
    const Bytes key = keys[is_outer ? block - keys.count : block];
    uint64_t word = is_outer ? 0x5c5c5c5c5c5c5c5c : 0x3636363636363636;
    size_t header_size = 0;
    if (!is_hmac) {
      // left_encode of the rate, and of the key's size in bits, which takes one byte or two.
      const uint64_t bits = 8 * key.size;
      const uint64_t length =
          bits < 256 ? 1 | bits << 8 : 2 | (bits & 0xff00) | (bits & 0xff) << 16;
      header_size = bits < 256 ? kLongestKmacHeader - 1 : kLongestKmacHeader;
      word = start == 0 ? 1 | block_size << 8 | length << 16 : 0;
    }
    const size_t end = lesser(start + 8, header_size + key.size);
    for (size_t at = greater(start, header_size); at < end; ++at) {
      word ^= uint64_t{key.data[at - header_size]} << (at % 8 * 8);
    }
    blocks[index] = word;
  }
};

namespace gpu {

void launch(const KeyBlocksJob& job, Stream stream);

}  // namespace gpu
}  // namespace manylane
