#include <algorithm>
#include <set>

#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

std::string full_name(const std::string& name) {
  return manylane_algorithm_name(TestAlgorithm(name));
}

manylane_status make(const std::string& name, const manylane_parameters& parameters = {}) {
  auto* algorithm = reinterpret_cast<manylane_algorithm*>(&errno);
  const manylane_status status = manylane_algorithm_new(name.c_str(), &parameters, &algorithm);
  EXPECT_EQ(algorithm == nullptr, status != MANYLANE_OK) << name;
  if (status == MANYLANE_OK) manylane_algorithm_free(algorithm);
  return status;
}

TEST(AlgorithmNames, EveryListedNameComesBackFromItsTag) {
  const std::vector<std::string> names = all_algorithms();
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), 46U);
  for (const std::string& name : names) {
    const std::string full = full_name(name);
    EXPECT_TRUE(full.starts_with(name)) << full;
    std::string tag = full;
    std::ranges::transform(tag, tag.begin(), [](char c) { return c == '-' ? '_' : toupper(c); });
    EXPECT_EQ(full_name(tag), full);
  }
}

TEST(AlgorithmNames, ParametersAreSpelledOut) {
  EXPECT_EQ(full_name("keccak-li"), "keccak-li-h6-d4-b128");
  EXPECT_EQ(full_name("keccak-li-h9"), "keccak-li-h9-d4-b128");
  EXPECT_EQ(full_name("Keccak_LI_d02_b8"), "keccak-li-h6-d2-b8");
  EXPECT_EQ(full_name("keccak-li-h20-d2-b16777216"), "keccak-li-h20-d2-b16777216");
  EXPECT_EQ(full_name("parallelhash128"), "parallelhash128-b8192");
  EXPECT_EQ(full_name("parallelhashxof256-b1"), "parallelhashxof256-b1");
  EXPECT_EQ(full_name("turboshake128"), "turboshake128-d1f");
  EXPECT_EQ(full_name("TURBOSHAKE256-DB"), "turboshake256-d0b");
  EXPECT_EQ(full_name("shake_256"), "shake256");
}

TEST(AlgorithmNames, SizesAndTraits) {
  struct Case {
    const char* name;
    size_t digest_size;
    size_t block_size;
    unsigned traits;
  };
  constexpr unsigned kLength = MANYLANE_TRAIT_FREE_LENGTH;
  constexpr unsigned kXof = kLength | MANYLANE_TRAIT_XOF;
  constexpr unsigned kCustom = MANYLANE_TRAIT_CUSTOM;
  for (const Case& expected : {Case{"lsh-512-224", 28, 256, 0},
                               {"hmac-sha3-384", 48, 104, MANYLANE_TRAIT_KEYED},
                               {"keccak-r1024-c576", 32, 128, kXof},
                               {"shake256", 64, 136, kXof},
                               {"kmac128", 32, 168, kLength | kCustom | MANYLANE_TRAIT_KEYED},
                               {"kt256", 64, 136, kXof | kCustom | MANYLANE_TRAIT_TREE},
                               {"keccak-li", 32, 128, kXof | MANYLANE_TRAIT_TREE}}) {
    const TestAlgorithm algorithm(expected.name);
    EXPECT_EQ(algorithm.digest_size(), expected.digest_size) << expected.name;
    EXPECT_EQ(manylane_algorithm_block_size(algorithm), expected.block_size) << expected.name;
    EXPECT_EQ(manylane_algorithm_traits(algorithm), expected.traits) << expected.name;
  }
}

