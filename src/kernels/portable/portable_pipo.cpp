// PIPO in 64-bit integers.
#include "kernels/pipo/kernels.hpp"
#include "kernels/tables.hpp"

namespace manylane::portable {
namespace {

struct PipoLanes : pipo::Lanes<PipoLanes, uint64_t> {
  static MANYLANE_INLINE void to_rows(Vector (&x)[8]) { transpose_cells<PipoLanes, 8>(x); }
  static MANYLANE_INLINE void to_blocks(Vector (&x)[8]) { to_rows(x); }
};

}  // namespace

constinit const PipoKernels kPipoKernels = pipo::make_kernels<PipoLanes>();

}  // namespace manylane::portable
