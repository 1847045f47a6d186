#include <cstring>

#include "tests/hash/places.hpp"

namespace manylane::test {
namespace {

manylane_array array_of(const char* name, const char* type, const std::vector<uint64_t>& shape,
                        const void* data, size_t size) {
  return {{name, std::strlen(name)}, type, shape.data(), shape.size(), {data, size}, nullptr};
}

MANYLANE_PLACE_SUITE(Arrays);

TEST_P(Arrays, AreHashedAsDefinedWhereverEachLies) {
  const std::vector<uint64_t> matrix = {100, 50}, scalar = {}, empty = {UINT64_MAX, 0};
  const Data weights = random_bytes(20'000);
  const Data step = random_bytes(8, 2);
  const TestOptions there = options();
  std::vector<manylane_array> arrays = {
      array_of("/w", "float32", matrix, place(weights), weights.size()),
      array_of("/\xc3\xa9", "bfloat16", empty, nullptr, 0),
      array_of("/step", "int64", scalar, step.data(), step.size())};
  arrays[0].device = arrays[1].device = there;

  for (const char* name : {"kt128", "lsh-512-256", "hmac-sha3-256", "tuplehash128"}) {
    const reference::Parameters parameters{.key = {1}, .custom = {2}};
    Data list;
    const auto number = [&](uint64_t value) {
      for (int i = 0; i < 64; i += 8) list.push_back(static_cast<uint8_t>(value >> i));
    };
    const auto string = [&](std::string_view text) {
      number(text.size());
      append(list, bytes_of(text));
    };
    const auto entry = [&](const char* key, const char* type, const auto& shape, View data) {
      string(key);
      string(type);
      number(shape.size());
      for (const uint64_t length : shape) number(length);
      append(list, reference::digest(name, data, parameters));
    };
    string("manylane arrays");
    number(1);
    number(3);
    entry("/step", "int64", scalar, step);
    entry("/w", "float32", matrix, weights);
    entry("/\xc3\xa9", "bfloat16", empty, {});

    Data digest(32);
    ASSERT_OK(manylane_hash_arrays(TestAlgorithm(name, parameters), arrays.data(), arrays.size(),
                                   digest.data(), digest.size(),
                                   TestOptions(GetParam().substr(0, GetParam().find('_')))));
    EXPECT_EQ(digest, reference::digest(name, list, parameters)) << name;
  }
  if (!on_device()) return;
  uint8_t digest[32];
  EXPECT_STATUS(manylane_hash_arrays(TestAlgorithm("kt128"), arrays.data(), 3, digest, 32,
                                     TestOptions("cpu")),
                MANYLANE_ERROR_UNAVAILABLE, "cannot reach");
}

TEST(ArrayErrors, AreNamed) {
  const std::vector<uint64_t> two = {2}, wrapping = {uint64_t{1} << 63, 2}, deep(65, 1);
  const auto hash = [](const std::vector<manylane_array>& arrays, size_t size = 32) {
    uint8_t digest[64];
    return manylane_hash_arrays(TestAlgorithm("kt128"), arrays.data(), arrays.size(), digest, size,
                                nullptr);
  };
  const manylane_array good = array_of("/a~1b", "int16", two, "abcd", 4);
  constexpr manylane_status kArgument = MANYLANE_ERROR_ARGUMENT;
  EXPECT_OK(hash({good}));
  EXPECT_STATUS(hash({good}, 64), kArgument, "32 bytes, not 64");
  EXPECT_STATUS(hash({good, good}), kArgument, "two have this name");
  EXPECT_STATUS(hash({array_of("a", "int16", two, "abcd", 4)}), kArgument, "before each key");
  EXPECT_STATUS(hash({array_of("/a~", "int16", two, "abcd", 4)}), kArgument, "before each key");
  EXPECT_STATUS(hash({array_of("", "short", two, "abcd", 4)}), kArgument, "unknown type");
  EXPECT_STATUS(hash({array_of("", nullptr, two, "abcd", 4)}), kArgument, "type is NULL");
  EXPECT_STATUS(hash({array_of("", "int16", two, nullptr, 4)}), kArgument, "data is NULL");
  EXPECT_STATUS(hash({array_of("", "int16", two, "abc", 3)}), kArgument, "do not fit");
  EXPECT_STATUS(hash({array_of("", "int8", wrapping, "", 0)}), kArgument, "do not fit");
  EXPECT_STATUS(hash({array_of("", "int8", deep, "a", 1)}), MANYLANE_ERROR_LIMIT, "64 axes");
}

}  // namespace
}  // namespace manylane::test
