#include "kernels/message/keccak_scalar.hpp"
#include "kernels/message/lsh_words.hpp"
#include "kernels/tables.hpp"
#include "kernels/x86/avx2_registers.hpp"

namespace manylane::avx2 {

// LSH-256 is faster in 128-bit registers, where no shuffle crosses lanes. For the same reason, one
// Keccak message is faster in general registers, with BMI.
constinit const MessageKernels kMessageKernels = {
    keccak::absorb_row_by_row<keccak::kNoneInverted>,
    lsh::absorb_words<Xmm<uint32_t>, lsh::drifting(lsh::kStandardOrder)>,
    lsh::absorb_words<Ymm<uint64_t>, lsh::alternating_x(lsh::named_order('M', 'M'))>,
};

}  // namespace manylane::avx2
