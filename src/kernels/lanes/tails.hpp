// Padded copies of the lanes' last blocks, so that nothing reads past the end of a message. A first
// block that begins with a prefix is put together here too.
#pragma once

#include "kernels/lanes/core.hpp"

namespace manylane::lanes {

template <class Core>
class Tails {
 public:
  explicit Tails(const HashJob& job) : closing_size_(job.suffix.size + size_t{1}) {
    __builtin_memset(padding_, 0, sizeof padding_);
    uint8_t* closing = padding_ + Core::kMaxBlockSize;
    copy_short(closing, job.suffix.bytes, job.suffix.size, Suffix::kCapacity);
    closing[job.suffix.size] = job.scheme.pad_byte;
    for (size_t lane = 0; lane < kLanesOf<Core>; ++lane) rows_[lane] = buffers_[lane];
  }

  // What follows every message: the suffix and the pad byte, and after them zeros.
  [[nodiscard]] MANYLANE_INLINE const uint8_t* closing() const {
    return padding_ + Core::kMaxBlockSize;
  }
  [[nodiscard]] MANYLANE_INLINE size_t closing_size() const { return closing_size_; }
  [[nodiscard]] MANYLANE_INLINE const uint8_t* zeros() const { return padding_; }
  [[nodiscard]] MANYLANE_INLINE const uint8_t* const* rows() const { return rows_; }

  // Fills bytes [begin, end) of a lane's buffer from the `size` bytes at `tail` and the closing.
  // `begin` is at most `size`.
  MANYLANE_INLINE uint8_t* fill(size_t lane, const uint8_t* tail, size_t size, size_t begin,
                                size_t end) {
    Core::Lanes::overlay(buffers_[lane] + begin, end - begin, tail + begin, size - begin,
                         closing() - (size - begin));
    return buffers_[lane];
  }

  // As fill, from byte 0 of a message whose first bytes stand for `prefix`. See extend_front.
  MANYLANE_INLINE uint8_t* fill_after(Bytes prefix, size_t lane, const uint8_t* row, size_t size,
                                      size_t end) {
    copy_short(buffers_[lane], prefix.data, prefix.size, prefix.size);
    return fill(lane, row, size, prefix.size, end);
  }

  // The first block of such a message, which has at least one.
  MANYLANE_INLINE const uint8_t* first_block(Bytes prefix, size_t lane, const uint8_t* row,
                                             size_t block_size) {
    return prefix.size == 0 ? row : fill_after(prefix, lane, row, block_size, block_size);
  }

 private:
  // A suffix can spill into a second block, and overlay() rounds up to a vector.
  static constexpr size_t kBufferSize =
      (divide_up(2 * Core::kMaxBlockSize, kCacheLine) + 1) * kCacheLine;

  alignas(kCacheLine) uint8_t buffers_[kLanesOf<Core>][kBufferSize];
  uint8_t padding_[kBufferSize + Suffix::kCapacity];
  const uint8_t* rows_[kLanesOf<Core>];
  size_t closing_size_;
};

}  // namespace manylane::lanes
