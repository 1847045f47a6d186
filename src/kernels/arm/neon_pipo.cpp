// PIPO on NEON.
#include <arm_neon.h>

#include "kernels/pipo/kernels.hpp"
#include "kernels/tables.hpp"

namespace manylane::neon {
namespace {

using Vector128 = uint64_t __attribute__((vector_size(16)));

struct PipoLanes : pipo::ZipLanes<PipoLanes, Vector128> {
  template <int bits>
  static MANYLANE_INLINE Vector rotl_bytes(Vector x) {
    return (Vector)vsliq_n_u8(vshrq_n_u8((uint8x16_t)x, 8 - bits), (uint8x16_t)x, bits);
  }

  static MANYLANE_INLINE Vector zip_low(Vector a, Vector b) {
    return (Vector)vzip1q_u8((uint8x16_t)a, (uint8x16_t)b);
  }

  static MANYLANE_INLINE Vector zip_high(Vector a, Vector b) {
    return (Vector)vzip2q_u8((uint8x16_t)a, (uint8x16_t)b);
  }
};

}  // namespace

constinit const PipoKernels kPipoKernels = pipo::make_kernels<PipoLanes>();

}  // namespace manylane::neon
