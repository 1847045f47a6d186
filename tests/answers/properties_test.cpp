// A result never depends on the split, the order, the layout, the back end or the thread count.
// $MANYLANE_SEED picks other cases.
#include <cstdlib>

#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

uint64_t seed() {
  const char* setting = std::getenv("MANYLANE_SEED");
  return setting == nullptr ? 1 : std::stoull(setting);
}

// Spread evenly over the orders of magnitude.
size_t any_size(Random& random, int most_bits) {
  return random.below(size_t{1} << random.below(most_bits + 1));
}

reference::Parameters any_parameters(Random& random) {
  return {.length = 1 + any_size(random, 9),
          .key = random.bytes(any_size(random, 9)),
          .custom = random.bytes(any_size(random, 9))};
}

// The default LI tree costs thousands of permutations however short its message is.
std::vector<std::string> algorithms_with_small_trees() {
  std::vector<std::string> names = all_algorithms();
  std::erase(names, "keccak-li");
  names.insert(names.end(), {"keccak-li-h1-d5-b8", "keccak-li-h3-d3-b128", "keccak-li-h2-d2-b200",
                             "parallelhash128-b100", "parallelhashxof256-b1024"});
  return names;
}

class Property : public BackendTest {
 protected:
  TestOptions any_options() { return options(1 + random_.below(4)); }

  Random random_{seed()};
};

INSTANTIATE_TEST_SUITE_P(, Property, ::testing::ValuesIn(all_backends()),
                         [](const auto& test) { return test.param; });

TEST_P(Property, AnySplitGivesTheSameDigest) {
  for (const std::string& name : algorithms_with_small_trees()) {
    for (int round = 0; round < 4; ++round) {
      const reference::Parameters parameters = any_parameters(random_);
      const TestAlgorithm algorithm(name, parameters);
      const Data message = random_.bytes(round == 0 ? 30'000 : any_size(random_, 15));
      const std::string expected = hex(reference::digest(name, message, parameters));
      const std::vector<size_t> pieces = {any_size(random_, 8), any_size(random_, 14),
                                          any_size(random_, 3), 1 + message.size() / 8};
      SCOPED_TRACE(name + ", " + std::to_string(message.size()) + " bytes");
      ASSERT_EQ(hex(algorithm.hash(message, any_options())), expected);
      if (name.starts_with("tuplehash")) continue;
      ASSERT_EQ(hex(algorithm.hash_in_pieces(message, pieces, any_options())), expected);
    }
  }
}

TEST_P(Property, AnyOrderAndLayoutGiveTheSameDigests) {
  for (const std::string& name : algorithms_with_small_trees()) {
    SCOPED_TRACE(name);
    const reference::Parameters parameters = any_parameters(random_);
    const TestAlgorithm algorithm(name, parameters);
    const size_t count = 1 + random_.below(40);
    Data data = random_.bytes(random_.below(64));
    std::vector<int64_t> offsets = {static_cast<int64_t>(data.size())};
    std::vector<Data> expected;
    for (size_t i = 0; i < count; ++i) {
      const Data message = random_.bytes(any_size(random_, 14));
      expected.push_back(reference::digest(name, message, parameters));
      append(data, message);
      offsets.push_back(static_cast<int64_t>(data.size()));
    }
    const std::vector<int32_t> narrow(offsets.begin(), offsets.end());
    for (const manylane_batch& batch :
         {manylane_batch_offsets64(data.data(), data.size(), offsets.data(), count),
          manylane_batch_offsets32(data.data(), data.size(), narrow.data(), count)}) {
      ASSERT_EQ(algorithm.hash_batch(batch, any_options()), expected);
    }

    std::vector<View> shuffled;
    for (size_t i = 0; i < count; ++i) {
      shuffled.emplace_back(data.data() + offsets[i], data.data() + offsets[i + 1]);
      const size_t other = random_.below(i + 1);
      std::swap(shuffled[i], shuffled[other]);
      std::swap(expected[i], expected[other]);
    }
    ASSERT_EQ(algorithm.hash_batch(shuffled, any_options()), expected);
  }
}

// Large enough that the work is really shared out.
TEST_P(Property, AnyThreadCountGivesTheSameDigests) {
  const Data data = random_.bytes(1'500'000 + random_.below(10'000));
  const size_t length = 500 + random_.below(1000);
  const manylane_batch batch =
      manylane_batch_strided(data.data(), length, length, data.size() / length);
  for (const char* name : {"sha3-256", "lsh-512-512", "hmac-lsh-256-256"}) {
    std::vector<Data> expected;
    for (size_t i = 0; i < batch.count; ++i) {
      expected.push_back(reference::digest(name, View(data).subspan(i * length, length)));
    }
    for (const size_t threads : {2, 7}) {
      ASSERT_EQ(TestAlgorithm(name).hash_batch(batch, options(threads)), expected) << name;
    }
  }
  for (const char* name : {"kt128", "parallelhash256", "keccak-li"}) {
    const Data expected = reference::digest(name, data);
    for (const size_t threads : {1, 3}) {
      ASSERT_EQ(TestAlgorithm(name).hash(data, options(threads)), expected) << name;
    }
  }
}

}  // namespace
}  // namespace manylane::test
