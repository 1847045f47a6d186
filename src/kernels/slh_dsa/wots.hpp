// WOTS+ (FIPS 205, section 5): the items of its steps.
#pragma once

#include "kernels/slh_dsa/batch.hpp"

namespace manylane::slh_dsa::wots {

MANYLANE_INLINE CallForm form() {
  return {kChainEnd, Address::type_change(AddressType::wots_hash, AddressType::wots_secret)};
}

// The position at which a chain signs `value`: a nibble of it, or of its checksum.
MANYLANE_INLINE int digit(const Parameters& set, const uint8_t* value, uint32_t chain) {
  if (chain < 2 * set.n) return value[chain / 2] >> (chain % 2 == 0 ? 4 : 0) & 15;
  constexpr uint64_t kOnes = 0x0101'0101'0101'0101;
  uint32_t checksum = 2 * set.n * kChainEnd;
  for (size_t at = 0; at < set.n; at += 8) {
    const uint64_t word = load_word(value + at);
    checksum -= ((word & 15 * kOnes) + (word >> 4 & 15 * kOnes)) * kOnes >> 56;
  }
  return static_cast<int>(checksum >> 4 * (set.chains() - 1 - chain) & 15);
}

// One of the key pairs that a batch grows.
struct KeyPair {
  uint32_t signature;
  Leaf leaf;
  bool signs;

  MANYLANE_INLINE KeyPair(const Batch& batch, uint32_t index)
      : signature(index / batch.leaves_grown()) {
    const Parameters& set = batch.set;
    const uint32_t own = index - signature * batch.leaves_grown();
    if (batch.task == Task::grow_top_tree) {
      leaf = {set.layers - 1, own, 0};
      signs = false;
      return;
    }
    leaf = batch.leaf(signature, own >> set.height);
    const uint32_t pair = leaf.layer == set.layers - 1 ? leaf.pair : own & (set.leaves() - 1);
    signs = pair == leaf.pair;
    leaf.pair = pair;
  }
};

MANYLANE_INLINE uint8_t* trail(const Batch& batch, uint32_t signature, uint32_t layer,
                               uint32_t chain) {
  const Parameters& set = batch.set;
  const size_t index = (size_t{signature} * set.layers + layer) * set.chains() + chain;
  return batch.trails + set.bytes(index * kChainEnd);
}

// What a key will sign is not known until the tree below it has its root, so its chains are kept.
MANYLANE_INLINE Call whole_chain(const Batch& batch, uint32_t item) {
  const uint32_t chain = item % batch.set.chains();
  const KeyPair key(batch, item / batch.set.chains());
  return {Address::of(AddressType::wots_hash, key.leaf, chain),
          batch.records[key.signature].public_key,
          batch.secret_seed(key.signature),
          batch.values + batch.set.bytes(item),
          nullptr,
          key.signs ? trail(batch, key.signature, key.leaf.layer, chain) : nullptr,
          kSecretSeed};
}

MANYLANE_INLINE void address_grown_key(const Batch& batch, uint32_t item) {
  const KeyPair key(batch, item);
  batch.write_prefix(item, key.signature, Address::of(AddressType::wots_key, key.leaf));
}

MANYLANE_INLINE const uint8_t* signing_value(const Batch& batch, uint32_t signature, Leaf leaf,
                                             uint32_t chain, const uint8_t* signed_value) {
  const Parameters& set = batch.set;
  const int position = digit(set, signed_value, chain);
  if (position < kChainEnd) return trail(batch, signature, leaf.layer, chain) + set.bytes(position);
  const size_t key = size_t{signature} * batch.leaves_grown() + size_t{leaf.layer} * set.leaves() +
                     (leaf.layer == set.layers - 1 ? 0 : leaf.pair);
  return batch.values + set.bytes(key * set.chains() + chain);
}

// ---- Verifying ----

MANYLANE_INLINE int given_position(const Batch& batch, uint32_t item) {
  const Parameters& set = batch.set;
  return digit(set, batch.roots + set.bytes(item / set.chains()), item % set.chains());
}

MANYLANE_INLINE Call rest_of_chain(const Batch& batch, uint32_t layer, uint32_t item) {
  const Parameters& set = batch.set;
  const uint32_t signature = item / set.chains();
  const uint32_t chain = item % set.chains();
  return {Address::of(AddressType::wots_hash, batch.leaf(signature, layer), chain),
          batch.records[signature].public_key,
          batch.given(signature, set.xmss_start(layer) + chain),
          batch.values + set.bytes(item),
          nullptr,
          nullptr,
          given_position(batch, item)};
}

// Those of all layers, one layer after another.
MANYLANE_INLINE void address_given_key(const Batch& batch, uint32_t item) {
  const auto count = static_cast<uint32_t>(batch.count());
  const Leaf leaf = batch.leaf(item % count, item / count);
  batch.write_prefix(item, item % count, Address::of(AddressType::wots_key, leaf));
}

}  // namespace manylane::slh_dsa::wots
