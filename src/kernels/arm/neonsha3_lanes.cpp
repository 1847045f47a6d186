// NEON with the Armv8.2 SHA-3 instructions, which work on 64-bit words.
#include "kernels/arm/neon_lanes.hpp"
#include "kernels/arm/neonsha3_ops.hpp"
#include "kernels/lanes/kernels.hpp"

namespace manylane::neonsha3 {
namespace {

template <class Word>
struct Lanes : lanes::NeonLanes<Lanes<Word>, Word> {};

template <>
struct Lanes<uint64_t> : Sha3Ops<lanes::NeonLanes<Lanes<uint64_t>, uint64_t>> {
  template <int bits>
  static MANYLANE_INLINE Vector rotl_by_shifts(Vector x) {
    return vxarq_u64(x, Vector{}, 64 - bits);
  }
};

}  // namespace

constinit const LaneKernels kLaneKernels = lanes::Kernels<Lanes<uint32_t>, Lanes<uint64_t>>::kTable;

}  // namespace manylane::neonsha3
