#include "kernels/message/lsh_words.hpp"
#include "kernels/tables.hpp"
#include "kernels/x86/avx512_keccak.hpp"
#include "kernels/x86/avx512_registers.hpp"

namespace manylane::avx512 {
namespace {

MANYLANE_IN_SOURCE_ORDER void absorb_keccak(State& state, const uint8_t* data, size_t blocks,
                                            size_t rate, int rounds) {
  KeccakLines::absorb(state, data, blocks, rate, rounds);
}

}  // namespace

constinit const MessageKernels kMessageKernels = {
    absorb_keccak,
    lsh::absorb_words<Xmm, lsh::kPaperSchedule>,
    lsh::absorb_words<Zmm, lsh::alternating(lsh::kInterleavedOrder)>,
};

}  // namespace manylane::avx512
