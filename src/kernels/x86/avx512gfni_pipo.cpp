// PIPO on AVX-512 with GFNI, which permutes the bits of each byte in one instruction.
#include "kernels/tables.hpp"
#include "kernels/x86/pipo_lanes512.hpp"

namespace manylane::avx512gfni {
namespace {

// Bit i of the result is bit (i - rotation) ^ flip. Byte 7 - i of the matrix picks it.
constexpr long long bit_matrix(int rotation, int flip) {
  uint64_t matrix = 0;
  for (int i = 0; i < 8; ++i)
    matrix |= uint64_t{1} << ((((i + 8 - rotation) % 8) ^ flip) + 8 * (7 - i));
  return static_cast<long long>(matrix);
}

struct PipoLanes : pipo::Lanes512<PipoLanes> {
  template <int bits>
  static MANYLANE_INLINE Vector rotl_bytes(Vector x) {
    return permute_bits<bit_matrix(bits, 0)>(x);
  }

  // In 38 instructions instead of 48. Bit j of vector i moves to place i ^ j, then from there
  // straight across to vector j, and then to place i.
  static MANYLANE_INLINE void transpose_bits(Vector (&x)[8]) {
    flip_places(x);
    unrolled<3>([&]<int stage>() MANYLANE_INLINE_LAMBDA {
      constexpr int step = 1 << stage;
      const Vector staying = broadcast_byte(0xff / ((1 << step) + 1));
      unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA {
        if constexpr ((i & step) == 0) {
          const Vector low = x[i];
          x[i] = select(staying, low, x[i + step]);
          x[i + step] = select(staying, x[i + step], low);
        }
      });
    });
    flip_places(x);
  }

 private:
  template <long long matrix>
  static MANYLANE_INLINE_IF_NATIVE Vector permute_bits(Vector x) {
    return (Vector)_mm512_gf2p8affine_epi64_epi8((__m512i)x, _mm512_set1_epi64(matrix), 0);
  }

  static MANYLANE_INLINE void flip_places(Vector (&x)[8]) {
    unrolled<7>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      x[i + 1] = permute_bits<bit_matrix(0, i + 1)>(x[i + 1]);
    });
  }
};

}  // namespace

constinit const PipoKernels kPipoKernels = pipo::make_kernels<PipoLanes>();

}  // namespace manylane::avx512gfni
