
#include "kernels/message/keccak_scalar.hpp"
#include "kernels/tables.hpp"
#include "primitives/lsh.hpp"
#include "support/secret.hpp"

namespace manylane::portable {
namespace {

// Plain x86-64 is the one common target that has no and-not instruction.
#ifdef __x86_64__
constexpr uint32_t kInverted = keccak::kSixInverted;
#else
constexpr uint32_t kInverted = keccak::kNoneInverted;
#endif

template <class Word>
[[gnu::noinline]] void compress_blocks(State& state, const uint8_t* data, size_t blocks) {
  Word words[lsh::kWords];
  Word rows[2][lsh::kWords];
  __builtin_memcpy(words, state.words, sizeof words);
  for (; blocks != 0; --blocks, data += sizeof rows) {
    __builtin_memcpy(rows, data, sizeof rows);
    lsh::compress<Scalar<Word>>(words, rows);
  }
  __builtin_memcpy(state.words, words, sizeof words);
}

// Clears the stack where the caller's last call had its frame.
[[gnu::noinline]] void wipe_frame() {
  uint8_t frame[1024];
  wipe(frame, sizeof frame);
}

// Every HMAC key is set up here, and compilers leave a copy of the block in a temporary that no
// name reaches.
template <class Word>
void absorb_lsh(State& state, const uint8_t* data, size_t blocks) {
  compress_blocks<Word>(state, data, blocks);
  wipe_frame();
}

}  // namespace

void absorb_keccak(State& state, const uint8_t* data, size_t blocks, size_t rate, int rounds) {
  keccak::absorb_row_by_row<kInverted>(state, data, blocks, rate, rounds);
}

constinit const MessageKernels kMessageKernels = {absorb_keccak, absorb_lsh<uint32_t>,
                                                  absorb_lsh<uint64_t>};

}  // namespace manylane::portable
