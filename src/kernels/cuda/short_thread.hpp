// What one thread does for a message of a batch that has one short length, such as keys or digests.
// Most of the block is then known beforehand.
#pragma once

#include "kernels/cuda/blocks.hpp"
#include "kernels/cuda/hashers.hpp"

namespace manylane::gpu {

struct ShortLaunch {
  static constexpr int kMostSize = 64;  // of a message with its suffix, and of a digest
  static constexpr int kWords = kMostSize / 4;

  HashJob job;
  uint32_t keep[kWords];
  uint32_t padding[kWords + 2] = {};

  static bool suits(const HashJob& job) {
    const Messages& messages = job.messages;
    return messages.layout == Layout::strided && messages.length + job.suffix.size <= kMostSize &&
           messages[messages.count - 1].size == messages.length && job.starts == nullptr &&
           job.ends == nullptr && job.digest_size <= kMostSize && !job.has_prefixes();
  }

  explicit ShortLaunch(const HashJob& short_job) : job(short_job) {
    const int length = static_cast<int>(job.messages.length);
    for (int w = 0; w < kWords; ++w) keep[w] = first_bytes(length - 4 * w);
    end_message(padding, Trailer(job.suffix, job.scheme.pad_byte), length);
    if (job.scheme.primitive != Primitive::keccak) return;
    // Keccak XORs its block in, so the start state can take the rest, whatever the rate.
    job.start.words[kWords / 2] ^= padding[kWords];
    job.start.words[job.scheme.block_size / 8 - 1] ^= uint64_t{1} << 63;
  }
};

// `next_word` follows the first 64 bytes: 0, or LSH's pad byte.
template <class Hasher, uint32_t next_word, int most_digest_size>
MANYLANE_INLINE void hash_short_message(const ShortLaunch& launch, size_t index) {
  const HashJob& job = launch.job;
  const Messages& given = job.messages;
  const Messages messages{Layout::strided, given.count, given.data, given.size};
  const Bytes message{given.data + index * given.stride, given.length};
  uint32_t words[ShortLaunch::kWords];
  load_block<16>(words, messages, Readable(messages, message), Cursor(messages, message),
                 static_cast<int>(message.size));
  uint32_t block[Hasher::kBlockSize / 4] = {};
  unrolled<ShortLaunch::kWords>([&]<int w>() MANYLANE_INLINE_LAMBDA {
    block[w] = (words[w] & launch.keep[w]) | launch.padding[w];
  });
  block[ShortLaunch::kWords] = next_word;
  Hasher hasher(job.scheme, job.start);
  hasher.absorb_last(block);
  uint32_t digest[most_digest_size / 4];
  hasher.output(digest);
  store_bytes(job.digests + index * job.digest_size, digest, static_cast<int>(job.digest_size));
}

// Calls visit<Hasher, next_word, most_digest_size>() for the launch.
template <class Visit>
void with_short_hasher(const ShortLaunch& launch, Visit visit) {
  const auto visit_lsh = [&]<class Hasher>() {
    if (launch.padding[ShortLaunch::kWords] == 0) {
      return visit.template operator()<Hasher, 0, Hasher::kOutputSize>();
    }
    visit.template operator()<Hasher, 0x80, Hasher::kOutputSize>();
  };
  switch (launch.job.scheme.primitive) {
    case Primitive::lsh256: return visit_lsh.template operator()<LshHasher<uint32_t>>();
    case Primitive::lsh512: return visit_lsh.template operator()<LshHasher<uint64_t>>();
    case Primitive::keccak:
      if (launch.job.digest_size <= 32) return visit.template operator()<KeccakHasher<72>, 0, 32>();
      return visit.template operator()<KeccakHasher<72>, 0, 64>();
  }
}

}  // namespace manylane::gpu
