// A named function with all of its parameters, reduced to what its jobs need.
#pragma once

#include <manylane/hash.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/options.hpp"

namespace manylane::hash {

enum class Construction : uint8_t {
  plain,  // one job: LSH, SHA-3, Keccak, SHAKE, TurboSHAKE, cSHAKE and KMAC
  hmac,
  tuple,
  kt,
  parallel_hash,
  li,
};

// The leaves of KT and ParallelHash.
struct Chunking {
  static constexpr size_t kKtChunkSize = 8192;

  Scheme scheme{};
  size_t chunk_size = 0;
  size_t value_size = 0;
  Suffix prefix;              // what ParallelHash's final node starts with: the encoded chunk size
  std::vector<uint8_t> tail;  // what KT appends to the message: C and its encoded length
};

// A KT message that fits the first chunk has no tree: it is one plain hash.
struct SingleNode {
  size_t limit = 0;  // messages shorter than this need only `suffix` after them
  Scheme scheme{};
  Suffix suffix;
};

struct LiShape {
  static constexpr size_t kValueSize = 72;
  static constexpr Scheme kLeaf{Primitive::keccak, 24, 0x02, 128};
  static constexpr Scheme kInner{Primitive::keccak, 24, 0x05, 128};
  using Value = std::array<uint8_t, kValueSize>;

  size_t height = 0;
  size_t degree = 0;
  size_t block_size = 0;
  size_t leaves = 0;
  std::vector<Value> empty;  // the value of an empty subtree, for each level below the final node
};

class Tree;

// Share it as const. In a tree, `scheme`, `start` and `suffix` are those of the final node.
struct Algorithm {
  // Throws MANYLANE_ERROR_ALGORITHM, _ARGUMENT or _LIMIT.
  explicit Algorithm(std::string_view name, const manylane_parameters& parameters = {});
  Algorithm(const Algorithm&) = default;
  Algorithm& operator=(const Algorithm&) = default;
  ~Algorithm();

  [[nodiscard]] bool has(unsigned trait) const { return (traits & trait) != 0; }
  [[nodiscard]] bool lacks_key() const { return has(MANYLANE_TRAIT_KEYED) && !has_key; }

  // Throws if this is a MAC that was made without a key.
  void require_key() const;

  // Throws unless this can hash a file: it has its key, and how the input is split does not count.
  void require_fit_for_files() const;

  Construction construction = Construction::plain;
  unsigned traits = 0;
  bool has_key = false;
  bool has_empty_key = false;
  bool allows_hmac = false;  // LSH and SHA-3
  size_t digest_size = 0;
  Scheme scheme{};
  Suffix suffix;
  State start{};  // after cSHAKE's header and the key, where there are any
  State outer{};  // HMAC's second keyed state
  Chunking chunking;
  SingleNode single_node;
  LiShape li;
  std::shared_ptr<const Tree> tree;  // null unless it is one
  std::string name;                  // in lower case, with every parameter spelled out
  std::string custom;                // this and the next are kept for a saved hash
  std::string function_name;
};

// The names, with default parameters left out. Null past the last.
const char* algorithm_list(size_t index);

}  // namespace manylane::hash
