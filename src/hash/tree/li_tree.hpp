// The leaf-interleaved tree, which docs/algorithms.md defines.
//
// A message shorter than a stripe (a block for every leaf) leaves the last leaves empty. Nothing is
// computed for them, nor for the nodes above them alone: LiShape::empty has their values.
#pragma once

#include "hash/tree/tree.hpp"

namespace manylane::hash {

// The leaves that such a message reaches.
inline size_t used_leaves(const LiShape& li, uint64_t message_size) {
  return lesser(divide_up(message_size, li.block_size), li.leaves);
}

// Those leaves as the messages of a job.
Messages leaves_of(const LiShape& li, Bytes message);

// Makes room for values of these sizes at level `height`, counted from the leaves. After each
// tree's stand the empty values that complete its last parent.
Level new_level(const LiShape& li, size_t height, std::vector<runtime::Target> values,
                const runtime::Options& options);

std::unique_ptr<TreeStream> make_li_stream(const Tree& tree);

}  // namespace manylane::hash
