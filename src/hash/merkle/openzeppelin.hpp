// The trees of OpenZeppelin's merkle-tree library, whose proofs its MerkleProof.sol verifies.
// They are sorted and kept in host memory, wherever the hashing runs.
#pragma once

#include "hash/merkle/abi.hpp"
#include "hash/merkle/tree.hpp"

namespace manylane::merkle {

// Writes the leaf of each row. That of a simple tree is the row's one bytes32.
void hash_leaves(Table table, bool is_simple, uint8_t* leaves, const runtime::Options& options);

// Orders leaves as unsigned byte strings, stably, on all cores.
// Fewer than 2^32 leaves. Copies the leaf of rank r to just before sorted_end - 32 * r, and so in
// falling order, and writes each leaf's rank.
void sort_leaves(const uint8_t* leaves, size_t count, uint8_t* sorted_end, uint32_t* ranks,
                 const runtime::Options& options);

// An array of 2 * size - 1 nodes, with the root first and the leaves last, in falling order of
// rank. The children of node i are 2i + 1 and 2i + 2.
class OpenZeppelinTree final : public Tree {
 public:
  struct Multiproof {
    std::string hashes;
    std::string flags;
  };

  // Gives a row's rank, which no other row has.
  using Rank = FunctionRef<uint32_t(size_t row)>;

  // Without `rank`, the leaves are sorted.
  OpenZeppelinTree(Table table, bool is_simple, const Rank* rank, const runtime::Options& options);

  [[nodiscard]] uint64_t size() const override { return size_; }
  [[nodiscard]] std::string_view root() const override { return node(0); }
  [[nodiscard]] std::string leaf(uint64_t index) const override {
    return std::string(node(position(index)));
  }
  void write_proofs(const Proofs& proofs) const override;

  // Puts the indices into the verifier's order.
  [[nodiscard]] Multiproof multiproof(std::span<uint64_t> indices) const;

  // The first index that has the leaf, or else size().
  [[nodiscard]] uint64_t find(std::string_view leaf) const;

  [[nodiscard]] std::string_view node(size_t position) const {
    return as_text({slot(position + 1), kWordSize});
  }
  [[nodiscard]] size_t position(size_t index) const {
    return 2 * size_ - 2 - ranks_.data<uint32_t>()[index];
  }
  [[nodiscard]] bool is_simple() const { return is_simple_; }
  [[nodiscard]] const std::vector<std::string>& types() const { return types_; }

 private:
  // Node i lies in slot i + 1, so that siblings share a cache line.
  [[nodiscard]] uint8_t* slot(size_t index) const { return slots_.data() + index * kWordSize; }

  void hash_parents(size_t begin, size_t end, const runtime::Options& options);

  size_t size_;
  bool is_simple_;
  std::vector<std::string> types_;
  runtime::Buffer slots_;
  runtime::Buffer ranks_;
};

// These return if the proof holds, and otherwise reject it.
void verify_leaf(std::string_view root, std::string_view leaf, std::string_view proof,
                 const runtime::Options& options);
void verify_multiproof(std::string_view root, std::string_view leaves, std::string_view proof,
                       std::string_view flags, const runtime::Options& options);

}  // namespace manylane::merkle
