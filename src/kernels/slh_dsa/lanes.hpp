// SLH-DSA's calls in the lanes of a CPU. chain.hpp describes the members.
#pragma once

#include "kernels/lanes/core.hpp"
#include "kernels/slh_dsa/chain.hpp"

namespace manylane::slh_dsa {

// One call after another: the portable back end, and what is too little for the lanes.
void run_serially(const Calls& calls, const MessageKernels& single);

template <class Core>
class LaneHasher {
 public:
  using Lanes = typename Core::Lanes;
  using Vector = typename Lanes::Vector;

  LaneHasher() : core_(kShake256) {
    for (size_t lane = 0; lane < kLanes; ++lane) rows_[lane] = staged_[lane];
  }

  // Lanes that are left over repeat the last call.
  MANYLANE_INLINE void take(const Call* calls, size_t count) {
    for (size_t lane = 0; lane < kLanes; ++lane) calls_[lane] = calls + lesser(lane, count - 1);
  }

  template <class Bits>
  MANYLANE_INLINE uint32_t any(Bits bits) const {
    uint32_t all = 0;
    for (const Call* call : calls_) all |= bits(*call);
    return all;
  }

  template <int count, class From>
  MANYLANE_INLINE void load(Vector* words, From from) {
    MANYLANE_KEEP_ROLLED
    for (size_t lane = 0; lane < kLanes; ++lane) {
      __builtin_memcpy(staged_[lane], from(*calls_[lane]), 8 * count);
    }
    read_staged<count>(words);
  }

  MANYLANE_INLINE void load_address(Vector* words) {
    load<Address::kWords>(words, [](const Call& call) { return call.address.words; });
  }

  template <int count, class To>
  MANYLANE_INLINE void store(To to, const Vector* words) {
    write_staged<count>(words);
    MANYLANE_KEEP_ROLLED
    for (size_t lane = 0; lane < kLanes; ++lane) {
      if (uint8_t* const row = to(*calls_[lane])) __builtin_memcpy(row, staged_[lane], 8 * count);
    }
  }

  template <int digest_words, int count>
  MANYLANE_INLINE void hash(const Vector (&block)[count], Vector* digest) {
    Vector* const state = core_.state();
    unrolled<Core::kWords>([&]<int w>() MANYLANE_INLINE_LAMBDA {
      if constexpr (w < count) state[w] = block[w];
      if constexpr (w >= count) state[w] = Vector{};
    });
    core_.put_last_bit();
    core_.compress_last({rows_, 0}, 8 * digest_words);
    const Vector* const output = core_.output();
    unrolled<digest_words>([&]<int w>() MANYLANE_INLINE_LAMBDA { digest[w] = output[w]; });
  }

 private:
  static constexpr size_t kLanes = Lanes::kLanes;
  static constexpr int kTile = lanes::kTileWords<Lanes>;

  template <int count>
  [[gnu::noinline]] void read_staged(Vector* words) const {
    lanes::read_words<Lanes>(rows_, 0, 0, divide_up(count, kTile) * kTile,
                             [&](size_t w, Vector word) MANYLANE_INLINE_LAMBDA {
                               if (w < count) words[w] = word;
                             });
  }

  template <int count>
  [[gnu::noinline]] void write_staged(const Vector* words) {
    unrolled<divide_up(count, kTile)>([&]<int t>() MANYLANE_INLINE_LAMBDA {
      Vector tile[kTile];
      unrolled<kTile>([&]<int w>() MANYLANE_INLINE_LAMBDA {
        tile[w] = words[lesser(t * kTile + w, count - 1)];
      });
      lanes::store_tile<Lanes>(rows_, 8 * t * kTile, tile);
    });
  }

  Core core_;
  const Call* calls_[kLanes];
  alignas(kMostValueSize) uint8_t staged_[kLanes][kMostValueSize] = {};
  uint8_t* rows_[kLanes];
};

// Returns how many calls it has made: all but the last, where those are too few for the lanes.
template <class Core, int n, bool are_nodes>
[[gnu::noinline]] size_t run_groups(const Calls& calls) {
  LaneHasher<Core> hasher;
  size_t done = 0;
  while (calls.count - done >= Core::kBreakEven) {
    const size_t count = lesser(calls.count - done, lanes::kLanesOf<Core>);
    hasher.take(calls.calls + done, count);
    run_calls<n, are_nodes>(calls.form, hasher);
    done += count;
  }
  return done;
}

template <class Core>
void run_in_lanes(const Calls& calls, const MessageKernels& single) {
  size_t done = 0;
  with_call_shape(calls.n, calls.form,
                  [&]<int n, bool are_nodes>() { done = run_groups<Core, n, are_nodes>(calls); });
  if (done == calls.count) return;
  const Calls rest{calls.n, calls.form, calls.calls + done, calls.count - done};
  if constexpr (lanes::HasNarrower<Core>) {
    run_in_lanes<typename Core::Narrower>(rest, single);
  } else {
    run_serially(rest, single);
  }
}

}  // namespace manylane::slh_dsa
