// What one thread does for one message of a hash job.
#pragma once

#include <span>

#include "kernels/cuda/blocks.hpp"
#include "kernels/cuda/hashers.hpp"

namespace manylane::gpu {

struct Located {
  Messages messages;
  size_t index;
};

struct HashLaunch {
  HashJob job;
  Trailer trailer;
  size_t skip_size;
  const Bytes* buffers = nullptr;  // those of launch_on_each
  size_t count;                    // of the messages in all buffers

  // A block is absorbed for as long as the message has at least this many bytes left. The count
  // goes below zero while the trailer is being absorbed.
  int64_t least_left;

  HashLaunch(const HashJob& job, size_t skip_size)
      : job(job),
        trailer(job.suffix, job.scheme.pad_byte),
        skip_size(skip_size),
        count(job.messages.count),
        least_left(job.ends != nullptr ? 1 : -int64_t{job.suffix.size}) {}

  HashLaunch(const HashJob& job, std::span<const Bytes> each) : HashLaunch(job, ~size_t{0}) {
    buffers = each.data();
    count *= each.size();
  }

  [[nodiscard]] MANYLANE_INLINE Located locate(size_t index) const {
    Messages messages = job.messages;
    if (buffers == nullptr) return {messages, index};
    const Bytes buffer = buffers[index / messages.count];
    messages.data = buffer.data;
    messages.size = buffer.size;
    return {messages, index % messages.count};
  }
};

// The padded blocks of one message, in the form that `Hasher` takes.
template <class Hasher>
class BlockReader {
 public:
  static constexpr int kBlockSize = Hasher::kBlockSize;
  static constexpr int kUnit = Hasher::kLoadUnit;

  static MANYLANE_INLINE BlockReader of(const HashLaunch& launch, size_t index) {
    if constexpr (Hasher::kHashesTrees) {
      const auto [messages, own] = launch.locate(index);
      return {launch, messages, own, index};
    } else {
      return {launch, launch.job.messages, index, index};
    }
  }

  [[nodiscard]] MANYLANE_INLINE bool is_skipped() const { return is_skipped_; }

  [[nodiscard]] MANYLANE_INLINE bool has_more() const { return left_ >= launch_.least_left; }

  MANYLANE_INLINE void read(uint32_t (&block)[kBlockSize / 4]) {
    // With a unit of the message still to follow, no load can pass the end of the buffer.
    if (starts_clear_ && left_ >= kBlockSize + kUnit && cursor_.piece_holds(kBlockSize)) {
      load_wide<kUnit, true>(block, cursor_.address(), kBlockSize);
    } else {
      read_with_care(block);
    }
    cursor_.advance(launch_.job.messages, kBlockSize);
    left_ -= kBlockSize;
  }

  [[nodiscard]] MANYLANE_INLINE uintptr_t address() const { return cursor_.address(); }

  // For pieces of one block each. Returns how many it has passed.
  MANYLANE_INLINE size_t skip_whole_pieces() {
    const size_t count = static_cast<size_t>(left_) / kBlockSize;
    cursor_.skip_pieces(launch_.job.messages, count);
    left_ %= kBlockSize;
    return count;
  }

  // For when too few warps run to hide each other's wait for memory, as in a launch's last wave.
  MANYLANE_INLINE void prefetch() const {
    if (left_ < kBlockSize || !cursor_.piece_holds(kBlockSize)) return;
    prefetch_line(cursor_.address());
    prefetch_line(cursor_.address() + kBlockSize - 1);
  }

 protected:
  // The cursor starts where the prefix would lie if it were part of the message.
  MANYLANE_INLINE BlockReader(const HashLaunch& launch, const Messages& messages, size_t own,
                              size_t index)
      : launch_(launch),
        index_(index),
        readable_(messages, messages[own]),
        cursor_(messages, extend_front(messages[own], launch.job.prefix(index).size)),
        left_(static_cast<int64_t>(launch.job.prefix(index).size + messages.size_of(own))),
        is_skipped_(messages.size_of(own) >= launch.skip_size),
        prefix_is_due_(launch.job.has_prefixes()),
        starts_clear_(!prefix_is_due_ && readable_.holds_units_of<kUnit>(cursor_.address(), 0)) {}