TEST(AlgorithmNames, UnknownOnesAreRefusedWithAHint) {
  for (const char* name : {"", "sha256", "sha3-256 ", "sha3-256-b8", "kt128-b8192", "hmac-",
                           "hmac-hmac-sha3-256", "keccak-lix", "turboshake1280"}) {
    EXPECT_STATUS(make(name), MANYLANE_ERROR_ALGORITHM, "unknown algorithm") << name;
  }
  EXPECT_STATUS(make("LSH256"), MANYLANE_ERROR_ALGORITHM, "'LSH256': try lsh-256-224, lsh-256-256");
  EXPECT_STATUS(make("keccak256"), MANYLANE_ERROR_ALGORITHM, "try keccak-256");
  EXPECT_STATUS(make("hmac-keccak-256"), MANYLANE_ERROR_ALGORITHM, "LSH or SHA-3");
  EXPECT_STATUS(make("a\n\x1b[2J\xff"), MANYLANE_ERROR_ALGORITHM, "'a??[2J?'");
  EXPECT_STATUS(make("keccak-li-h" + std::string(1 << 20, '0') + "1"), MANYLANE_ERROR_ALGORITHM,
                "not shown");
}

TEST(AlgorithmNames, BadNumbersAreRefusedByRule) {
  for (const char* name :
       {"keccak-li-", "keccak-li-h", "keccak-li-d4-h6", "keccak-li-h-1", "keccak-li-h+1",
        "keccak-li-h6-h6", "parallelhash128-b8k", "turboshake128-d0x1f"}) {
    EXPECT_STATUS(make(name), MANYLANE_ERROR_ALGORITHM, "the form is") << name;
  }
  EXPECT_STATUS(make("turboshake128-d00"), MANYLANE_ERROR_ARGUMENT, "01 to 7f");
  EXPECT_STATUS(make("turboshake128-d80"), MANYLANE_ERROR_ARGUMENT, "01 to 7f");
  EXPECT_STATUS(make("parallelhash128-b0"), MANYLANE_ERROR_ARGUMENT, "block size");
  EXPECT_STATUS(make("keccak-li-h0"), MANYLANE_ERROR_ARGUMENT, "height");
  EXPECT_STATUS(make("keccak-li-d1"), MANYLANE_ERROR_ARGUMENT, "degree");
  EXPECT_STATUS(make("keccak-li-b12"), MANYLANE_ERROR_ARGUMENT, "multiple of 8");
  for (const char* name : {"keccak-li-h11", "keccak-li-h21-d2", "keccak-li-h1-d1048577",
                           "keccak-li-h2-d4294967296", "keccak-li-h99999999999999999999999"}) {
    EXPECT_STATUS(make(name), MANYLANE_ERROR_LIMIT, "1048576 leaves") << name;
  }
  for (const char* name : {"keccak-li-b16777224", "parallelhash256-b18446744073709551624"}) {
    EXPECT_STATUS(make(name), MANYLANE_ERROR_LIMIT, "16777216 bytes") << name;
  }
}

TEST(AlgorithmParameters, OnlyThoseOfTheAlgorithmAreTaken) {
  const manylane_span empty{"", 0};
  EXPECT_STATUS(make("sha3-256", {.key = empty}), MANYLANE_ERROR_ARGUMENT, "takes no key");
  EXPECT_STATUS(make("shake128", {.custom = empty}), MANYLANE_ERROR_ARGUMENT, "customisation");
  EXPECT_STATUS(make("kmac128", {.function_name = empty}), MANYLANE_ERROR_ARGUMENT, "function");
  EXPECT_STATUS(make("kmac128", {.key = {nullptr, 16}}), MANYLANE_ERROR_ARGUMENT, "NULL");
  EXPECT_STATUS(make("sha3-256", {.length = 16}), MANYLANE_ERROR_ARGUMENT, "32 bytes");
  EXPECT_OK(make("sha3-256", {.length = 32}));
  EXPECT_OK(make("kmac256", {.length = MANYLANE_MAX_LENGTH}));
  EXPECT_STATUS(make("kmac256", {.length = MANYLANE_MAX_LENGTH + 1}), MANYLANE_ERROR_LIMIT);
  EXPECT_STATUS(make("shake128", {.length = SIZE_MAX}), MANYLANE_ERROR_LIMIT);
}

}  // namespace
}  // namespace manylane::test
