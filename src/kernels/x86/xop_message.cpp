#include "kernels/message/lsh_words.hpp"
#include "kernels/tables.hpp"
#include "kernels/x86/xop_registers.hpp"

namespace manylane::xop {

constinit const MessageKernels kMessageKernels = {
    portable::absorb_keccak,
    lsh::absorb_words<Xmm<uint32_t>, lsh::kPaperSchedule>,
    lsh::absorb_words<Xmm<uint64_t>, lsh::kPaperSchedule>,
};

}  // namespace manylane::xop
