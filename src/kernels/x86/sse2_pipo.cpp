// PIPO on SSE2, and on SSSE3, which adds nothing that it could use.
#include "kernels/tables.hpp"
#include "kernels/x86/pipo_lanes128.hpp"

namespace manylane::sse2 {
namespace {

struct PipoLanes : pipo::Lanes128<PipoLanes> {};

}  // namespace

constinit const PipoKernels kPipoKernels = pipo::make_kernels<PipoLanes>();

}  // namespace manylane::sse2
