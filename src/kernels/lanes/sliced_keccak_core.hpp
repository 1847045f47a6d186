// Keccak in bit-sliced lanes. A round takes 125 operations for each register of a word, where plain
// lanes without a rotation take 184, and slicing a word takes 11.
#pragma once

#include "kernels/lanes/core.hpp"
#include "kernels/lanes/keccak_core.hpp"
#include "kernels/lanes/sliced_lanes.hpp"

namespace manylane::lanes {

template <class L>
class SlicedKeccakCore : public KeccakCore<SlicedLanes<L>> {
  using Base = KeccakCore<SlicedLanes<L>>;

 public:
  using Base::Base;
  using Base::kWords;
  using typename Base::Lanes;
  using typename Base::Vector;
  using Narrower = KeccakCore<L>;
  static constexpr size_t kBreakEven = 3 * L::kLanes + 1;

  // Starting one lane by itself costs what slicing saves in about this many rounds.
  static constexpr size_t kRoundsToRepayRefill = 72;

  MANYLANE_INLINE void compress(Upcoming upcoming) { permute(upcoming, false); }

  MANYLANE_INLINE void compress_last(Upcoming upcoming, size_t digest_size) {
    permute(upcoming, digest_size <= Base::kRowSize);
  }

  // Rows that lie whole pages apart, as a tree's chunks do, share a set of the cache that has too
  // few ways for them all. Their blocks are copied during the rounds, and sliced from the copies.
  MANYLANE_INLINE void absorb(const uint8_t* const* rows, size_t blocks) {
    const bool collide = page_offset(rows[0]) == page_offset(rows[1]);
    const uint8_t* copies[Lanes::kLanes];
    for (size_t lane = 0; lane < Lanes::kLanes; ++lane) {
      copies[lane] = copies_[lane] + kCopySize - this->rate_;
    }
    bool copied = false;
    for (size_t offset = 0; blocks != 0; --blocks) {
      copied ? put_block(*this, copies, 0) : put_block(*this, rows, offset);
      offset += this->rate_;
      const size_t next_end = offset + this->rate_;
      copied = collide && blocks > 1 && next_end >= kCopySize;
      if (copied) {
        permute(following(rows, next_end), false, next_end);
      } else {
        compress(following(rows, offset));
      }
    }
  }

 private:
  using Part = typename Lanes::Part;
  static constexpr int kParts = Lanes::kParts;
  static constexpr size_t kFetchingRounds = 8;
  // A copy ends where its block does. Its size suits every rate, and so needs no arithmetic.
  static constexpr size_t kCopySize = Base::kLines * kCacheLine;

  struct RoundConstants {
    alignas(Part) uint8_t bytes[keccak::kRounds][kParts][sizeof(Part)];
  };

  static constexpr RoundConstants kRoundConstants = [] {
    RoundConstants sliced{};
    for (int round = 0; round < keccak::kRounds; ++round) {
      for (size_t i = 0; i < sizeof(Vector); ++i) {
        const bool bit = (keccak::kTables.round_constants[round] >> i % 64 & 1) != 0;
        sliced.bytes[round][i % kParts][i / kParts] = bit ? 0xff : 0;
      }
    }
    return sliced;
  }();

  static MANYLANE_INLINE size_t page_offset(const uint8_t* row) {
    return reinterpret_cast<uintptr_t>(row) % 4096;
  }

  MANYLANE_INLINE void copy_share(const uint8_t* const* rows, size_t end, size_t turn) {
    constexpr int kShare = Lanes::kLanes / kFetchingRounds;
    if (turn >= kFetchingRounds) return;
    unrolled<kShare>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      const size_t lane = turn * kShare + i;
      copy_units<Part>(copies_[lane], rows[lane] + end - kCopySize, kCopySize, kCopySize);
    });
  }

  // Unless `copy_end` is 0, it also copies the block that ends there in each of the upcoming rows.
  [[gnu::noinline]] void permute(Upcoming upcoming, bool first_row_only, size_t copy_end = 0) {
    Vector* in = this->state_;
    Vector* out = this->other_;
    Vector* theta = theta_[0];
    Vector* next_theta = theta_[1];
    part_by_part(theta, [&]<int p>(Part(&parity)[5]) MANYLANE_INLINE_LAMBDA {
      unrolled<kWords>([&]<int w>() MANYLANE_INLINE_LAMBDA {
        parity[w % 5] = w < 5 ? in[w].parts[p] : parity[w % 5] ^ in[w].parts[p];
      });
    });
    const size_t first = this->first_round_;
    const size_t end = keccak::kRounds - (first_row_only ? 1 : 0);
#pragma GCC unroll 1
    for (size_t round = first; round < end; ++round) {
      if (copy_end != 0) copy_share(upcoming.rows, copy_end, round - first);
      upcoming.fetch_share<Lanes, Base::kLines, kFetchingRounds>(round - first);
      part_by_part(next_theta, [&]<int p>(Part(&parity)[5]) MANYLANE_INLINE_LAMBDA {
        round_of_part<p, 5>(in, theta, out, parity, round);
      });
      exchange(in, out);
      exchange(theta, next_theta);
    }
    if (!first_row_only) return;
    unrolled<kParts>([&]<int p>() MANYLANE_INLINE_LAMBDA {
      Part parity[5];
      round_of_part<p, 1>(in, theta, out, parity, end);
    });
  }

  template <int p, int rows>
  static MANYLANE_INLINE void round_of_part(const Vector* in, const Vector* theta, Vector* out,
                                            Part (&parity)[5], size_t round) {
    // GCC 12 would spill theta to keep it for the next part, and Zen 3 has no stores to spare.
    forget_contents(theta);
    round_by_rows<L, rows>(
        [&]<int w, int bits>() MANYLANE_INLINE_LAMBDA {
          return Lanes::template rotl<bits, p>([&](int source) MANYLANE_INLINE_LAMBDA {
            return in[w].parts[source] ^ theta[w % 5].parts[source];
          });
        },
        [&](int w, Part word) MANYLANE_INLINE_LAMBDA { out[w].parts[p] = word; }, parity,
        load<Part>(kRoundConstants.bytes[round][p]));
  }

  // Sets what theta adds to each column. fill<p>(parity) gives the columns' parities in one part.
  template <class Fill>
  static MANYLANE_INLINE void part_by_part(Vector* theta, Fill fill) {
    Part parity[kParts][5];
    const auto set_theta = [&]<int p>() MANYLANE_INLINE_LAMBDA {
      unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA {
        const auto right = [&](int source)
                               MANYLANE_INLINE_LAMBDA { return parity[source][(x + 1) % 5]; };
        theta[x].parts[p] = parity[p][(x + 4) % 5] ^ Lanes::template rotl<1, p>(right);
      });
    };
    unrolled<kParts>([&]<int p>() MANYLANE_INLINE_LAMBDA {
      fill.template operator()<p>(parity[p]);
      if constexpr (p != 0) set_theta.template operator()<p>();
    });
    set_theta.template operator()<0>();
  }

  Vector theta_[2][5];
  alignas(kCacheLine) uint8_t copies_[Lanes::kLanes][kCopySize];
};

}  // namespace manylane::lanes
