// What the back-end contract promises, in terms of the plain references.
#pragma once

#include "kernels/contract.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {

inline constexpr Scheme kSchemes[] = {
    {Primitive::keccak, 24, 0x06, 72},  {Primitive::keccak, 24, 0x06, 104},
    {Primitive::keccak, 24, 0x02, 128}, {Primitive::keccak, 24, 0x06, 136},
    {Primitive::keccak, 24, 0x01, 144}, {Primitive::keccak, 24, 0x1f, 168},
    {Primitive::keccak, 12, 0x7f, 136}, {Primitive::keccak, 12, 0x0b, 168},
    {Primitive::lsh256, 0, 0x80, 128},  {Primitive::lsh512, 0, 0x80, 256},
};

inline std::string describe(const Scheme& scheme) {
  if (scheme.primitive != Primitive::keccak) return "LSH-" + std::to_string(2 * scheme.block_size);
  return "Keccak at rate " + std::to_string(scheme.block_size) + " with " +
         std::to_string(scheme.rounds) + " rounds";
}

// The part of a state that the scheme uses.
inline std::span<uint8_t> used_bytes(const Scheme& scheme, State& state) {
  const size_t size = scheme.primitive == Primitive::keccak ? 200 : scheme.block_size / 2;
  return {reinterpret_cast<uint8_t*>(state.words), size};
}

inline State random_state(const Scheme& scheme, Random& random) {
  State state{};
  random.fill(state.words, used_bytes(scheme, state).size());
  return state;
}

inline State model_absorb(const Scheme& scheme, State state, View blocks) {
  const std::span<uint8_t> bytes = used_bytes(scheme, state);
  for (; !blocks.empty(); blocks = blocks.subspan(scheme.block_size)) {
    if (scheme.primitive == Primitive::keccak) {
      for (size_t i = 0; i < scheme.block_size; ++i) bytes[i] ^= blocks[i];
      reference::keccak_p(bytes, scheme.rounds);
    } else {
      reference::lsh_compress(bytes, blocks.first(scheme.block_size));
    }
  }
  return state;
}

inline Data model_digest(const Scheme& scheme, State state, Data message, size_t size) {
  message.push_back(scheme.pad_byte);
  while (message.size() % scheme.block_size != 0) message.push_back(0);
  if (scheme.primitive == Primitive::keccak) message.back() ^= 0x80;
  state = model_absorb(scheme, state, message);

  const std::span<uint8_t> bytes = used_bytes(scheme, state);
  Data digest;
  if (scheme.primitive == Primitive::keccak) {
    for (; digest.size() < size; reference::keccak_p(bytes, scheme.rounds)) {
      append(digest, bytes.first(scheme.block_size));
      if (digest.size() >= size) break;
    }
  } else {
    digest = reference::lsh_fold(bytes);
  }
  digest.resize(size);
  return digest;
}

}  // namespace manylane::test
