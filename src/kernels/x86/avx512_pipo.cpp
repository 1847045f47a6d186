// PIPO on AVX-512 without GFNI.
#include "kernels/tables.hpp"
#include "kernels/x86/pipo_lanes512.hpp"

namespace manylane::avx512 {
namespace {

struct PipoLanes : pipo::Lanes512<PipoLanes> {};

}  // namespace

constinit const PipoKernels kPipoKernels = pipo::make_kernels<PipoLanes>();

}  // namespace manylane::avx512
