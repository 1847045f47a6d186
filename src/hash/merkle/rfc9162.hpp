// The tree of RFC 9162, section 2.1, over any hash of fixed length.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "hash/algorithm.hpp"
#include "hash/merkle/tree.hpp"
#include "runtime/progress.hpp"

namespace manylane::merkle {

// Level k has the size >> k nodes whose subtrees are complete. Appending never changes those.
class Rfc9162Tree final : public Tree {
 public:
  // Without `keeps_nodes`, all that needs more than the root throws MANYLANE_ERROR_STATE.
  Rfc9162Tree(const hash::Algorithm& hash, bool keeps_nodes);

  // The entries lie at options.place. If this throws, the tree is as it was.
  void append(const Messages& entries, const runtime::Options& options);

  [[nodiscard]] uint64_t size() const override { return frontier_.size; }
  [[nodiscard]] std::string_view root() const override { return edge_.back(); }
  [[nodiscard]] std::string leaf(uint64_t index) const override;
  void write_proofs(const Proofs& proofs) const override;
  [[nodiscard]] std::string consistency_proof(uint64_t old_size) const;

 private:
  static constexpr size_t kLevels = 64;

  // For each set bit of the size, the last node of that level, which awaits its sibling.
  struct Frontier {
    uint64_t size = 0;
    std::array<std::string, kLevels> peaks;
  };

  // For each level, the node over the leaves that no complete node there covers, or else "".
  // The last is the root.
  using Edge = std::array<std::string, kLevels + 1>;

  std::vector<uint8_t*> reserve(uint64_t new_size, int device);
  void grow(Frontier& frontier, const Messages& entries, std::span<uint8_t* const> ends,
            runtime::Progress& progress, const runtime::Options& options) const;
  void grow_in_scratch(Frontier& frontier, const Messages& entries, runtime::Progress& progress,
                       const runtime::Options& options) const;
  [[nodiscard]] Edge fold(const Frontier& frontier, const runtime::Options& options) const;

  void require_nodes() const;

  // The nodes from `begin` up to `end` that the level has, the one on the edge included.
  [[nodiscard]] std::string nodes(size_t level, uint64_t begin, uint64_t end) const;

  hash::Algorithm hash_;
  bool keeps_nodes_;
  Frontier frontier_;
  Edge edge_;
  std::vector<runtime::Buffer> levels_;
  int device_ = MANYLANE_HOST;  // of the levels
};

struct Head {
  std::string_view root;
  uint64_t size;
};

// These return if the proof holds, and otherwise reject it. All lies in host memory.
void verify_inclusion(const hash::Algorithm& hash, Head head, uint64_t index,
                      std::string_view entry, std::string_view proof,
                      const runtime::Options& options);
void verify_consistency(const hash::Algorithm& hash, Head old_head, Head head,
                        std::string_view proof, const runtime::Options& options);

}  // namespace manylane::merkle
