#include "kernels/arm/neon_registers.hpp"
#include "kernels/message/lsh_words.hpp"
#include "kernels/tables.hpp"

namespace manylane::neon {

constinit const MessageKernels kMessageKernels = {
    portable::absorb_keccak,
    lsh::absorb_words<Quad<uint32_t>, lsh::kPaperSchedule>,
    lsh::absorb_words<Quad<uint64_t>, lsh::kPaperSchedule>,
};

}  // namespace manylane::neon
