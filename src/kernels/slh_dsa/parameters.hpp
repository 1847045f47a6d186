// The sizes of an SLH-DSA parameter set (FIPS 205, section 11). A value is n bytes.
#pragma once

#include "kernels/contract.hpp"

namespace manylane::slh_dsa {

inline constexpr Scheme kShake256{Primitive::keccak, 24, 0x1f, 136};

inline constexpr size_t kMostValueSize = 32;
inline constexpr size_t kMostForsTrees = 35;

// The position of the last value of a WOTS+ chain: w - 1.
inline constexpr int kChainEnd = 15;

struct Parameters {
  uint32_t n;
  uint32_t layers;       // d
  uint32_t height;       // h', of one XMSS tree
  uint32_t fors_height;  // a
  uint32_t fors_trees;   // k

  [[nodiscard]] MANYLANE_INLINE uint32_t chains() const { return 2 * n + 3; }
  [[nodiscard]] MANYLANE_INLINE uint32_t leaves() const { return 1U << height; }
  [[nodiscard]] MANYLANE_INLINE size_t bytes(size_t values) const { return values * n; }

  // A signature is a list of values: R, the FORS signature, and an XMSS signature for each layer.
  [[nodiscard]] MANYLANE_INLINE uint32_t fors_start(uint32_t tree) const {
    return 1 + tree * (1 + fors_height);
  }
  [[nodiscard]] MANYLANE_INLINE uint32_t xmss_start(uint32_t layer) const {
    return fors_start(fors_trees) + layer * (chains() + height);
  }
  [[nodiscard]] MANYLANE_INLINE size_t signature_size() const { return bytes(xmss_start(layers)); }

  // The fields of a message's digest, each of which is rounded up to whole bytes.
  [[nodiscard]] MANYLANE_INLINE uint32_t pick_bits() const { return fors_trees * fors_height; }
  [[nodiscard]] MANYLANE_INLINE uint32_t tree_bits() const { return (layers - 1) * height; }
  [[nodiscard]] MANYLANE_INLINE size_t digest_size() const {
    return divide_up(pick_bits(), 8) + divide_up(tree_bits(), 8) + divide_up(height, 8);
  }

  [[nodiscard]] MANYLANE_INLINE size_t xmss_tree_size() const { return bytes(2 * leaves() - 1); }
};

}  // namespace manylane::slh_dsa
