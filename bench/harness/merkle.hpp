// Merkle trees, as the benchmarks build and check them.
#pragma once

#include "harness/library.hpp"

namespace manylane::bench {

using MerkleTree = std::unique_ptr<manylane_merkle, Release<manylane_merkle_free>>;

inline MerkleTree make_tree(const Hash& hash, unsigned flags, const manylane_batch& entries,
                            const Options& options) {
  manylane_merkle* made = nullptr;
  check(manylane_merkle_new(hash.get(), flags, &made));
  MerkleTree tree(made);
  check(manylane_merkle_append(made, &entries, options.get()));
  return tree;
}

inline Buffer root_of(const MerkleTree& tree) {
  const manylane_span root = manylane_merkle_root(tree.get());
  const auto* const bytes = static_cast<const uint8_t*>(root.data);
  return {bytes, bytes + root.size};
}

}  // namespace manylane::bench
