// SSE2 has no byte shuffle, so gamma is made of 32-bit and 16-bit shuffles and one plain rotation.
#pragma once

#include "kernels/message/registers.hpp"
#include "kernels/x86/intrinsics.hpp"

namespace manylane::sse2 {

template <class Word>
struct Xmm : Registers<Xmm<Word>, Word, 16> {
  using Base = Registers<Xmm, Word, 16>;
  using Base::kWidth;
  using typename Base::Vector;

  template <PerWord words, PerWord bits>
  static MANYLANE_INLINE Vector shuffle_and_rotate(Vector a, Vector b) {
    if constexpr (kWidth == 4) {
      const Vector by_eight = Base::template rotl<8>(a);
      return rotate_by_sixteen<bits>(
          Base::template shuffle<odd_from_second(words, bits)>(a, by_eight));
    } else {
      using Halves = typename Xmm<uint32_t>::Vector;
      constexpr PerWord rest = {{bits.of[0] % 32, bits.of[1] % 32}};
      static_assert(rest.of[0] % 16 == rest.of[1] % 16);
      auto x = Vector(Xmm<uint32_t>::shuffle<as_halves(words, bits)>(Halves(a), Halves(b)));
      if constexpr (rest.of[0] == 24 && rest.of[1] == 24) return Base::template rotl<24>(x);
      x = rotate_by_sixteen<rest>(x);
      return rest.of[0] % 16 == 0 ? x : Base::template rotl<8>(x);
    }
  }

 private:
  // Words that rotate by an odd number of bytes are taken from the second register.
  static constexpr PerWord odd_from_second(PerWord words, PerWord bits) {
    for (int i = 0; i < kWidth; ++i) words.of[i] += bits.of[i] % 16 == 0 ? 0 : kWidth;
    return words;
  }

  // A shuffle of 32-bit halves that also rotates by 32 where `bits` reaches it.
  static constexpr PerWord as_halves(PerWord words, PerWord bits) {
    PerWord halves{};
    for (int i = 0; i < 4; ++i) halves.of[i] = 2 * words.of[i / 2] + (i + bits.of[i / 2] / 32) % 2;
    return halves;
  }

  // Rotates each word for which `bits` reaches 16.
  template <PerWord bits>
  static MANYLANE_INLINE Vector rotate_by_sixteen(Vector x) {
    constexpr int low = order_of_quarters(bits, 0);
    constexpr int high = order_of_quarters(bits, 4);
    if constexpr (low != kUnchanged) x = Vector(_mm_shufflelo_epi16(__m128i(x), low));
    if constexpr (high != kUnchanged) x = Vector(_mm_shufflehi_epi16(__m128i(x), high));
    return x;
  }

  static constexpr int kUnchanged = 0xe4;

  static constexpr int order_of_quarters(PerWord bits, int first) {
    constexpr int count = sizeof(Word) / 2;
    int order = 0;
    for (int i = 0; i < 4; ++i) {
      const int source =
          i / count * count + (i + count - bits.of[(first + i) / count] / 16) % count;
      order |= source << 2 * i;
    }
    return order;
  }
};

}  // namespace manylane::sse2
