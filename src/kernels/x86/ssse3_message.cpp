#include "kernels/message/lsh_words.hpp"
#include "kernels/tables.hpp"
#include "kernels/x86/ssse3_registers.hpp"

namespace manylane::ssse3 {

constinit const MessageKernels kMessageKernels = {
    portable::absorb_keccak,
    lsh::absorb_words<Xmm<uint32_t>, lsh::drifting(lsh::kStandardOrder)>,
    lsh::absorb_words<Xmm<uint64_t>, lsh::kPaperSchedule>,
};

}  // namespace manylane::ssse3
