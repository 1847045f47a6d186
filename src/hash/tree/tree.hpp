// A tree hash in three steps, each of which takes many messages at once so as to fill the lanes.
// Buffers lie at options.place.
#pragma once

#include <span>

#include "hash/algorithm.hpp"
#include "hash/tree/tree_stream.hpp"
#include "runtime/placement.hpp"

namespace manylane::hash {

// One level of several trees.
struct Level {
  runtime::Buffer storage;
  std::vector<runtime::Target> values;  // where each tree's lie in it
};

class Tree {
 public:
  explicit Tree(const Algorithm& algorithm) : algorithm_(algorithm) {}
  virtual ~Tree() = default;

  [[nodiscard]] virtual Level leaves(std::span<const Bytes> messages,
                                     const runtime::Options& options) const = 0;

  // From the leaves up to the input of the final nodes.
  [[nodiscard]] virtual Level combine(Level level, const runtime::Options& options) const = 0;

  // Writes `size` bytes for each tree, one after another.
  virtual void finish(const Level& top, uint8_t* digests, size_t size,
                      const runtime::Options& options) const = 0;

  // About the memory that the three steps need for such a message.
  [[nodiscard]] virtual size_t scratch_size(size_t message_size) const = 0;
  [[nodiscard]] virtual size_t most_leaves() const { return SIZE_MAX; }

  // One message on all lanes and cores. Override it if the steps can overlap.
  virtual void hash(Bytes message, uint8_t* digest, size_t size,
                    const runtime::Options& options) const;

  // Any number of messages, in bounded memory.
  void hash_batch(const Messages& messages, uint8_t* digests,
                  const runtime::Options& options) const;

  // For a message that arrives in pieces. The tree must outlive it. Only a tree that has a name,
  // and so can be given to a Hasher, needs one.
  [[nodiscard]] virtual std::unique_ptr<TreeStream> stream(
      const runtime::Options& /*options*/) const {
    return nullptr;
  }

  [[nodiscard]] const Algorithm& algorithm() const { return algorithm_; }

 private:
  Algorithm algorithm_;
};

std::shared_ptr<const Tree> make_chunk_tree(const Algorithm& algorithm);
std::shared_ptr<const Tree> make_li_tree(const Algorithm& algorithm);

}  // namespace manylane::hash
