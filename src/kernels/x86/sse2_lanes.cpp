// Two or four messages in a 128-bit register.
#include "kernels/lanes/kernels.hpp"

namespace manylane::sse2 {
namespace {

template <class Word>
struct Lanes : lanes::VectorLanes<Lanes<Word>, Word, 16> {
  using ShuffleUnit = uint16_t;
};

}  // namespace

constinit const LaneKernels kLaneKernels = lanes::Kernels<Lanes<uint32_t>, Lanes<uint64_t>>::kTable;

}  // namespace manylane::sse2
