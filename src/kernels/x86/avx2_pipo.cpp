// PIPO on AVX2.
#include "kernels/pipo/kernels.hpp"
#include "kernels/tables.hpp"
#include "kernels/x86/intrinsics.hpp"

namespace manylane::avx2 {
namespace {

using Vector256 = uint64_t __attribute__((vector_size(32)));

struct PipoLanes : pipo::ZipLanes<PipoLanes, Vector256> {
  static constexpr int kSBoxesAhead = 1;

  // Or GCC 12 computes a complement that two gates share, which is one instruction more.
  static MANYLANE_INLINE Vector and_not(Vector a, Vector b) {
    return (Vector)_mm256_andnot_si256((__m256i)b, (__m256i)a);
  }

  // Single bits take three instructions instead of five.
  template <int bits>
  static MANYLANE_INLINE Vector rotl_bytes(Vector x) {
    const auto bytes = (__m256i)x;
    if constexpr (bits == 1) {
      return (Vector)_mm256_sub_epi8(_mm256_add_epi8(bytes, bytes),
                                     _mm256_cmpgt_epi8(__m256i{}, bytes));
    } else if constexpr (bits == 7) {
      // An odd byte is averaged with 255, and an even one with 0.
      const auto odd = (__m256i)(x & broadcast_byte(1));
      return (Vector)_mm256_avg_epu8(bytes, _mm256_sub_epi8(__m256i{}, odd));
    } else {
      return ZipLanes::rotl_bytes<bits>(x);
    }
  }

  static MANYLANE_INLINE Vector zip_low(Vector a, Vector b) {
    return (Vector)_mm256_unpacklo_epi8((__m256i)a, (__m256i)b);
  }

  static MANYLANE_INLINE Vector zip_high(Vector a, Vector b) {
    return (Vector)_mm256_unpackhi_epi8((__m256i)a, (__m256i)b);
  }
};

}  // namespace

constinit const PipoKernels kPipoKernels = pipo::make_kernels<PipoLanes>();

}  // namespace manylane::avx2
