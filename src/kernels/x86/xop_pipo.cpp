// PIPO on XOP, which rotates bytes.
#include "kernels/tables.hpp"
#include "kernels/x86/pipo_lanes128.hpp"

namespace manylane::xop {
namespace {

struct PipoLanes : pipo::Lanes128<PipoLanes> {
  template <int bits>
  static MANYLANE_INLINE Vector rotl_bytes(Vector x) {
    return (Vector)_mm_roti_epi8((__m128i)x, bits);
  }
};

}  // namespace

constinit const PipoKernels kPipoKernels = pipo::make_kernels<PipoLanes>();

}  // namespace manylane::xop
