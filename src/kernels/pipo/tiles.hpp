// A PipoJob on a CPU, bit-sliced. The state is too large for registers, so it goes back and forth
// between two tiles in the first-level cache.
#pragma once

#include "kernels/pipo/groups.hpp"
#include "primitives/pipo_bit_sliced.hpp"

// Windows' own convention would have each round save and restore ten vector registers.
#ifdef __x86_64__
#define MANYLANE_CLOBBERS_VECTORS __attribute__((sysv_abi))
#else
#define MANYLANE_CLOBBERS_VECTORS
#endif

namespace manylane::pipo {

// It is left holding the key, which its owner wipes.
template <class L>
class Tiles {
  using V = typename L::Vector;
  using Operation = PipoJob::Operation;
  static constexpr bool kIsAvx512 = sizeof(V) == 64;

  // Each S-box of a round waits for the whole of the round before, so two tiles take turns. On
  // AVX-512 one is enough, since part of it stays in registers.
  static constexpr size_t kTiles = kIsAvx512 ? 1 : 2;
  static constexpr size_t kGroups = 8 * kTiles;

  // Only AVX-512 can broadcast an operand in memory. Doing that apart costs AVX2 6%.
  using Mask = std::conditional_t<kIsAvx512, uint64_t, V>;

 public:
  static constexpr size_t kStepSize = kGroups * Group<L>::kSize;

  Tiles(const uint8_t* key, size_t key_size)
      : rounds_(round_count(key_size)), last_word_(static_cast<int>(key_size / kBlockSize) - 1) {
    for (int round = 0; round <= rounds_; ++round) {
      const uint8_t* word = key_word(key, key_size, round);
      if (round == 0) {
        spread(whitening_, word, round);
      } else if (round <= last_word_ + 1) {
        spread(words_[round & last_word_], word, round);
      }
      unrolled<8>([&]<int bit>() MANYLANE_INLINE_LAMBDA {
        first_rows_[round][bit] = key_mask<uint64_t>(word[0], round, bit, 0);
      });
    }
  }

  // Takes the whole steps, at least one, off the front of the job.
  void run(PipoJob& job) {
    if (job.operation == Operation::ctr) return run_steps<false, true>(job);
    return job.decrypts() ? run_steps<true, false>(job) : run_steps<false, false>(job);
  }

 private:
  template <class T>
  static void spread(KeyMasks<T>& masks, const uint8_t* word, int round) {
    MANYLANE_KEEP_ROLLED
    for (int row = 0; row < 8; ++row) {
      for (int bit = 0; bit < 8; ++bit) {
        masks.at[bit][row] = T{} + key_mask<uint64_t>(word[row], round, bit, row);
      }
    }
  }

  template <class Body>
  static MANYLANE_INLINE void each_group(Body body) {
    MANYLANE_KEEP_ROLLED
    for (size_t i = 0; i < kGroups; ++i) body(i / 8, static_cast<int>(i % 8));
  }

  // One step's blocks go out while the next one's come in. That pairs the byte shuffles of each
  // with the bit shifts of the other, which use different execution units.
  template <bool inverse, bool counts>
  __attribute__((noinline)) void run_steps(PipoJob& rest) {
    PipoJob job = rest;
    // Said again, so that the compiler leaves the other modes out of the loops.
    if constexpr (!inverse) job.operation = counts ? Operation::ctr : Operation::encrypt;
    const auto read = [&](size_t offset, size_t tile, int i) MANYLANE_INLINE_LAMBDA {
      Group<L>::read(job, offset + (8 * tile + i) * Group<L>::kSize, source_[tile].at[i]);
    };
    const auto slice = [&](size_t tile, int row) MANYLANE_INLINE_LAMBDA {
      reslice_row<inverse ? Whiten::never : Whiten::after>(source_[tile], row, whitening_);
    };
    each_group([&](size_t tile, int i) MANYLANE_INLINE_LAMBDA { read(0, tile, i); });
    each_group(slice);

    while (job.size >= kStepSize) {
      // The last step reads its own input again, to no effect.
      const size_t ahead = !counts && job.size >= 2 * kStepSize ? kStepSize : 0;
      run_rounds<inverse>(job.input + ahead, job.output);
      each_group([&](size_t tile, int i) MANYLANE_INLINE_LAMBDA {
        if constexpr (!counts) read(ahead, tile, i);
        reslice_row<inverse ? Whiten::before : Whiten::never>(result_[tile], i, whitening_);
      });
      each_group([&](size_t tile, int i) MANYLANE_INLINE_LAMBDA {
        Group<L>::write(job, result_[tile].at[i]);
        if constexpr (!counts) slice(tile, i);
      });
      if constexpr (counts) {
        for (Tile<L>& tile : source_) advance_counters(tile);
      }
    }
    rest = job;
  }

