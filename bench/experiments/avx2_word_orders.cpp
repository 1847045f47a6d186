#include "experiments/word_orders.hpp"
#include "kernels/x86/avx2_registers.hpp"

namespace manylane::bench {
namespace {

// The paper's layout for LSH-256, with eight words a register. The library's own has four.
struct EightWords : Registers<EightWords, uint32_t, 32> {
  // A group of four words moves as a whole lane, and is then reordered within it.
  template <PerWord words, PerWord bits>
  static MANYLANE_INLINE Vector shuffle_and_rotate(Vector a, Vector b) {
    constexpr int lanes = words.of[0] / 4 | words.of[4] / 4 << 4;
    const auto moved = Vector(_mm256_permute2x128_si256(__m256i(a), __m256i(b), lanes));
    return shuffle_bytes<within_lanes(words), bits>(moved, moved);
  }

  static constexpr PerWord within_lanes(PerWord words) {
    for (int i = 0; i < kWidth; ++i) words.of[i] = i / 4 * 4 + words.of[i] % 4;
    return words;
  }
};

}  // namespace

constinit const OrderedFamilies kAvx2Orders = {kInEachOrder<EightWords>,
                                               kInEachOrder<avx2::Ymm<uint64_t>>};

}  // namespace manylane::bench
