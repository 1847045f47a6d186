// FORS (FIPS 205, section 8): the items of its steps. Nodes are numbered across a key's trees.
#pragma once

#include "kernels/slh_dsa/batch.hpp"

namespace manylane::slh_dsa::fors {

// A leaf is the end of a chain of one hash, from its secret.
MANYLANE_INLINE CallForm leaf_form() {
  return {1, Address::type_change(AddressType::fors_tree, AddressType::fors_secret)};
}

// One of the trees of all the batch's signatures.
struct Tree {
  const Batch& batch;
  uint32_t signature;
  uint32_t number;
  uint32_t pick;

  MANYLANE_INLINE Tree(const Batch& batch, uint32_t index)
      : batch(batch),
        signature(index / batch.set.fors_trees),
        number(index % batch.set.fors_trees),
        pick(batch.records[signature].picks[number]) {}

  [[nodiscard]] MANYLANE_INLINE Address address(uint32_t height, uint32_t index) const {
    return Address::of(AddressType::fors_tree, batch.leaf(signature, 0), height,
                       (number << (batch.set.fors_height - height)) + index);
  }
  [[nodiscard]] MANYLANE_INLINE const uint8_t* public_seed() const {
    return batch.records[signature].public_key;
  }
  // Where in a signature the picked secret lies. Its siblings follow it.
  [[nodiscard]] MANYLANE_INLINE uint32_t start() const { return batch.set.fors_start(number); }
};

MANYLANE_INLINE Call leaf(const Batch& batch, uint32_t item) {
  const Parameters& set = batch.set;
  const Tree tree(batch, item >> set.fors_height);
  const uint32_t index = item & ((1U << set.fors_height) - 1);
  return {tree.address(0, index),
          tree.public_seed(),
          batch.secret_seed(tree.signature),
          batch.values + set.bytes(item),
          nullptr,
          index == tree.pick ? batch.written(tree.signature, tree.start()) : nullptr,
          kSecretSeed};
}

// A node replaces its left child, since the largest keys have 11 MiB of leaves. So this also copies
// a child that belongs in the signature.
MANYLANE_INLINE Call node(const Batch& batch, uint32_t height, uint32_t item) {
  const Parameters& set = batch.set;
  const Tree tree(batch, item >> (set.fors_height - height));
  const uint32_t index = item & ((1U << (set.fors_height - height)) - 1);
  uint8_t* const left = batch.values + set.bytes(size_t{item} << height);
  const uint8_t* const right = left + set.bytes(size_t{1} << (height - 1));
  if (index == tree.pick >> height) {
    batch.copy_value(batch.written(tree.signature, tree.start() + height),
                     (tree.pick >> (height - 1)) % 2 == 0 ? right : left);
  }
  return {tree.address(height, index), tree.public_seed(), left,
          height == set.fors_height ? batch.fors_roots + set.bytes(item) : left, right};
}

MANYLANE_INLINE void address_key(const Batch& batch, uint32_t signature) {
  batch.write_prefix(signature, signature,
                     Address::of(AddressType::fors_roots, batch.leaf(signature, 0)));
}

// ---- Verifying ----

MANYLANE_INLINE Call picked_leaf(const Batch& batch, uint32_t item) {
  const Tree tree(batch, item);
  return {tree.address(0, tree.pick), tree.public_seed(), batch.given(tree.signature, tree.start()),
          batch.fors_roots + batch.set.bytes(item)};
}

MANYLANE_INLINE Call node_on_path(const Batch& batch, uint32_t height, uint32_t item) {
  const Tree tree(batch, item);
  return batch.climb(tree.signature, tree.address(height, tree.pick >> height),
                     batch.fors_roots + batch.set.bytes(item), tree.pick >> (height - 1),
                     tree.start() + height);
}

}  // namespace manylane::slh_dsa::fors
