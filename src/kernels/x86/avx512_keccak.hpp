// Keccak-p[1600] for one message in five 512-bit registers, of five words each.
//
// Take the state as the plane of points (x, y) modulo 5. Each register holds one of five parallel
// lines. Pi is linear, so it maps lines to lines: if their direction is left to turn with it, no
// word ever changes register and nothing is transposed. The direction is horizontal again after
// six rounds. Theta wants the same x at the same position of every register and chi the same y,
// so a round shuffles within registers twice. Theta on vertical lines, and chi on horizontal ones,
// work along the registers instead of across them.
#pragma once

#include "kernels/contract.hpp"
#include "kernels/x86/avx512_registers.hpp"
#include "primitives/keccak.hpp"

namespace manylane::avx512 {

class KeccakLines {
  using Vector = Zmm::Vector;
  using Lines = Vector[5];

 public:
  static MANYLANE_INLINE void absorb(State& state, const uint8_t* data, size_t blocks, size_t rate,
                                     int rounds) {
    Lines lines;
    unrolled<5>([&]<int y>()
                    MANYLANE_INLINE_LAMBDA { lines[y] = load_row(state.words, sizeof state, y); });
    for (; blocks != 0; --blocks, data += rate) {
      unrolled<5>([&]<int y>() MANYLANE_INLINE_LAMBDA { lines[y] ^= load_row(data, rate, y); });
      for (int i = keccak::kRounds - rounds; i < keccak::kRounds; i += kPeriod) {
        unrolled<kPeriod>([&]<int k>() MANYLANE_INLINE_LAMBDA {
          round<k>(lines, keccak::kTables.round_constants[i + k]);
        });
      }
    }
    // Each store covers the spare words of the one before, and the last ends with the state.
    unrolled<4>([&]<int y>() MANYLANE_INLINE_LAMBDA { store(state.words + 5 * y, lines[y]); });
    store(state.words + 17, Zmm::shuffle<PerWord{{2, 3, 4, 8, 9, 10, 11, 12}}>(lines[3], lines[4]));
  }

 private:
  static constexpr int kPeriod = 6;

  // A point is its word's index, x + 5y. Position i of register r holds i * along + r * across.
  struct Placement {
    int along;
    int across;

    [[nodiscard]] constexpr int word(int r, int i) const {
      return (i * (along % 5) + r * (across % 5)) % 5 +
             (i * (along / 5) + r * (across / 5)) % 5 * 5;
    }
  };

  static constexpr int kRight = 1;
  static constexpr int kUp = 5;
  static constexpr int pi(int word) { return word / 5 + (2 * (word % 5) + 3 * (word / 5)) % 5 * 5; }
  static constexpr int direction(int k) { return k % kPeriod == 0 ? kRight : pi(direction(k - 1)); }
  static constexpr bool is_vertical(int point) { return point % 5 == 0; }

  static constexpr Placement for_theta(int k) {
    return {direction(k), is_vertical(direction(k)) ? kRight : kUp};
  }

  // The three spare words of a register stay where they are.
  static constexpr Pick find(Placement from, Placement to, int r, int shift) {
    int sources[8] = {};
    for (int i = 0; i < 5; ++i) {
      const int word = to.word(r, i) / 5 * 5 + (to.word(r, i) + shift) % 5;
      while (from.word(sources[i] / 8, sources[i] % 8) != word) ++sources[i];
    }
    for (int i = 5; i < 8; ++i) sources[i] = sources[0] / 8 * 8 + i;
    return make_pick(sources, 8);
  }

  // Register r of the placement `to`, with the word `shift` columns to the right in each position.
  template <Placement from, Placement to, int r, int shift = 0>
  static MANYLANE_INLINE Vector moved(const Lines& lines) {
    constexpr Pick pick = find(from, to, r, shift);
    static_assert(pick.first == pick.second);
    return Zmm::shuffle<pick.words>(lines[pick.first], lines[pick.first]);
  }

  static constexpr PerWord rho(Placement placement, int r) {
    PerWord bits{};
    for (int i = 0; i < 5; ++i) bits.of[i] = keccak::kTables.rho[placement.word(r, i)];
    return bits;
  }

  // Words 5y and on of `size` bytes, and zeros past their end. A load never passes that end.
  static MANYLANE_INLINE Vector load_row(const void* words, size_t size, size_t y) {
    const size_t first = lesser(5 * y, size / 8 - 8);
    const Vector picks = Vector{0, 1, 2, 3, 4, 5, 6, 7} + lesser<size_t>(5 * y - first, 8);
    const auto loaded = load<__m512i>(static_cast<const uint8_t*>(words) + 8 * first);
    return Vector(_mm512_permutex2var_epi64(loaded, __m512i(picks), __m512i{}));
  }

