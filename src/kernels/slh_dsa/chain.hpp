// SLH-DSA's one-block hashes: a chain in each lane, or a tree's node in each lane.
//
// As in kernels/chain.hpp, the loop is written once for a core, a SIMD vector and a GPU, and values
// keep the lanes' own form from the first hash to the last. The Hasher has a Call for each lane:
//   Lanes                        a lane type, whose Vector has the operator ^=
//   any(bits)                    the OR of bits(call) over all lanes
//   load<count>(words, from)     from the bytes at from(call)
//   load_address(words)
//   store<count>(to, words)      to the bytes at to(call), unless that is null
//   hash<count>(block, digest)   SHAKE256 of some words, of which the last is the pad byte
#pragma once

#include "kernels/slh_dsa/address.hpp"
#include "kernels/slh_dsa/parameters.hpp"

namespace manylane::slh_dsa {

// The position before a chain's first value, which is derived from SK.seed.
inline constexpr int kSecretSeed = -1;

// What one lane is to do.
struct Call {
  Address address;
  const uint8_t* public_seed;
  const uint8_t* input;  // a chain's value at `start`, or a node's left child
  uint8_t* output;
  const uint8_t* right_child;
  uint8_t* trail;  // unless null, gets each value of a chain from position 0 but the last
  int start;
};

// What all calls of a step have in common.
struct CallForm {
  static constexpr int kNodes = 0;

  int end = kNodes;               // the position at which chains end
  uint64_t secret_type_change{};  // from a chain's address to that of its secret
};

// For a CPU back end. Chains that start at the same position should stand together.
struct Calls {
  size_t n;
  CallForm form;
  const Call* calls;
  size_t count;
};

// The block is PK.seed, the address, one or two values of `n` words each, and the pad byte.
template <int n, class Hasher, class Vector, int count>
MANYLANE_INLINE void begin_block(Hasher& hasher, Vector (&block)[count]) {
  hasher.template load<n>(block, [](const Call& call) { return call.public_seed; });
  hasher.load_address(block + n);
  block[count - 1] = Hasher::Lanes::broadcast(kShake256.pad_byte);
}

template <int n, class Hasher, class Vector, int count>
MANYLANE_INLINE void run_nodes(Hasher& hasher, Vector (&block)[count]) {
  Vector* const left = block + n + Address::kWords;
  begin_block<n>(hasher, block);
  hasher.template load<n>(left, [](const Call& call) { return call.input; });
  hasher.template load<n>(left + n, [](const Call& call) { return call.right_child; });
  hasher.template hash<n>(block, left);
  hasher.template store<n>([](const Call& call) { return call.output; }, left);
}

// All lanes are at the same position. One whose chain starts later hashes in vain until then.
template <int n, class Hasher, class Vector, int count>
MANYLANE_INLINE void run_chains(const CallForm& form, Hasher& hasher, Vector (&block)[count]) {
  using L = typename Hasher::Lanes;
  constexpr uint32_t kHasTrail = 1U << 31;
  const auto bit_of = [](int position) { return 1U << (position - kSecretSeed); };
  const uint32_t events = hasher.any([&](const Call& call) {
    return bit_of(call.start) | (call.trail != nullptr ? kHasTrail : 0);
  });
  Vector* const address = block + n;
  Vector* const value = address + Address::kWords;
  begin_block<n>(hasher, block);

  int first = kSecretSeed;
  while ((events & bit_of(first)) == 0) ++first;
  int in_address = 0;
  MANYLANE_KEEP_ROLLED
  for (int at = first; at <= form.end; ++at) {
    if ((events & bit_of(at)) != 0) {
      // The chains that are under way wait in memory while the others join them.
      const auto parked = [&](const Call& call) { return call.start < at ? call.output : nullptr; };
      if (at != first) hasher.template store<n>(parked, value);
      hasher.template load<n>(
          value, [&](const Call& call) { return call.start < at ? call.output : call.input; });
    }
    if (at == form.end) break;
    if (at <= 0 && first == kSecretSeed) {
      address[Address::kTypeWord] ^= L::broadcast(form.secret_type_change);
    }
    if (at > 0) {
      address[Address::kPositionWord] ^= L::broadcast(Address::position(at ^ in_address));
      in_address = at;
    }
    if (at >= 0 && (events & kHasTrail) != 0) {
      hasher.template store<n>(
          [&](const Call& call) {
            return call.trail != nullptr ? call.trail + 8 * n * at : nullptr;
          },
          value);
    }
    hasher.template hash<n>(block, value);
  }
  hasher.template store<n>([](const Call& call) { return call.output; }, value);
}

template <int n, bool are_nodes, class Hasher>
MANYLANE_INLINE void run_calls(const CallForm& form, Hasher& hasher) {
  typename Hasher::Lanes::Vector block[(are_nodes ? 3 : 2) * n + Address::kWords + 1] = {};
  if constexpr (are_nodes) {
    run_nodes<n>(hasher, block);
  } else {
    run_chains<n>(form, hasher, block);
  }
}

// Calls visit<n, are_nodes>(), with n in words. It is host code, also under CUDA.
template <class Visit>
void with_call_shape(size_t n, const CallForm& form, Visit visit) {
  const auto visit_form = [&]<int words>() {
    form.end == CallForm::kNodes ? visit.template operator()<words, true>()
                                 : visit.template operator()<words, false>();
  };
  if (n == 16) return visit_form.template operator()<2>();
  n == 24 ? visit_form.template operator()<3>() : visit_form.template operator()<4>();
}

}  // namespace manylane::slh_dsa
