// NEON as every AArch64 processor has it.
#include "kernels/arm/neon_lanes.hpp"
#include "kernels/lanes/kernels.hpp"

namespace manylane::neon {
namespace {

template <class Word>
struct Lanes : lanes::NeonLanes<Lanes<Word>, Word> {};

}  // namespace

constinit const LaneKernels kLaneKernels = lanes::Kernels<Lanes<uint32_t>, Lanes<uint64_t>>::kTable;

}  // namespace manylane::neon
