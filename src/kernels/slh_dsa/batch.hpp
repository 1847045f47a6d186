// A batch of SLH-DSA operations, on the terms of kernels/contract.hpp.
//
// src/sign takes a batch through steps. A step is many independent items, such as every chain of
// every tree of every signature, and this folder says what item i of each step is.
#pragma once

#include "kernels/slh_dsa/chain.hpp"

namespace manylane::slh_dsa {

// A GPU has no unaligned access, and a caller's keys and signatures may lie anywhere. The bytes are
// spelled out, since nvcc 13 merges a memcpy with the aligned access beside it, and keeps the
// latter.
MANYLANE_INLINE uint64_t load_word(const uint8_t* from) {
#ifdef __CUDA_ARCH__
  if (reinterpret_cast<uintptr_t>(from) % 8 == 0) return *reinterpret_cast<const uint64_t*>(from);
  uint64_t word = 0;
  MANYLANE_KEEP_ROLLED
  for (int i = 7; i >= 0; --i) word = word << 8 | from[i];
  return word;
#else
  return load<uint64_t>(from);
#endif
}

MANYLANE_INLINE void store_word(uint8_t* to, uint64_t word) {
#ifdef __CUDA_ARCH__
  if (reinterpret_cast<uintptr_t>(to) % 8 == 0)
    return void(*reinterpret_cast<uint64_t*>(to) = word);
  MANYLANE_KEEP_ROLLED
  for (int i = 0; i < 8; ++i, word >>= 8) to[i] = static_cast<uint8_t>(word);
#else
  store(to, word);
#endif
}

enum class Task : uint8_t {
  grow_top_tree,  // of one key, which is PK.seed, a place for PK.root, and SK.seed
  sign,           // a key is PK, SK.seed and the top tree, and a given signature is R alone
  verify,         // keys and signatures may have any size; the output is a byte, 1 or 0
};

// What the steps need to know of one signature.
struct Record {
  uint8_t public_key[2 * kMostValueSize];
  const uint8_t* key;    // where it lies in the batch
  const uint8_t* given;  // the signature to verify; null if it or its key has the wrong size
  uint64_t tree;
  uint32_t pair;
  uint16_t picks[kMostForsTrees];
};

// All of its steps' items can be counted in 32 bits.
struct Batch {
  Parameters set;
  Task task;
  Messages keys;
  Messages signatures;
  Messages digests;
  uint8_t* output = nullptr;

  // Scratch, each with an equal part for each signature.
  Record* records = nullptr;
  uint8_t* values = nullptr;    // the FORS trees, and later the ends of the WOTS+ chains
  uint8_t* trails = nullptr;    // secret: the chains of the WOTS+ keys that sign
  uint8_t* prefixes = nullptr;  // PK.seed and an address, for the hashes that take many blocks
  uint8_t* leaves = nullptr;    // of the XMSS trees
  uint8_t* nodes = nullptr;     // above those leaves, with each tree's root first
  uint8_t* fors_roots = nullptr;
  uint8_t* roots = nullptr;   // the FORS key; in verifying, the node that has been reached
  uint32_t* order = nullptr;  // for a GPU to sort the chains of a ragged step

  [[nodiscard]] MANYLANE_INLINE size_t count() const { return keys.count; }

  [[nodiscard]] MANYLANE_INLINE size_t output_size() const {
    if (task == Task::grow_top_tree) return set.xmss_tree_size();
    return task == Task::sign ? set.signature_size() : 1;
  }

  // Signing computes the trees below the top one, and of that only the leaf that signs.
  [[nodiscard]] MANYLANE_INLINE uint32_t trees_grown() const {
    return task == Task::sign ? set.layers - 1 : 1;
  }
  [[nodiscard]] MANYLANE_INLINE uint32_t leaves_grown() const {
    return trees_grown() * set.leaves() + (task == Task::sign ? 1 : 0);
  }

  [[nodiscard]] Batch slice(size_t begin, size_t end) const {
    return {set,
            task,
            keys.slice(begin, end),
            signatures.slice(begin, end),
            digests.slice(begin, end),
            output + begin * output_size()};
  }

