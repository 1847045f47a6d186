// One hash chain in one thread's registers. kernels/chain.hpp describes the members.
#pragma once

#include "kernels/chain.hpp"
#include "kernels/cuda/blocks.hpp"
#include "kernels/cuda/hashers.hpp"

namespace manylane::gpu {

template <class Hasher>
struct ChainHasher {
  using Lanes = typename Hasher::Lanes;
  using Word = typename Lanes::Word;
  using Start = const State*;  // read again for each hash, which spares its registers
  static constexpr int kHalves = sizeof(Word) / 4;

  const Scheme& scheme;
  size_t index;
  Word digest[kDigestWords];

  MANYLANE_INLINE void load(Start& start, const State* states) const { start = states + index; }

  MANYLANE_INLINE void load(Word* words, const uint8_t* digests, size_t size) const {
    uint32_t halves[kDigestWords * kHalves];
    load_bytewise(halves, {}, Cursor({}, {digests + index * size, size}), static_cast<int>(size));
    join_halves(words, halves);
  }

  MANYLANE_INLINE void store(uint8_t* digests, const Word* words, size_t size) const {
    uint32_t halves[kDigestWords * kHalves];
    split_words<kDigestWords>(halves, words);
    store_bytes(digests + index * size, halves, static_cast<int>(size));
  }

  template <int size, int count>
  MANYLANE_INLINE void hash(Start start, const Word (&words)[count]) {
    uint32_t block[Hasher::kBlockSize / 4] = {};
    split_words<count>(block, words);
    unrolled<Hasher::kBlockSize / 8>([&]<int w>() MANYLANE_INLINE_LAMBDA {
      if (w + 1 >= count && 8 * (w + 1) == scheme.block_size) block[2 * w + 1] ^= Hasher::kLastBit;
    });
    Hasher hasher(scheme, *start);
    hasher.absorb(block);
    uint32_t halves[kDigestWords * kHalves];
    hasher.output(halves);
    join_halves(digest, halves);
  }

 private:
  template <int count>
  static MANYLANE_INLINE void split_words(uint32_t* halves, const Word* words) {
    unrolled<count * kHalves>(
        [&]<int w>() MANYLANE_INLINE_LAMBDA { halves[w] = half_of(words[w / kHalves], w); });
  }

  static MANYLANE_INLINE void join_halves(Word* words,
                                          const uint32_t (&halves)[kDigestWords * kHalves]) {
    unrolled<kDigestWords>([&]<int w>()
                               MANYLANE_INLINE_LAMBDA { words[w] = word_at<Word>(halves, w); });
  }
};

template <class Hasher, int size>
MANYLANE_INLINE void run_chain(const Pbkdf2Job& job, size_t index) {
  ChainHasher<Hasher> hasher{job.scheme, index};
  run_pbkdf2<size>(job, hasher);
}

// Calls visit<Hasher, size>() for the job.
template <class Visit>
void with_chain_hasher(const Pbkdf2Job& job, Visit visit) {
  const auto visit_size = [&]<class Hasher>() {
    with_digest_size<typename Hasher::Lanes::Word>(
        job.digest_size, [&]<int size>() { visit.template operator()<Hasher, size>(); });
  };
  // A block of a smaller rate is one of the largest that ends in zeros.
  with_primitive<KeccakHasher<keccak::kMaxRate>>(job.scheme, visit_size);
}

}  // namespace manylane::gpu
