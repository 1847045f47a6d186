// Four or eight messages in a 256-bit register, or sixteen of Keccak's, bit-sliced, in four.
#include "kernels/lanes/kernels.hpp"
#include "kernels/lanes/sliced_keccak_core.hpp"
#include "kernels/x86/intrinsics.hpp"

namespace manylane::avx2 {
namespace {

template <class Word>
struct Lanes : lanes::VectorLanes<Lanes<Word>, Word, 32> {
  using Vector = typename lanes::VectorOf<Word, 32>::Type;

  // Loading each half from its own row spares the shuffle across halves, which is slow on Zen.
  static MANYLANE_INLINE void load_pieces(const uint8_t* const* rows, size_t offset,
                                          Vector* pieces) {
    const __m256i low = _mm256_castsi128_si256(load<__m128i>(rows[0] + offset));
    const auto high = load<__m128i>(rows[Lanes::kPieceWords] + offset);
    pieces[0] = reinterpret_cast<Vector>(_mm256_inserti128_si256(low, high, 1));
  }

  static MANYLANE_INLINE void store_pieces(uint8_t* const* rows, size_t offset,
                                           const Vector* pieces) {
    const auto both = reinterpret_cast<__m256i>(pieces[0]);
    store(rows[0] + offset, _mm256_castsi256_si128(both));
    store(rows[Lanes::kPieceWords] + offset, _mm256_extracti128_si256(both, 1));
  }

  // Moves each byte of a piece up, with no table of indices to load.
  template <int bytes>
  static MANYLANE_INLINE Vector rotate_pieces(Vector x) {
    if constexpr (bytes == 0) return x;
    const auto pieces = reinterpret_cast<__m256i>(x);
    return reinterpret_cast<Vector>(_mm256_alignr_epi8(pieces, pieces, 16 - bytes));
  }
};

}  // namespace

constinit const LaneKernels kLaneKernels =
    lanes::Kernels<Lanes<uint32_t>, Lanes<uint64_t>,
                   lanes::SlicedKeccakCore<Lanes<uint64_t>>>::kTable;

}  // namespace manylane::avx2
