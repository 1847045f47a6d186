// What the drivers do with a core, whichever primitive it holds.
//
// A core (KeccakCore, LshCore) is the states of Lanes::kLanes messages. It has:
//   state()            kWords vectors
//   put(i, vector)     word i of the next block; put_zeros_from(i) for the words left over, and
//                      put_last_bit() on the last block, whose last byte gets kLastBit
//   compress(upcoming) absorbs that block, and prefetches the next; compress_last may leave out
//                      whatever a digest of that size does not need
//   absorb(rows, n)    optional: a faster way to put and compress n whole blocks
//   output()           output_size() bytes of digest, once for each compress; output_word(i, lane)
//                      reads one lane and disturbs none
//   Narrower           optional: a core of fewer lanes, for the work that would not fill this one
//   kBreakEven         the fewest busy lanes that beat that, or else one message after another
#pragma once

#include "kernels/contract.hpp"
#include "kernels/lanes/prefetch.hpp"
#include "kernels/lanes/transpose.hpp"

namespace manylane::lanes {

template <class Core>
concept HasNarrower = requires {
  typename Core::Narrower;
};

template <class Core>
inline constexpr size_t kLanesOf = Core::Lanes::kLanes;

template <class Core>
inline constexpr size_t kWordSizeOf = sizeof(typename Core::Lanes::Word);

// Words [first, last) of the block at `offset` in each row. See read_words.
template <class Core>
[[gnu::noinline]] void put_words(Core& core, const uint8_t* const* rows, size_t offset,
                                 size_t first, size_t last) {
  read_words<typename Core::Lanes>(rows, offset, first, last,
                                   [&](size_t i, typename Core::Vector word)
                                       MANYLANE_INLINE_LAMBDA { core.put(i, word); });
}

template <class Core>
MANYLANE_INLINE void put_block(Core& core, const uint8_t* const* rows, size_t offset) {
  put_words(core, rows, offset, 0, core.block_size() / kWordSizeOf<Core>);
}

template <class Core>
MANYLANE_INLINE void absorb_blocks(Core& core, const uint8_t* const* rows, size_t blocks) {
  if constexpr (requires { core.absorb(rows, blocks); }) {
    core.absorb(rows, blocks);
  } else {
    for (size_t offset = 0; blocks != 0; --blocks) {
      put_block(core, rows, offset);
      offset += core.block_size();
      core.compress(following(rows, offset));
    }
  }
}

template <class Core>
MANYLANE_INLINE void broadcast_state(Core& core, const State& state) {
  using L = typename Core::Lanes;
  const auto* bytes = reinterpret_cast<const uint8_t*>(&state);
  unrolled<Core::kWords>([&]<int i>() MANYLANE_INLINE_LAMBDA {
    core.state()[i] = L::broadcast(load<typename L::Word>(bytes + i * kWordSizeOf<Core>));
  });
}

// Lane n gets states[indices[n]].
template <class Core>
[[gnu::noinline]] void load_states(typename Core::Vector* words, const State* states,
                                   const size_t* indices) {
  const uint8_t* rows[kLanesOf<Core>];
  for (size_t lane = 0; lane < kLanesOf<Core>; ++lane) {
    rows[lane] = reinterpret_cast<const uint8_t*>(states + indices[lane]);
  }
  read_words<typename Core::Lanes>(rows, 0, 0, Core::kWords,
                                   [&](size_t i, typename Core::Vector word)
                                       MANYLANE_INLINE_LAMBDA { words[i] = word; });
}

template <class Core>
MANYLANE_INLINE void set_lane(Core& core, size_t lane, const State& state) {
  using L = typename Core::Lanes;
  const auto* bytes = reinterpret_cast<const uint8_t*>(&state);
  unrolled<Core::kWords>([&]<int i>() MANYLANE_INLINE_LAMBDA {
    L::set_word(core.state()[i], lane, load<typename L::Word>(bytes + i * kWordSizeOf<Core>));
  });
}

// Zeros the words of a State that LSH does not use, so that they are the same on every path.
template <class Core>
MANYLANE_INLINE void clear_unused(State& state) {
  constexpr size_t kUsed = Core::kWords * kWordSizeOf<Core>;
  __builtin_memset(reinterpret_cast<uint8_t*>(&state) + kUsed, 0, sizeof(State) - kUsed);
}

template <class Core>
[[gnu::noinline]] void get_lane(Core& core, size_t lane, State& state) {
  using L = typename Core::Lanes;
  auto* bytes = reinterpret_cast<uint8_t*>(&state);
#pragma GCC unroll 1
  for (int i = 0; i < Core::kWords; ++i) {
    store(bytes + i * kWordSizeOf<Core>, L::word(core.state()[i], lane));
  }
  clear_unused<Core>(state);
}

}  // namespace manylane::lanes
