// The address that sets each hash of a key apart from all others (FIPS 205, section 4.2).
#pragma once

#include "support/inline.hpp"

namespace manylane::slh_dsa {

enum class AddressType : uint8_t {
  wots_hash,
  wots_key,
  tree,
  fors_tree,
  fors_roots,
  wots_secret,
  fors_secret,
};

// A leaf of the hypertree, which is a WOTS+ key pair.
struct Leaf {
  uint32_t layer;
  uint32_t pair;
  uint64_t tree;
};

// Six big-endian numbers, as the words that Keccak absorbs. `x` is a chain or a height, and `y` a
// position in that chain or an index at that height.
struct Address {
  static constexpr int kWords = 4;
  static constexpr int kTypeWord = 2;
  static constexpr int kPositionWord = 3;

  uint64_t words[kWords];

  static MANYLANE_INLINE Address of(AddressType type, Leaf leaf, uint32_t x = 0, uint32_t y = 0) {
    return {{word(leaf.layer, 0),
             word(static_cast<uint32_t>(leaf.tree >> 32), static_cast<uint32_t>(leaf.tree)),
             word(static_cast<uint32_t>(type), leaf.pair), word(x, y)}};
  }

  // What to XOR into kTypeWord for another type, and into kPositionWord for a position.
  static MANYLANE_INLINE uint64_t type_change(AddressType from, AddressType to) {
    return word(static_cast<uint32_t>(from) ^ static_cast<uint32_t>(to), 0);
  }
  static MANYLANE_INLINE uint64_t position(int position) { return word(0, position); }

 private:
  static MANYLANE_INLINE uint64_t word(uint32_t first, uint32_t second) {
#ifdef __CUDA_ARCH__
    return uint64_t{__byte_perm(second, 0, 0x0123)} << 32 | __byte_perm(first, 0, 0x0123);
#else
    return __builtin_bswap64(uint64_t{first} << 32 | second);
#endif
  }
};

}  // namespace manylane::slh_dsa
