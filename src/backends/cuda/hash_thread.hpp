// What one thread does for one message of a hash job.
#pragma once

#include "backends/cuda/blocks.hpp"
#include "backends/cuda/hashers.hpp"

namespace manylane::gpu {

struct HashLaunch {
  HashJob job;
  Trailer trailer;
  size_t skip_size;

  // A block is absorbed for as long as the message has at least this many bytes left. The count
  // goes below zero while the trailer is being absorbed.
  int64_t least_left;

  HashLaunch(const HashJob& job, size_t skip_size)
      : job(job),
        trailer(job.suffix, job.scheme.pad_byte),
        skip_size(skip_size),
        least_left(job.ends != nullptr ? 1 : -int64_t{job.suffix.size}) {}
};

// The padded blocks of one message, in the form that `Hasher` takes.
template <class Hasher>
class BlockReader {
 public:
  static constexpr int kBlockSize = Hasher::kBlockSize;
  static constexpr int kUnit = Hasher::kLoadUnit;

  MANYLANE_INLINE BlockReader(const HashLaunch& launch, size_t index)
      : launch_(launch),
        readable_(launch.job.messages, launch.job.messages[index]),
        cursor_(launch.job.messages, launch.job.messages[index]),
        left_(static_cast<int64_t>(launch.job.messages.size_of(index))),
        starts_clear_(readable_.holds_units_of<kUnit>(cursor_.address(), 0)) {}

  [[nodiscard]] MANYLANE_INLINE bool is_skipped() const {
    return static_cast<size_t>(left_) >= launch_.skip_size;
  }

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

  // For when too few warps run to hide each other's wait for memory, as in a launch's last wave.
  MANYLANE_INLINE void prefetch() const {
#ifdef __CUDA_ARCH__
    if (left_ < kBlockSize || !cursor_.piece_holds(kBlockSize)) return;
    asm volatile("prefetch.global.L2 [%0];" : : "l"(cursor_.address()));
    asm volatile("prefetch.global.L2 [%0];" : : "l"(cursor_.address() + kBlockSize - 1));
#endif
  }

 private:
  MANYLANE_INLINE void read_with_care(uint32_t (&block)[kBlockSize / 4]) {
    const int end = static_cast<int>(lesser<int64_t>(left_, kBlockSize));
    load_block<kUnit>(block, launch_.job.messages, readable_, cursor_, greater(end, 0));
    starts_clear_ = true;
    if (end == kBlockSize) return;
    end_message(block, launch_.trailer, end);
    if (end + launch_.job.suffix.size < kBlockSize) block[kBlockSize / 4 - 1] ^= Hasher::kLastBit;
  }

  const HashLaunch& launch_;
  Readable readable_;
  Cursor cursor_;
  int64_t left_;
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

template <class Hasher>
MANYLANE_INLINE void hash_message(const HashLaunch& launch, size_t index) {
  const HashJob& job = launch.job;
  BlockReader<Hasher> reader(launch, index);
  if (reader.is_skipped()) return;
  Hasher hasher(job.scheme, job.start);
  if (job.starts != nullptr) hasher = Hasher(job.scheme, job.starts[index]);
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
