// How a thread of a sliced warp reads its own message: in parts of a block, at any rate.
#pragma once

#include "kernels/cuda/hash_thread.hpp"

namespace manylane::gpu {

// Enough words to overlap their shuffles, and few enough to fit beside the states.
struct Part {
  static constexpr int kWords = 4;
  static constexpr int kBlockSize = 8 * kWords;
  static constexpr int kLoadUnit = 8;
  static constexpr bool kHashesTrees = true;
};

class PartReader : private BlockReader<Part> {
 public:
  MANYLANE_INLINE PartReader(const HashLaunch& launch, size_t index)
      : BlockReader(of(launch, index)) {}

  using BlockReader::address;
  using BlockReader::has_more;
  using BlockReader::is_skipped;

  [[nodiscard]] MANYLANE_INLINE size_t index() const { return index_; }

  // For the caller to keep out of registers, and hand back to read().
  [[nodiscard]] MANYLANE_INLINE Readable readable() const { return readable_; }

  // What the rest of the message takes, with its suffix and the pad byte.
  [[nodiscard]] MANYLANE_INLINE int64_t filled() const {
    return left_ + launch_.job.suffix.size + 1;
  }

  // How many of the next bytes are the message's own, up to 1 GiB.
  [[nodiscard]] MANYLANE_INLINE int run_size(bool across_pieces) const {
    if (prefix_is_due_ || left_ < 0) return 0;
    const int64_t size = across_pieces ? left_ : lesser(left_, cursor_.piece_left());
    return static_cast<int>(lesser<int64_t>(size, 1 << 30));
  }

  // Reads `size` bytes from `offset` in the next block, padded but for Keccak's last bit.
  MANYLANE_INLINE void read(uint32_t (&words)[2 * Part::kWords], const Readable& readable,
                            int offset, int size) const {
    const int end = static_cast<int>(lesser<int64_t>(left_ - offset, size));
    Cursor cursor = cursor_;
    cursor.advance(launch_.job.messages, offset);
    const Bytes whole = prefix_is_due_ ? launch_.job.prefixes[index_] : Bytes{};
    const size_t passed = lesser<size_t>(whole.size, offset);
    const Bytes prefix{whole.data + passed, lesser<size_t>(whole.size - passed, size)};
    load_block<kUnit>(words, launch_.job.messages, readable, cursor, greater(end, 0),
                      static_cast<int>(prefix.size));
    put_prefix(words, prefix);
    if (end != size) end_message(words, launch_.trailer, end);
  }

  // Passes whole blocks.
  MANYLANE_INLINE void skip(int size) {
    cursor_.advance(launch_.job.messages, size);
    left_ -= size;
    prefix_is_due_ = false;
  }

  // The same, where each piece has `piece_size` bytes and the cursor is at the start of one.
  MANYLANE_INLINE void skip_pieces(int size, int piece_size) {
    cursor_.skip_pieces(launch_.job.messages, size / piece_size);
    left_ -= size;
  }
};

}  // namespace manylane::gpu