  // From source_, which is left as it was, to result_: the count of rounds is odd. GCC 12 must not
  // see from one round into the next, or it carries the whole tile between them on the stack.
  template <bool inverse>
  __attribute__((noinline)) void run_rounds([[maybe_unused]] const uint8_t* input,
                                            [[maybe_unused]] uint8_t* output) {
    Tile<L> kept;
    copy_kept_rows<inverse>(kept, source_[0]);
    const Tile<L>* from = source_;
    for (int round = 1, rounds = rounds_; round <= rounds; ++round) {
      Tile<L>* to = round % 2 == 1 ? result_ : spare_;
      const int number = inverse ? rounds + 1 - round : round;
      if constexpr (kIsAvx512) {
        if (round <= 8) prefetch_group(input, output, round - 1);
        asm volatile("" : "+r"(from), "+r"(to) : : "memory");
        run_round<inverse>(*from, *to, kept, number);
      } else {
        for (size_t i = 0; i < kTiles; ++i) call_round<inverse>(from[i], to[i], number);
      }
      from = to;
    }
    copy_kept_rows<inverse>(result_[0], kept);
  }

  // Memory would be idle during the rounds. This gains a Xeon 5%, but costs Zen 3 twice that.
  static MANYLANE_INLINE void prefetch_group(const uint8_t* input, uint8_t* output, int group) {
    for (size_t line = 0; line < Group<L>::kSize; line += 64) {
      __builtin_prefetch(input + group * Group<L>::kSize + line);
      __builtin_prefetch(output + group * Group<L>::kSize + line, 1);
    }
  }

  // AVX-512's tiles lie 4 KiB apart, where a load can be taken for one that must wait for a store.
  // So the rows in its registers are those that one S-box stores where the next few load.
  template <bool inverse>
  static MANYLANE_INLINE constexpr bool is_kept(int row) {
    const int distance = inverse ? 8 - rotation(row) : rotation(row);
    return kIsAvx512 && row != 0 && distance <= 3;
  }

  template <bool inverse>
  static MANYLANE_INLINE void copy_kept_rows(Tile<L>& to, const Tile<L>& from) {
    unrolled<64>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      if constexpr (is_kept<inverse>(i / 8)) to.at[i % 8][i / 8] = from.at[i % 8][i / 8];
    });
  }

  template <bool inverse>
  __attribute__((noinline)) MANYLANE_CLOBBERS_VECTORS void call_round(const Tile<L>& from,
                                                                      Tile<L>& __restrict to,
                                                                      int number) const {
    Tile<L> none_kept;
    run_round<inverse>(from, to, none_kept, number);
  }

  template <bool inverse>
  MANYLANE_INLINE void run_round(const Tile<L>& from, Tile<L>& to, Tile<L>& kept,
                                 int number) const {
    const KeyMasks<Mask>& word = words_[number & last_word_];
    const uint64_t(&first_row)[8] = first_rows_[number];
    Tile<L> next;
    bit_sliced_round<inverse, L>(
        [&](int bit, int row)
            MANYLANE_INLINE_LAMBDA { return (is_kept<inverse>(row) ? kept : from).at[bit][row]; },
        [&](int bit, int row) MANYLANE_INLINE_LAMBDA -> V& {
          return (is_kept<inverse>(row) ? next : to).at[bit][row];
        },
        [&](int bit, int row) MANYLANE_INLINE_LAMBDA {
          return row == 0 ? L::broadcast(first_row[bit]) : V{} + word.at[bit][row];
        });
    copy_kept_rows<inverse>(kept, next);
  }

  // Adds a step's length to the whitened, bit-sliced counters, which spares transposing new ones.
  __attribute__((noinline)) void advance_counters(Tile<L>& tile) const {
    constexpr int kLowest = __builtin_ctzll(kStepSize / kBlockSize);
    V carry = ~V{};
    unrolled<64 - kLowest>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      constexpr int bit = (kLowest + i) % 8;
      constexpr int row = 7 - (kLowest + i) / 8;
      const V whitened = tile.at[bit][row];
      tile.at[bit][row] = whitened ^ carry;
      carry &= whitened ^ L::broadcast(whitening_.at[bit][row]);
    });
  }

  Tile<L> source_[kTiles];
  Tile<L> result_[kTiles];
  Tile<L> spare_[kTiles];
  KeyMasks<Mask> words_[kMaxKeyWords];
  KeyMasks<uint64_t> whitening_;
  uint64_t first_rows_[kMaxRounds + 1][8];  // row 0 has the round's number, so it never repeats
  int rounds_;
  int last_word_;
};

template <class L>
__attribute__((noinline)) void run_bit_sliced(const PipoJob& job) {
  PipoJob rest = job;
  if (job.size >= Tiles<L>::kStepSize) {
    Tiles<L> tiles(job.key, job.key_size);
    tiles.run(rest);
    wipe(&tiles, sizeof tiles);
  }
  run_byte_sliced<L>(rest);
}

}  // namespace manylane::pipo
