#include "hash/tree/tree.hpp"

#include <algorithm>

#include "runtime/hash.hpp"
#include "runtime/split.hpp"

namespace manylane::hash {

void Tree::hash(Bytes message, uint8_t* digest, size_t size,
                const runtime::Options& options) const {
  finish(combine(leaves({&message, 1}, options), options.quiet()), digest, size, options.quiet());
}

void Tree::hash_batch(const Messages& messages, uint8_t* digests,
                      const runtime::Options& options) const {
  const size_t size = algorithm_.digest_size;
  const SingleNode& single = algorithm_.single_node;
  const HashJob single_nodes{single.scheme, {}, nullptr, messages, single.suffix, digests, size};
  if (single.limit != 0 && runtime::none_longer(messages, single.limit - 1, options)) {
    return runtime::run(single_nodes, options);
  }
  const auto work = [&](size_t first, std::span<const Bytes> slice, const runtime::Options& part) {
    uint8_t* const output = digests + first * size;
    if (std::ranges::max(slice, {}, &Bytes::size).size < single.limit) {
      runtime::run(single_nodes.slice(first, first + slice.size()), part);
    } else if (slice.size() == 1) {
      hash(slice[0], output, size, part);
    } else {
      finish(combine(leaves(slice, part.quiet()), part.quiet()), output, size, part.quiet());
    }
  };
  runtime::for_each_slice_of_trees(
      messages, [&](size_t length) { return scratch_size(length); }, most_leaves(), options, work);
}

}  // namespace manylane::hash