  MANYLANE_INLINE void read_with_care(uint32_t (&block)[kBlockSize / 4]) {
    const int end = static_cast<int>(lesser<int64_t>(left_, kBlockSize));
    const Bytes prefix = prefix_is_due_ ? launch_.job.prefixes[index_] : Bytes{};
    load_block<kUnit>(block, launch_.job.messages, readable_, cursor_, greater(end, 0),
                      static_cast<int>(prefix.size));
    put_prefix(block, prefix);
    prefix_is_due_ = false;
    starts_clear_ = prefix.size + kUnit <= kBlockSize;
    if (end == kBlockSize) return;
    end_message(block, launch_.trailer, end);
    if (end + launch_.job.suffix.size < kBlockSize) block[kBlockSize / 4 - 1] ^= Hasher::kLastBit;
  }

  const HashLaunch& launch_;
  size_t index_;
  Readable readable_;
  Cursor cursor_;
  int64_t left_;
  bool is_skipped_;
  bool prefix_is_due_;
  bool starts_clear_;  // of the start of the buffer
};

template <class Hasher>
MANYLANE_INLINE void write_digest(Hasher& hasher, uint8_t* digest, size_t size) {
  while (true) {
    uint32_t words[Hasher::kOutputSize / 4];
    hasher.output(words);
    store_bytes(digest, words, static_cast<int>(lesser<size_t>(size, Hasher::kOutputSize)));
    if (size <= Hasher::kOutputSize) return;
    if constexpr (Hasher::kSqueezes) hasher.permute();
    digest += Hasher::kOutputSize;
    size -= Hasher::kOutputSize;
  }
}

// Of the LI tree's leaves.
using LeafHasher = KeccakHasher<128>;

// Whether each piece of the messages is one aligned block of LeafHasher, as with the usual tree.
inline bool has_plain_pieces(const HashLaunch& launch) {
  const Messages& messages = launch.job.messages;
  const Scheme& scheme = launch.job.scheme;
  const uintptr_t low_bits =
      reinterpret_cast<uintptr_t>(messages.data) | messages.stride | messages.period;
  return scheme.primitive == Primitive::keccak && scheme.block_size == LeafHasher::kBlockSize &&
         messages.layout == Layout::interleaved && messages.length == LeafHasher::kBlockSize &&
         launch.buffers == nullptr && low_bits % LeafHasher::kLoadUnit == 0;
}

// With no cases to tell apart, each block can load during the permutation of the one before. That
// counts where a tree has too few leaves for other warps to fill the wait.
MANYLANE_INLINE void absorb_plain_pieces(LeafHasher& hasher, BlockReader<LeafHasher>& reader,
                                         size_t period) {
  uintptr_t address = reader.address();
  size_t count = reader.skip_whole_pieces();
  uint32_t block[LeafHasher::kBlockSize / 4];
  const auto load = [&]() MANYLANE_INLINE_LAMBDA {
    load_aligned<LeafHasher::kLoadUnit>(block, address);
    address += period;
  };
  if (count != 0) load();
  MANYLANE_KEEP_ROLLED
  for (; count != 0; --count) {
    hasher.add(block);
    if (count != 1) load();
    hasher.permute<LeafHasher::kRoundsPerTurn>();
  }
}

template <class Hasher, bool plain_pieces = false>
MANYLANE_INLINE void hash_message(const HashLaunch& launch, size_t index) {
  const HashJob& job = launch.job;
  auto reader = BlockReader<Hasher>::of(launch, index);
  if (reader.is_skipped()) return;
  Hasher hasher(job.scheme, job.start);
  if (job.starts != nullptr) hasher = Hasher(job.scheme, job.starts[index]);
  if constexpr (plain_pieces) absorb_plain_pieces(hasher, reader, job.messages.period);
  while (reader.has_more()) {
    uint32_t block[Hasher::kBlockSize / 4];
    reader.read(block);
    if constexpr (Hasher::kPrefetches) reader.prefetch();
    hasher.absorb(block);
  }
  if (job.ends != nullptr) return hasher.save(job.ends[index]);
  write_digest(hasher, job.digests + index * job.digest_size, job.digest_size);
}

}  // namespace manylane::gpu
