// 32 of SLH-DSA's calls in one warp, which stay sliced from the first hash to the last.
// kernels/slh_dsa/chain.hpp describes the members.
#pragma once

#include "kernels/cuda/slh_dsa.hpp"
#include "kernels/cuda/sliced/permutation.hpp"
#include "kernels/cuda/sliced/transpose.hpp"

namespace manylane::gpu {

MANYLANE_OUT_OF_LINE Slices slice_words(PerThread<uint64_t> words) {
  return slice([&](unsigned t) { return words[t]; });
}

MANYLANE_OUT_OF_LINE Slices load_sliced(PerThread<const uint8_t*> from, int offset) {
  return slice([&](unsigned t) { return slh_dsa::load_word(from[t] + offset); });
}

MANYLANE_OUT_OF_LINE void store_sliced(PerThread<uint8_t*> to, int offset, Slices word) {
  const auto own = unslice<1>(&word);
  each_thread([&](unsigned t) {
    if (to[t] != nullptr) slh_dsa::store_word(to[t] + offset, word_at<uint64_t>(own[t].halves, 0));
  });
}

struct SlicedCallHasher {
  using Lanes = Sliced;

  PerThread<slh_dsa::Call> calls;

  template <class Bits>
  [[nodiscard]] MANYLANE_WARP uint32_t any(Bits bits) const {
    PerThread<uint32_t> all = per_thread<uint32_t>([&](unsigned t) { return bits(calls[t]); });
    unrolled<5>([&]<int stage>() {
      const PerThread<uint32_t> other = butterfly(all, 1 << stage);
      each_thread([&](unsigned t) { all[t] |= other[t]; });
    });
    return all[0];
  }

  template <int count, class From>
  MANYLANE_WARP void load(Slices* words, From from) const {
    const auto bytes = per_thread<const uint8_t*>([&](unsigned t) { return from(calls[t]); });
    unrolled<count>([&]<int w>() { words[w] = load_sliced(bytes, 8 * w); });
  }

  MANYLANE_WARP void load_address(Slices* words) const {
    unrolled<slh_dsa::Address::kWords>([&]<int w>() {
      words[w] =
          slice_words(per_thread<uint64_t>([&](unsigned t) { return calls[t].address.words[w]; }));
    });
  }

  template <int count, class To>
  MANYLANE_WARP void store(To to, const Slices* words) const {
    const auto bytes = per_thread<uint8_t*>([&](unsigned t) { return to(calls[t]); });
    unrolled<count>([&]<int w>() { store_sliced(bytes, 8 * w, words[w]); });
  }

  template <int digest_words, int count>
  MANYLANE_WARP void hash(const Slices (&block)[count], Slices* digest) const {
    constexpr int kLastWord = slh_dsa::kShake256.block_size / 8 - 1;
    SlicedState state{};
    unrolled<count>([&]<int w>() { state[w] = copy_of<w>(block[w]); });
    state[kLastWord] ^= Sliced::broadcast(uint64_t{1} << 63);
    SlicedPermutation(keccak::kRounds).for_digest(state);
    unrolled<digest_words>([&]<int w>() { digest[w] = state[w]; });
  }
};

// Threads beyond the last item repeat it.
template <int n, bool are_nodes>
MANYLANE_WARP void run_sliced_calls(const slh_dsa::HashStep& step, const uint32_t* order,
                                    size_t first) {
  SlicedCallHasher hasher{per_thread<slh_dsa::Call>(
      [&](unsigned t) { return call_at(step, order, lesser(first + t, step.count - 1)); })};
  slh_dsa::run_calls<n, are_nodes>(step.form(), hasher);
}

}  // namespace manylane::gpu
