// Eight or sixteen messages in a 512-bit register.
#include "kernels/lanes/kernels.hpp"
#include "kernels/x86/intrinsics.hpp"

namespace manylane::avx512 {
namespace {

template <class Word>
struct Lanes : lanes::VectorLanes<Lanes<Word>, Word, 64> {
  using Vector = typename lanes::VectorOf<Word, 64>::Type;

  static constexpr int kRegisters = 32;
  static constexpr int kPieces = 2;

  template <int bits>
  static MANYLANE_INLINE Vector rotl(Vector x) {
    if constexpr (bits == 0) {
      return x;
    } else if constexpr (sizeof(Word) == 4) {
      return words(_mm512_rol_epi32(raw(x), bits));
    } else {
      return words(_mm512_rol_epi64(raw(x), bits));
    }
  }

  static MANYLANE_INLINE Vector xor3(Vector a, Vector b, Vector c) {
    return words(_mm512_ternarylogic_epi64(raw(a), raw(b), raw(c), kA ^ kB ^ kC));
  }

  static MANYLANE_INLINE Vector chi(Vector a, Vector b, Vector c) {
    return words(_mm512_ternarylogic_epi64(raw(a), raw(b), raw(c), kA ^ (~kB & kC)));
  }

  static MANYLANE_INLINE void load_pieces(const uint8_t* const* rows, size_t offset,
                                          Vector* pieces) {
    const __m512i front = load_halves(rows, offset);
    const __m512i back = load_halves(rows + 2 * Lanes::kPieceWords, offset);
    pieces[0] = words(_mm512_shuffle_i64x2(front, back, kEvenQuarters));
    pieces[1] = words(_mm512_shuffle_i64x2(front, back, kOddQuarters));
  }

  static MANYLANE_INLINE void store_pieces(uint8_t* const* rows, size_t offset,
                                           const Vector* pieces) {
    const __m512i front = _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11);
    const __m512i back = _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15);
    store_halves(rows, offset, _mm512_permutex2var_epi64(raw(pieces[0]), front, raw(pieces[1])));
    store_halves(rows + 2 * Lanes::kPieceWords, offset,
                 _mm512_permutex2var_epi64(raw(pieces[0]), back, raw(pieces[1])));
  }

  // A masked load touches only the bytes that it is asked for, so no branch depends on the length.
  static MANYLANE_INLINE void overlay(uint8_t* to, size_t span, const uint8_t* front, size_t used,
                                      const uint8_t* back) {
    for (size_t at = 0; at < span; at += sizeof(Vector)) {
      const size_t start = lesser(at, used);
      // BZHI reads eight bits of its count, and `used` is less than 256.
      const __mmask64 mask = _bzhi_u64(~uint64_t{0}, used - start);
      store(to + at, load_masked(load<__m512i>(back + at), mask, front + start));
    }
  }

 private:
  // The truth tables of the three operands of VPTERNLOG.
  static constexpr int kA = 0xf0;
  static constexpr int kB = 0xcc;
  static constexpr int kC = 0xaa;
  static constexpr int kEvenQuarters = 0b10'00'10'00;
  static constexpr int kOddQuarters = 0b11'01'11'01;

  static MANYLANE_INLINE __m512i raw(Vector x) { return reinterpret_cast<__m512i>(x); }
  static MANYLANE_INLINE Vector words(__m512i x) { return reinterpret_cast<Vector>(x); }

  static MANYLANE_INLINE __m512i load_masked(__m512i others, __mmask64 mask, const uint8_t* from) {
#ifdef MANYLANE_EMULATED
    // SIMDe 0.8 reads the whole vector, whatever the mask.
    for (size_t i = 0; i < sizeof others; ++i) {
      if ((mask >> i & 1) != 0) reinterpret_cast<uint8_t*>(&others)[i] = from[i];
    }
    return others;
#else
    return _mm512_mask_loadu_epi8(others, mask, from);
#endif
  }

  static MANYLANE_INLINE __m512i load_halves(const uint8_t* const* rows, size_t offset) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(load<__m256i>(rows[0] + offset)),
                              load<__m256i>(rows[Lanes::kPieceWords] + offset), 1);
  }

  static MANYLANE_INLINE void store_halves(uint8_t* const* rows, size_t offset, __m512i both) {
    store(rows[0] + offset, _mm512_castsi512_si256(both));
    store(rows[Lanes::kPieceWords] + offset, _mm512_extracti64x4_epi64(both, 1));
  }
};

}  // namespace

constinit const LaneKernels kLaneKernels = lanes::Kernels<Lanes<uint32_t>, Lanes<uint64_t>>::kTable;

}  // namespace manylane::avx512
