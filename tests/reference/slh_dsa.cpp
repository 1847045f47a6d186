// FIPS 205's signing, one hash after another.
#include "tests/reference/reference.hpp"

namespace manylane::reference {
namespace {

using test::append;

class SlhDsa {
 public:
  SlhDsa(const SlhDsaSet& set, View key) : set_(set), key_(key) {}

  Data top_root() {
    layer_ = set_.d - 1;
    return xmss_node(0, set_.h);
  }

  Data sign(View message, View randomness) {
    Data signature = shake({part(1), randomness, message}, set_.n);
    const size_t tree_bits = (set_.d - 1) * set_.h;
    const size_t tree_at = (set_.k * set_.a + 7) / 8;
    const size_t leaf_at = tree_at + (tree_bits + 7) / 8;
    const size_t size = leaf_at + (set_.h + 7) / 8;
    const Data digest = shake({signature, part(2), part(3), message}, size);
    tree_ = bits(digest, 8 * leaf_at - tree_bits, tree_bits);
    uint64_t leaf = bits(digest, 8 * size - set_.h, set_.h);

    Data roots;
    for (uint64_t i = 0; i < set_.k; ++i) {
      const uint64_t pick = (i << set_.a) + bits(digest, i * set_.a, set_.a);
      append(signature, t(6, leaf, 0, pick, {part(0)}));
      for (size_t z = 0; z < set_.a; ++z) append(signature, fors_node(leaf, pick >> z ^ 1, z));
      append(roots, fors_node(leaf, i, set_.a));
    }
    Data value = t(4, leaf, 0, 0, {roots});
    for (layer_ = 0; layer_ < set_.d; ++layer_) {
      append(signature, wots_sign(leaf, value));
      for (size_t z = 0; z < set_.h; ++z) append(signature, xmss_node(leaf >> z ^ 1, z));
      value = xmss_node(0, set_.h);
      leaf = tree_ % (1U << set_.h);
      tree_ >>= set_.h;
    }
    return signature;
  }

 private:
  // SK.seed, SK.prf, PK.seed or PK.root.
  [[nodiscard]] View part(size_t index) const { return key_.subspan(index * set_.n, set_.n); }

  static Data shake(std::initializer_list<View> parts, size_t length) {
    Data joined;
    for (const View part : parts) append(joined, part);
    return sponge(136, 24, joined, 0x1f, length);
  }

  static uint64_t bits(View bytes, size_t first, size_t count) {
    uint64_t number = 0;
    for (size_t i = first; i < first + count; ++i) {
      number = 2 * number + (bytes[i / 8] >> (7 - i % 8) & 1);
    }
    return number;
  }

  Data t(uint64_t type, uint64_t pair, uint64_t x, uint64_t y, std::initializer_list<View> inputs) {
    Data rest;
    for (const uint64_t field : {layer_, uint64_t{0}, tree_ >> 32, tree_, type, pair, x, y}) {
      for (int shift = 24; shift >= 0; shift -= 8) rest.push_back(field >> shift & 0xff);
    }
    for (const View input : inputs) append(rest, input);
    return shake({part(2), rest}, set_.n);
  }

  Data chain(uint64_t pair, uint64_t i, uint64_t steps) {
    Data value = t(5, pair, i, 0, {part(0)});
    for (uint64_t j = 0; j < steps; ++j) value = t(0, pair, i, j, {value});
    return value;
  }

  Data wots_sign(uint64_t pair, View value) {
    Data signature;
    uint64_t checksum = 0;
    for (size_t i = 0; i < 2 * set_.n; ++i) {
      append(signature, chain(pair, i, bits(value, 4 * i, 4)));
      checksum += 15 - bits(value, 4 * i, 4);
    }
    for (size_t i = 0; i < 3; ++i) {
      append(signature, chain(pair, 2 * set_.n + i, checksum >> (8 - 4 * i) & 15));
    }
    return signature;
  }

  Data xmss_node(uint64_t j, uint64_t z) {
    if (z > 0) return t(2, 0, z, j, {xmss_node(2 * j, z - 1), xmss_node(2 * j + 1, z - 1)});
    Data ends;
    for (size_t i = 0; i < 2 * set_.n + 3; ++i) append(ends, chain(j, i, 15));
    return t(1, j, 0, 0, {ends});
  }

  Data fors_node(uint64_t pair, uint64_t j, uint64_t z) {
    if (z == 0) return t(3, pair, 0, j, {t(6, pair, 0, j, {part(0)})});
    return t(3, pair, z, j, {fors_node(pair, 2 * j, z - 1), fors_node(pair, 2 * j + 1, z - 1)});
  }

  const SlhDsaSet& set_;
  View key_;
  uint64_t layer_ = 0;
  uint64_t tree_ = 0;
};

}  // namespace

Data slh_dsa_key(const SlhDsaSet& set, View seed) {
  Data key(seed.begin(), seed.end());
  append(key, SlhDsa(set, seed).top_root());
  return key;
}

Data slh_dsa_sign(const SlhDsaSet& set, View key, View message, View randomness) {
  return SlhDsa(set, key).sign(message, randomness);
}

}  // namespace manylane::reference