  template <int table>
  static MANYLANE_INLINE Vector logic(Vector a, Vector b, Vector c) {
    return Vector(_mm512_ternarylogic_epi64(__m512i(a), __m512i(b), __m512i(c), table));
  }
  static MANYLANE_INLINE Vector xor3(Vector a, Vector b, Vector c) { return logic<0x96>(a, b, c); }
  static MANYLANE_INLINE Vector chi(Vector a, Vector b, Vector c) { return logic<0xd2>(a, b, c); }

  // Calls body<r>() for each register. The line through the origin needs no shuffle before chi,
  // so it can wait.
  template <class Body>
  static MANYLANE_INLINE void origin_last(Body body) {
    unrolled(body, std::integer_sequence<int, 1, 2, 3, 4, 0>());
  }

  template <Placement at>
  static MANYLANE_INLINE void theta_across(Lines& lines) {
    constexpr Placement columns = {at.along % 5, kUp};
    const Lines parity = {xor3(xor3(lines[0], lines[1], lines[2]), lines[3], lines[4])};
    const Vector right = moved<columns, columns, 0, 1>({Zmm::rotl<1>(parity[0])});
    const Vector left = moved<columns, columns, 0, 4>(parity);
    origin_last([&]<int r>() MANYLANE_INLINE_LAMBDA { lines[r] = xor3(lines[r], left, right); });
  }

  // The parity of `a` in the even positions below 6, and that of `b` in the odd ones.
  static MANYLANE_INLINE Vector parities(Vector a, Vector b) {
    const Vector even = Zmm::shuffle<PerWord{{0, 8, 2, 10, 4, 12, 6, 14}}>(a, b);
    const Vector odd = Vector(_mm512_maskz_unpackhi_epi64(0x0f, __m512i(a), __m512i(b)));
    const Vector pairs = even ^ odd;
    return xor3(pairs, Vector(_mm512_shuffle_i64x2(__m512i(pairs), __m512i(pairs), 0xc9)),
                Vector(_mm512_shuffle_i64x2(__m512i(pairs), __m512i(pairs), 0xd2)));
  }

  static MANYLANE_INLINE void theta_along(Lines& lines) {
    Lines parity;
    unrolled<2>([&]<int k>() MANYLANE_INLINE_LAMBDA {
      const Vector two = parities(lines[2 * k], lines[2 * k + 1]);
      parity[2 * k] = Zmm::shuffle<PerWord{{0, 0, 2, 2, 4, 4, 6, 6}}>(two, two);
      parity[2 * k + 1] = Zmm::shuffle<PerWord{{1, 1, 3, 3, 5, 5, 7, 7}}>(two, two);
    });
    parity[4] = parities(lines[4], lines[4]);
    unrolled<5>([&]<int x>() MANYLANE_INLINE_LAMBDA {
      lines[x] = xor3(lines[x], parity[(x + 4) % 5], Zmm::rotl<1>(parity[(x + 1) % 5]));
    });
  }

  template <int k>
  static MANYLANE_INLINE void round(Lines& lines, uint64_t round_constant) {
    constexpr Placement start = for_theta(k);
    constexpr Placement after_pi = {pi(start.along), pi(start.across)};
    constexpr Placement end = for_theta(k + 1);
    if constexpr (is_vertical(start.along)) {
      theta_along(lines);
    } else {
      theta_across<start>(lines);
    }
    origin_last([&]<int r>()
                    MANYLANE_INLINE_LAMBDA { lines[r] = Zmm::rotl_each<rho(start, r)>(lines[r]); });
    Lines next;
    if constexpr (end.along == kRight) {
      unrolled<5>([&]<int r>() MANYLANE_INLINE_LAMBDA {
        next[r] = chi(moved<after_pi, end, r, 0>(lines), moved<after_pi, end, r, 1>(lines),
                      moved<after_pi, end, r, 2>(lines));
      });
      unrolled<5>([&]<int r>() MANYLANE_INLINE_LAMBDA { lines[r] = next[r]; });
    } else {
      constexpr Placement for_chi = {end.along, kRight};
      Lines before;
      origin_last([&]<int r>()
                      MANYLANE_INLINE_LAMBDA { before[r] = moved<after_pi, for_chi, r>(lines); });
      unrolled<5>([&]<int r>() MANYLANE_INLINE_LAMBDA {
        next[r] = chi(before[r], before[(r + 1) % 5], before[(r + 2) % 5]);
      });
      unrolled<5>([&]<int r>() MANYLANE_INLINE_LAMBDA { lines[r] = moved<for_chi, end, r>(next); });
    }
    lines[0] ^= Vector{round_constant};
  }
};

}  // namespace manylane::avx512
