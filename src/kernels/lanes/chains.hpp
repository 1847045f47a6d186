// One hash chain in each lane. kernels/chain.hpp describes the members.
#pragma once

#include "kernels/chain.hpp"
#include "kernels/lanes/core.hpp"
#include "kernels/message/serial.hpp"

namespace manylane::lanes {

template <class Core>
class ChainHasher {
 public:
  using Lanes = typename Core::Lanes;
  using Vector = typename Lanes::Vector;
  using Start = Vector[Core::kWords];

  Vector digest[kDigestWords];

  // Chains [first, last]. Lanes that are left over repeat the last.
  ChainHasher(const Scheme& scheme, size_t first, size_t last) : core_(scheme) {
    for (size_t lane = 0; lane < Lanes::kLanes; ++lane) {
      indices_[lane] = lesser(first + lane, last);
      rows_[lane] = staged_[lane];
    }
  }
  ChainHasher(const ChainHasher&) = delete;
  ChainHasher& operator=(const ChainHasher&) = delete;
  ~ChainHasher() { wipe(this, sizeof *this); }

  MANYLANE_INLINE void load(Start& start, const State* states) {
    load_states<Core>(start, states, indices_);
  }

  [[gnu::noinline]] void load(Vector* words, const uint8_t* digests, size_t size) {
    for (size_t lane = 0; lane < Lanes::kLanes; ++lane) {
      copy_short(staged_[lane], digests + indices_[lane] * size, size, size);
    }
    read_words<Lanes>(rows_, 0, 0, kDigestWords,
                      [&](size_t i, Vector word) MANYLANE_INLINE_LAMBDA { words[i] = word; });
  }

  [[gnu::noinline]] void store(uint8_t* digests, const Vector* words, size_t size) {
    uint8_t* rows[Lanes::kLanes];
    for (size_t lane = 0; lane < Lanes::kLanes; ++lane) {
      rows[lane] = digests + indices_[lane] * size;
    }
    write_bytes<Lanes>(rows, 0, words, size);
  }

  template <int size, int count>
  MANYLANE_INLINE void hash(const Start& start, const Vector (&words)[count]) {
    unrolled<Core::kWords>([&]<int i>() MANYLANE_INLINE_LAMBDA { core_.state()[i] = start[i]; });
    unrolled<count>([&]<int i>() MANYLANE_INLINE_LAMBDA { core_.put(i, words[i]); });
    core_.put_zeros_from(count);
    core_.put_last_bit();
    core_.compress_last({rows_, 0}, size);
    const Vector* output = core_.output();
    unrolled<kDigestWords>([&]<int i>() MANYLANE_INLINE_LAMBDA { digest[i] = output[i]; });
  }

 private:
  Core core_;
  size_t indices_[Lanes::kLanes];
  uint8_t staged_[Lanes::kLanes][kDigestWords * kWordSizeOf<Core>] = {};
  const uint8_t* rows_[Lanes::kLanes];
};

template <class Core>
[[gnu::noinline]] void pbkdf2(const Pbkdf2Job& job, const MessageKernels& single) {
  size_t first = 0;
  while (job.count - first >= Core::kBreakEven) {
    const size_t end = lesser(first + kLanesOf<Core>, job.count);
    ChainHasher<Core> hasher(job.scheme, first, end - 1);
    with_digest_size<typename Core::Lanes::Word>(
        job.digest_size, [&]<int size>() { run_pbkdf2<size>(job, hasher); });
    first = end;
  }
  if constexpr (HasNarrower<Core>) {
    pbkdf2<typename Core::Narrower>(job.slice(first, job.count), single);
  } else {
    serial::pbkdf2(job.slice(first, job.count), single);
  }
}

}  // namespace manylane::lanes