  // For each signature.
  [[nodiscard]] size_t scratch_size() const {
    size_t total = sizeof(Record) + (set.chains() + 1) * sizeof *order;
    each_scratch([&](uint8_t* Batch::* /*part*/, size_t size) { total += size; });
    return total;
  }

  // `scratch` is aligned to 8 bytes.
  void use_scratch(uint8_t* scratch) {
    records = reinterpret_cast<Record*>(scratch);
    scratch += count() * sizeof(Record);
    each_scratch([&](uint8_t* Batch::*part, size_t size) {
      this->*part = scratch;
      scratch += count() * size;
    });
    order = reinterpret_cast<uint32_t*>(scratch);
    if (task != Task::grow_top_tree) return;
    leaves = output;
    nodes = output + set.bytes(set.leaves());
  }

  [[nodiscard]] MANYLANE_INLINE size_t prefix_size() const { return set.n + sizeof(Address); }
  [[nodiscard]] MANYLANE_INLINE const uint8_t* secret_seed(uint32_t signature) const {
    return records[signature].key + set.bytes(2);
  }
  [[nodiscard]] MANYLANE_INLINE const uint8_t* top_tree(uint32_t signature) const {
    return records[signature].key + set.bytes(3);
  }

  // The leaf that signs in this layer.
  [[nodiscard]] MANYLANE_INLINE Leaf leaf(uint32_t signature, uint32_t layer) const {
    const Record& record = records[signature];
    if (layer == 0) return {0, record.pair, record.tree};
    const uint64_t below = record.tree >> (layer - 1) * set.height;
    return {layer, static_cast<uint32_t>(below) & (set.leaves() - 1), below >> set.height};
  }

  // Value `index` of a signature that is being made, and of one that is being verified.
  [[nodiscard]] MANYLANE_INLINE uint8_t* written(uint32_t signature, uint32_t index) const {
    return output + signature * set.signature_size() + set.bytes(index);
  }
  [[nodiscard]] MANYLANE_INLINE const uint8_t* given(uint32_t signature, uint32_t index) const {
    const Record& record = records[signature];
    return record.given != nullptr ? record.given + set.bytes(index) : record.public_key;
  }

  MANYLANE_INLINE void copy_value(uint8_t* to, const uint8_t* from) const {
    MANYLANE_KEEP_ROLLED
    for (size_t at = 0; at < set.n; at += 8) store_word(to + at, load_word(from + at));
  }

  MANYLANE_INLINE void write_prefix(size_t index, uint32_t signature, Address address) const {
    uint8_t* const prefix = prefixes + index * prefix_size();
    copy_value(prefix, records[signature].public_key);
    unrolled<Address::kWords>(
        [&]<int w>() { store_word(prefix + set.n + 8 * w, address.words[w]); });
  }

  // One step up from `node`, which is number `index` at its height, with a given sibling.
  [[nodiscard]] MANYLANE_INLINE Call climb(uint32_t signature, Address address, uint8_t* node,
                                           uint32_t index, uint32_t sibling_index) const {
    const uint8_t* const sibling = given(signature, sibling_index);
    const bool is_left = index % 2 == 0;
    return {address, records[signature].public_key, is_left ? node : sibling, node,
            is_left ? sibling : node};
  }

 private:
  template <class Visit>
  void each_scratch(Visit visit) const {
    const bool signs = task == Task::sign;
    const size_t key_pairs = task == Task::verify ? 1 : leaves_grown();
    const size_t fors_leaves = signs ? set.fors_trees << set.fors_height : 0;
    visit(&Batch::values, set.bytes(greater(key_pairs * set.chains(), fors_leaves)));
    visit(&Batch::trails, signs ? set.bytes(size_t{set.layers} * set.chains() * kChainEnd) : 0);
    visit(&Batch::prefixes, greater<size_t>(key_pairs, set.layers) * prefix_size());
    visit(&Batch::leaves, signs ? set.bytes(key_pairs) : 0);
    visit(&Batch::nodes, signs ? set.bytes(key_pairs) : 0);
    visit(&Batch::fors_roots, set.bytes(set.fors_trees));
    visit(&Batch::roots, set.n);
  }
};

}  // namespace manylane::slh_dsa
