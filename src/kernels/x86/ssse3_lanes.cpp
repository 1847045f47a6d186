// As SSE2, with a byte shuffle for rotations by whole bytes.
#include "kernels/lanes/kernels.hpp"

namespace manylane::ssse3 {
namespace {

template <class Word>
struct Lanes : lanes::VectorLanes<Lanes<Word>, Word, 16> {};

}  // namespace

constinit const LaneKernels kLaneKernels = lanes::Kernels<Lanes<uint32_t>, Lanes<uint64_t>>::kTable;

}  // namespace manylane::ssse3
