// One message at a time, on a back end's MessageKernels. This is all of the portable back end, and
// how the others finish the messages that cannot fill their lanes.
#pragma once

#include <cstring>

#include "kernels/contract.hpp"
#include "support/secret.hpp"

namespace manylane::serial {

void hash(const HashJob& job, const MessageKernels& single);
void pbkdf2(const Pbkdf2Job& job, const MessageKernels& single);

// Finishes message `index`, of which `state` has absorbed `absorbed` bytes: whole blocks, with the
// prefix and without the suffix. Wipes `state`.
void resume(const HashJob& job, size_t index, State& state, size_t absorbed,
            const MessageKernels& single);

// Copies `size` bytes of an interleaved message, from its byte `offset` on.
void gather(const Messages& messages, size_t index, size_t offset, size_t size, uint8_t* to);

// Pads the first `used` bytes of `blocks`, to one block or two. Returns how many.
MANYLANE_INLINE size_t add_padding(const Scheme& scheme, uint8_t* blocks, size_t used) {
  const size_t count = used < scheme.block_size ? 1 : 2;
  const size_t size = count * scheme.block_size;
  std::memset(blocks + used, 0, size - used);
  blocks[used] = scheme.pad_byte;
  if (scheme.primitive == Primitive::keccak) blocks[size - 1] ^= 0x80;
  return count;
}

// Keccak squeezes. LSH gives the XOR of its state's two halves.
MANYLANE_INLINE void write_digest(const Scheme& scheme, State& state, uint8_t* digest, size_t size,
                                  const MessageKernels& single) {
  const auto* const bytes = reinterpret_cast<const uint8_t*>(state.words);
  if (scheme.primitive != Primitive::keccak) {
    using Piece = uint64_t __attribute__((vector_size(16)));
    const uint8_t* const second_half = bytes + scheme.block_size / 4;
    const auto folded = [&](size_t at) MANYLANE_INLINE_LAMBDA {
      return load<Piece>(bytes + at) ^ load<Piece>(second_half + at);
    };
    if (size < sizeof(Piece)) [[unlikely]] {
      for (size_t at = 0; at < size; ++at) digest[at] = bytes[at] ^ second_half[at];
      return;
    }
    const size_t last = size - sizeof(Piece);
    for (size_t at = 0; at < last; at += sizeof(Piece)) store(digest + at, folded(at));
    return store(digest + last, folded(last));
  }
  static constexpr uint8_t kZeros[kMaxBlockSize] = {};
  for (; size > scheme.block_size; size -= scheme.block_size, digest += scheme.block_size) {
    std::memcpy(digest, bytes, scheme.block_size);
    single.absorb(scheme, state, kZeros, 1);
  }
  if (size != 0) std::memcpy(digest, bytes, size);
}

// Absorbs the whole blocks of `message`, and returns what follows them.
MANYLANE_INLINE Bytes absorb_whole_blocks(const Scheme& scheme, State& state, Bytes message,
                                          const MessageKernels& single) {
  if (message.size < scheme.block_size) return message;
  const size_t blocks = message.size / scheme.block_size;
  single.absorb(scheme, state, message.data, blocks);
  const size_t absorbed = blocks * scheme.block_size;
  return {message.data + absorbed, message.size - absorbed};
}

// Takes `state` through `message` and `suffix` to the digest. `secret` wipes the state and the
// stack. Inline, because each layer of calls adds a few percent to the time of a one-block message.
MANYLANE_INLINE void finish(const Scheme& scheme, State& state, Bytes message, const Suffix& suffix,
                            uint8_t* digest, size_t digest_size, const MessageKernels& single,
                            bool secret) {
  const Bytes rest = absorb_whole_blocks(scheme, state, message, single);
  alignas(64) uint8_t last[2 * kMaxBlockSize];
  if (rest.size != 0) std::memcpy(last, rest.data, rest.size);
  if (suffix.size != 0) std::memcpy(last + rest.size, suffix.bytes, sizeof suffix.bytes);
  single.absorb(scheme, state, last, add_padding(scheme, last, rest.size + suffix.size));
  write_digest(scheme, state, digest, digest_size, single);
  if (secret) {
    wipe(&state, sizeof state);
    wipe(last, rest.size);
  }
}

}  // namespace manylane::serial
