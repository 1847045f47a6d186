// One Keccak message with the Armv8.2 SHA-3 instructions, a word in each of 25 registers.
#include "kernels/arm/neon_registers.hpp"
#include "kernels/arm/neonsha3_ops.hpp"
#include "kernels/message/lsh_words.hpp"
#include "kernels/tables.hpp"
#include "primitives/keccak.hpp"

namespace manylane::neonsha3 {
namespace {

// The instructions exist only for whole registers, whose upper halves go unused.
struct OneWord : Sha3Ops<LaneOps<OneWord, uint64_t, uint64x2_t>> {};

void absorb_keccak(State& state, const uint8_t* data, size_t blocks, size_t rate, int rounds) {
  uint64x2_t words[keccak::kWords];
  unrolled<keccak::kWords>([&]<int i>()
                               MANYLANE_INLINE_LAMBDA { words[i] = vdupq_n_u64(state.words[i]); });
  for (; blocks != 0; --blocks, data += rate) {
    unrolled<keccak::kMaxRate / 8>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      if (i < rate / 8) words[i] ^= vdupq_n_u64(load<uint64_t>(data + 8 * i));
    });
    keccak::permute<OneWord>(words, rounds);
  }
  unrolled<keccak::kWords>([&]<int i>() MANYLANE_INLINE_LAMBDA { state.words[i] = words[i][0]; });
}

}  // namespace

constinit const MessageKernels kMessageKernels = {
    absorb_keccak,
    lsh::absorb_words<neon::Quad<uint32_t>, lsh::kPaperSchedule>,
    lsh::absorb_words<neon::Quad<uint64_t>, lsh::kPaperSchedule>,
};

}  // namespace manylane::neonsha3
