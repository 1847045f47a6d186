// Hash chains, in which each digest is the next message. The digests stay in the lanes' own form
// from the first hash to the last, so nothing is transposed in between.
//
// The loop is written once for a core, a SIMD vector and a GPU thread. Each supplies a Hasher,
// which knows the chains that it holds:
//   Lanes                        a lane type, whose Vector has the operators & and ^
//   Start                        a start state for each chain, or where to find one
//   digest                       kDigestWords vectors, the chains' current values
//   load(start, states)          takes its own chains' entries from a job's array
//   load(words, digests, size)   the same; the bytes after `size` have no meaning
//   store(digests, words, size)
//   hash<size>(start, words)     absorbs a last block, and leaves `size` bytes in `digest`. The
//                                block is a fixed number of words, which hold the pad byte, then
//                                zeros and Keccak's last bit
#pragma once

#include "kernels/contract.hpp"
#include "support/secret.hpp"

namespace manylane {

// 64 bytes, or all that LSH-256 gives.
inline constexpr int kDigestWords = 8;

// Replaces the digest, of `size` bytes, with its own hash.
template <int size, class Hasher>
MANYLANE_INLINE void rehash(Hasher& hasher, const typename Hasher::Start& start, uint8_t pad_byte) {
  using L = typename Hasher::Lanes;
  using Word = typename L::Word;
  constexpr int kWhole = size / sizeof(Word);
  constexpr Word kNextBit = Word{1} << size % sizeof(Word) * 8;
  typename L::Vector words[kWhole + 1];
  unrolled<kWhole>([&]<int i>() MANYLANE_INLINE_LAMBDA { words[i] = hasher.digest[i]; });
  words[kWhole] = L::broadcast(kNextBit * pad_byte);
  // 28 bytes end in the middle of a 64-bit word.
  if constexpr (kNextBit != 1) words[kWhole] ^= hasher.digest[kWhole] & L::broadcast(kNextBit - 1);
  hasher.template hash<size>(start, words);
}

// Calls visit<size>(), for the sizes that a Pbkdf2Job may have. It is host code, also under CUDA.
template <class Word, class Visit>
void with_digest_size(size_t size, Visit visit) {
  if constexpr (sizeof(Word) == 8) {
    if (size == 64) return visit.template operator()<64>();
    if (size == 48) return visit.template operator()<48>();
  }
  size == 32 ? visit.template operator()<32>() : visit.template operator()<28>();
}

template <int size, class Hasher>
MANYLANE_INLINE void run_pbkdf2(const Pbkdf2Job& job, Hasher& hasher) {
  using L = typename Hasher::Lanes;
  struct {
    typename Hasher::Start inner, outer;
    typename L::Vector sum[kDigestWords];
  } secrets;
  hasher.load(secrets.inner, job.inner);
  hasher.load(secrets.outer, job.outer);
  hasher.load(hasher.digest, job.links != nullptr ? job.links : job.values, size);
  hasher.load(secrets.sum, job.values, size);
  MANYLANE_KEEP_ROLLED
  for (uint64_t iteration = 1; iteration < job.iterations; ++iteration) {
    MANYLANE_KEEP_ROLLED
    for (int pass = 0; pass < 2; ++pass) {
      rehash<size>(hasher, pass == 0 ? secrets.inner : secrets.outer, job.scheme.pad_byte);
    }
    unrolled<divide_up(size, sizeof(typename L::Word))>(
        [&]<int i>() MANYLANE_INLINE_LAMBDA { secrets.sum[i] ^= hasher.digest[i]; });
  }
  hasher.store(job.values, secrets.sum, size);
  if (job.links != nullptr) hasher.store(job.links, hasher.digest, size);
  wipe(&secrets, sizeof secrets);
}

}  // namespace manylane
