// As SSSE3, with AMD's rotate instructions.
#include "kernels/lanes/kernels.hpp"
#include "kernels/x86/intrinsics.hpp"

namespace manylane::xop {
namespace {

template <class Word>
struct Lanes : lanes::VectorLanes<Lanes<Word>, Word, 16> {
  template <int bits, class V>
  static MANYLANE_INLINE V rotl(V x) {
    if constexpr (bits == 0) {
      return x;
    } else if constexpr (sizeof(Word) == 4) {
      return reinterpret_cast<V>(_mm_roti_epi32(reinterpret_cast<__m128i>(x), bits));
    } else {
      return reinterpret_cast<V>(_mm_roti_epi64(reinterpret_cast<__m128i>(x), bits));
    }
  }
};

}  // namespace

constinit const LaneKernels kLaneKernels = lanes::Kernels<Lanes<uint32_t>, Lanes<uint64_t>>::kTable;

}  // namespace manylane::xop
