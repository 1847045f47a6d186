// XMSS (FIPS 205, section 6): the items of its steps.
#pragma once

#include "kernels/slh_dsa/wots.hpp"

namespace manylane::slh_dsa::xmss {

MANYLANE_INLINE Address node_address(Leaf leaf, uint32_t height, uint32_t index) {
  return Address::of(AddressType::tree, {leaf.layer, 0, leaf.tree}, height, index);
}

// Where a node above the leaves lies among those of its tree.
MANYLANE_INLINE uint32_t rank(const Parameters& set, uint32_t height, uint32_t index) {
  return (set.leaves() >> height) - 1 + index;
}

// A node of one of the trees that are grown for a signature.
MANYLANE_INLINE uint8_t* grown_node(const Batch& batch, size_t signature, size_t tree,
                                    uint32_t height, uint32_t index) {
  const Parameters& set = batch.set;
  if (height == 0) {
    return batch.leaves + set.bytes(signature * batch.leaves_grown() + tree * set.leaves() + index);
  }
  const size_t earlier_trees = signature * batch.trees_grown() + tree;
  return batch.nodes + set.bytes(earlier_trees * (set.leaves() - 1) + rank(set, height, index));
}

MANYLANE_INLINE Call node(const Batch& batch, uint32_t height, uint32_t item) {
  const Parameters& set = batch.set;
  const uint32_t index = item & ((set.leaves() >> height) - 1);
  const uint32_t earlier_trees = item >> (set.height - height);
  const uint32_t signature = earlier_trees / batch.trees_grown();
  const uint32_t tree = earlier_trees % batch.trees_grown();
  const Leaf leaf = batch.leaf(signature, batch.task == Task::sign ? tree : set.layers - 1);
  const uint8_t* const left = grown_node(batch, signature, tree, height - 1, 2 * index);
  return {node_address(leaf, height, index), batch.records[signature].public_key, left,
          grown_node(batch, signature, tree, height, index), left + set.n};
}

MANYLANE_INLINE const uint8_t* sibling(const Batch& batch, uint32_t signature, Leaf leaf,
                                       uint32_t height) {
  const Parameters& set = batch.set;
  const uint32_t index = leaf.pair >> height ^ 1;
  if (leaf.layer < set.layers - 1) return grown_node(batch, signature, leaf.layer, height, index);
  return batch.top_tree(signature) +
         set.bytes(height == 0 ? index : set.leaves() + rank(set, height, index));
}

// One value of one of a signature's XMSS signatures.
MANYLANE_INLINE void write_value(const Batch& batch, uint32_t item) {
  const Parameters& set = batch.set;
  const uint32_t index = item % (set.chains() + set.height);
  const uint32_t earlier_trees = item / (set.chains() + set.height);
  const uint32_t signature = earlier_trees / set.layers;
  const Leaf leaf = batch.leaf(signature, earlier_trees % set.layers);
  const uint8_t* const signed_value =
      leaf.layer == 0 ? batch.roots + set.bytes(signature)
                      : grown_node(batch, signature, leaf.layer - 1, set.height, 0);
  batch.copy_value(batch.written(signature, set.xmss_start(leaf.layer) + index),
                   index < set.chains()
                       ? wots::signing_value(batch, signature, leaf, index, signed_value)
                       : sibling(batch, signature, leaf, index - set.chains()));
}

// ---- Verifying ----

MANYLANE_INLINE Call node_on_path(const Batch& batch, uint32_t layer, uint32_t height,
                                  uint32_t signature) {
  const Parameters& set = batch.set;
  const Leaf leaf = batch.leaf(signature, layer);
  return batch.climb(signature, node_address(leaf, height, leaf.pair >> height),
                     batch.roots + set.bytes(signature), leaf.pair >> (height - 1),
                     set.xmss_start(layer) + set.chains() + height - 1);
}

}  // namespace manylane::slh_dsa::xmss
