// The tables that each instruction set defines, in ISA_lanes.cpp, ISA_message.cpp and ISA_pipo.cpp.
#pragma once

#include "kernels/contract.hpp"

namespace manylane {

namespace portable {
extern const LaneKernels kLaneKernels;
extern const MessageKernels kMessageKernels;
extern const PipoKernels kPipoKernels;

// For the instruction sets that have no faster Keccak for one message.
void absorb_keccak(State& state, const uint8_t* data, size_t blocks, size_t rate, int rounds);
}  // namespace portable

namespace sse2 {
extern const LaneKernels kLaneKernels;
extern const MessageKernels kMessageKernels;
extern const PipoKernels kPipoKernels;
}  // namespace sse2

namespace ssse3 {
extern const LaneKernels kLaneKernels;
extern const MessageKernels kMessageKernels;
}  // namespace ssse3

namespace xop {
extern const LaneKernels kLaneKernels;
extern const MessageKernels kMessageKernels;
extern const PipoKernels kPipoKernels;
}  // namespace xop

namespace avx2 {
extern const LaneKernels kLaneKernels;
extern const MessageKernels kMessageKernels;
extern const PipoKernels kPipoKernels;
}  // namespace avx2

namespace avx512 {
extern const LaneKernels kLaneKernels;
extern const MessageKernels kMessageKernels;
extern const PipoKernels kPipoKernels;
}  // namespace avx512

namespace avx512gfni {
extern const PipoKernels kPipoKernels;
}  // namespace avx512gfni

namespace neon {
extern const LaneKernels kLaneKernels;
extern const MessageKernels kMessageKernels;
extern const PipoKernels kPipoKernels;
}  // namespace neon

namespace neonsha3 {
extern const LaneKernels kLaneKernels;
extern const MessageKernels kMessageKernels;
}  // namespace neonsha3

}  // namespace manylane
