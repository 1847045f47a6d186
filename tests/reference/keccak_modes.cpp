// SP 800-185, RFC 9861 and the leaf-interleaved tree.
#include "tests/reference/strings.hpp"

namespace manylane::reference {
namespace {

size_t rate_of(int strength) { return 200 - strength / 4; }
size_t chaining_size_of(int strength) { return strength / 4; }

Data shortest_big_endian(uint64_t value, size_t least_size) {
  size_t size = least_size;
  while (size < 8 && value >> 8 * size != 0) ++size;
  return big_endian(value, size);
}

Data size_byte(View data) { return {static_cast<uint8_t>(data.size())}; }

Data left_encode(uint64_t value) {
  const Data digits = shortest_big_endian(value, 1);
  return join(size_byte(digits), digits);
}

Data right_encode(uint64_t value) {
  const Data digits = shortest_big_endian(value, 1);
  return join(digits, size_byte(digits));
}

Data length_encode(uint64_t value) {
  const Data digits = shortest_big_endian(value, 0);
  return join(digits, size_byte(digits));
}

Data encode_string(View string) { return join(left_encode(8 * string.size()), string); }

Data bytepad(View data, size_t rate) {
  Data padded = join(left_encode(rate), data);
  pad_with_zeros(padded, rate);
  return padded;
}

}  // namespace

Data cshake(int strength, View message, size_t length, View function_name, View custom) {
  const size_t rate = rate_of(strength);
  if (function_name.empty() && custom.empty()) return sponge(rate, 24, message, 0x1f, length);
  const Data prefix = bytepad(join(encode_string(function_name), encode_string(custom)), rate);
  return sponge(rate, 24, join(prefix, message), 0x04, length);
}

Data kmac(int strength, bool xof, View key, View message, size_t length, View custom) {
  const Data input = join(bytepad(encode_string(key), rate_of(strength)), message,
                          right_encode(xof ? 0 : 8 * length));
  return cshake(strength, input, length, test::bytes_of("KMAC"), custom);
}

Data tuple_hash(int strength, bool xof, const std::vector<View>& tuple, size_t length,
                View custom) {
  Data z;
  for (const View element : tuple) test::append(z, encode_string(element));
  return cshake(strength, join(z, right_encode(xof ? 0 : 8 * length)), length,
                test::bytes_of("TupleHash"), custom);
}

Data parallel_hash(int strength, bool xof, View message, size_t block, size_t length, View custom) {
  const size_t n = piece_count(message, block);
  Data z = left_encode(block);
  for (size_t i = 0; i < n; ++i) {
    test::append(z, cshake(strength, piece(message, i, block), chaining_size_of(strength), {}, {}));
  }
  return cshake(strength, join(z, right_encode(n), right_encode(xof ? 0 : 8 * length)), length,
                test::bytes_of("ParallelHash"), custom);
}

Data turboshake(int strength, View message, uint8_t domain, size_t length) {
  return sponge(rate_of(strength), 12, message, domain, length);
}

Data kangaroo_twelve(int strength, View message, View custom, size_t length) {
  constexpr size_t kChunk = 8192;
  const Data s = join(message, custom, length_encode(custom.size()));
  if (s.size() <= kChunk) return turboshake(strength, s, 0x07, length);

  const size_t n = piece_count(s, kChunk);
  Data node = join(piece(s, 0, kChunk), Data{3, 0, 0, 0, 0, 0, 0, 0});
  for (size_t i = 1; i < n; ++i) {
    test::append(node, turboshake(strength, piece(s, i, kChunk), 0x0b, chaining_size_of(strength)));
  }
  return turboshake(strength, join(node, length_encode(n - 1), Data{0xff, 0xff}), 0x06, length);
}

Data li_tree(View message, size_t height, size_t degree, size_t block, size_t length) {
  constexpr size_t kRate = 128;
  constexpr size_t kValueSize = 72;
  size_t leaf_count = 1;
  for (size_t level = 0; level < height; ++level) leaf_count *= degree;

  std::vector<Data> leaves(leaf_count);
  for (size_t i = 0; i < piece_count(message, block); ++i) {
    test::append(leaves[i % leaf_count], piece(message, i, block));
  }
  Data values;
  for (const Data& leaf : leaves) test::append(values, sponge(kRate, 24, leaf, 0x02, kValueSize));

  for (size_t level = 1; level < height; ++level) {
    Data parents;
    for (size_t i = 0; i < piece_count(values, degree * kValueSize); ++i) {
      const View children = piece(values, i, degree * kValueSize);
      test::append(parents, sponge(kRate, 24, children, 0x05, kValueSize));
    }
    values = parents;
  }
  Data block_bits(4);
  write_word(block_bits, 0, static_cast<uint32_t>(8 * block));
  return sponge(kRate, 24, join(values, block_bits), 0x60 + height - 1, length);
}

}  // namespace manylane::reference
