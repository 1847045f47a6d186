// One of SLH-DSA's calls in one thread's registers. kernels/slh_dsa/chain.hpp describes the
// members.
#pragma once

#include "kernels/cuda/hashers.hpp"
#include "kernels/slh_dsa/steps.hpp"

// For what runs once in a chain. A copy in every kernel would treble the time to compile them.
#ifdef __CUDACC__
#define MANYLANE_OUT_OF_LINE inline __device__ __noinline__
#else
#define MANYLANE_OUT_OF_LINE inline
#endif

namespace manylane::gpu {

// `order` is null unless the step is ragged.
MANYLANE_OUT_OF_LINE slh_dsa::Call call_at(const slh_dsa::HashStep& step, const uint32_t* order,
                                           size_t place) {
  const auto item = order != nullptr ? order[place] : static_cast<uint32_t>(place);
  slh_dsa::Call call{};
  step.with_calls([&](auto call_of) { call = call_of(item); });
  return call;
}

struct CallHasher {
  using Lanes = Thread<uint64_t>;

  slh_dsa::Call call;

  template <class Bits>
  [[nodiscard]] MANYLANE_INLINE uint32_t any(Bits bits) const {
    return bits(call);
  }

  template <int count, class From>
  MANYLANE_INLINE void load(uint64_t* words, From from) const {
    unrolled<count>([&]<int w>() { words[w] = slh_dsa::load_word(from(call) + 8 * w); });
  }

  MANYLANE_INLINE void load_address(uint64_t* words) const {
    unrolled<slh_dsa::Address::kWords>([&]<int w>() { words[w] = call.address.words[w]; });
  }

  template <int count, class To>
  MANYLANE_INLINE void store(To to, const uint64_t* words) const {
    uint8_t* const bytes = to(call);
    if (bytes != nullptr)
      unrolled<count>([&]<int w>() { slh_dsa::store_word(bytes + 8 * w, words[w]); });
  }

  template <int digest_words, int count>
  MANYLANE_INLINE void hash(const uint64_t (&block)[count], uint64_t* digest) const {
    constexpr Scheme kScheme = slh_dsa::kShake256;
    State state{};
    unrolled<count>([&]<int w>() { state.words[w] = block[w]; });
    state.words[kScheme.block_size / 8 - 1] ^= uint64_t{1} << 63;
    KeccakHasher<kScheme.block_size> hasher(kScheme, state);
    hasher.absorb_last({});
    hasher.save(state);
    unrolled<digest_words>([&]<int w>() { digest[w] = state.words[w]; });
  }
};

template <int n, bool are_nodes>
MANYLANE_INLINE void run_call(const slh_dsa::HashStep& step, const slh_dsa::Call& call) {
  CallHasher hasher{call};
  slh_dsa::run_calls<n, are_nodes>(step.form(), hasher);
}

}  // namespace manylane::gpu
