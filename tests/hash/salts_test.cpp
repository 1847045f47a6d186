// Batches with prefixes, and TupleHash, whose batches are built on them.
#include <manylane/manylane.hpp>

#include "tests/hash/places.hpp"

namespace manylane::test {
namespace {

Data concatenated(View front, View back) {
  Data both(front.begin(), front.end());
  append(both, back);
  return both;
}

class Salts : public PlaceTest {
 protected:
  Data salted(const TestAlgorithm& algorithm, const manylane_batch& prefixes,
              const manylane_batch& messages, const TestOptions& how = options()) {
    return output_of(messages.count * algorithm.digest_size(), [&](uint8_t* to, size_t size) {
      return manylane_hash_batch_prefixed(algorithm, &prefixes, &messages, to, size, how);
    });
  }

  // With one prefix for all, or one for each.
  void expect_as_if_joined(const std::string& name, const std::vector<Data>& prefixes,
                           const std::vector<Data>& messages) {
    const reference::Parameters parameters{.length = 40, .key = {1, 2}, .custom = {3}};
    const Data expected = joined(messages.size(), [&](size_t i) {
      return reference::digest(name, concatenated(prefixes[i % prefixes.size()], messages[i]),
                               parameters);
    });
    EXPECT_EQ(salted(TestAlgorithm(name, parameters), place_batch<int32_t>(prefixes),
                     place_batch(messages)),
              expected)
        << name << ", first prefix of " << prefixes[0].size();
  }
};

INSTANTIATE_TEST_SUITE_P(, Salts, PlaceTest::places(), [](const auto& test) { return test.param; });

constexpr const char* kKindsOfAlgorithm[] = {
    "lsh-256-224",      "lsh-512-512",          "sha3-256",
    "hmac-lsh-256-256", "kmacxof128",           "kt128",
    "tuplehash256",     "parallelhash128-b100", "keccak-li-h2-d3-b40"};

TEST_P(Salts, OnePrefixOfAnySize) {
  const std::vector<Data> messages = random_strings({0, 1, 7, 120, 135, 136, 300, 8, 8});
  for (const char* name : kKindsOfAlgorithm) {
    for (const size_t size : {0, 1, 127, 128, 136, 168, 255, 256, 700}) {
      expect_as_if_joined(name, {random_bytes(size, 2)}, messages);
    }
  }
}

TEST_P(Salts, APrefixForEachMessage) {
  const std::vector<Data> messages = random_strings({0, 1, 7, 120, 135, 136, 300, 8, 0});
  for (const char* name : kKindsOfAlgorithm) {
    expect_as_if_joined(name, random_strings({5, 0, 16, 16, 1, 127, 3, 99, 0}, 2), messages);
    expect_as_if_joined(name, random_strings({128, 0, 136, 168, 1, 256, 700, 9, 257}, 2), messages);
  }
}

TEST_P(Salts, PrefixesThatMakeOrBeginATree) {
  // KT's tail is 3 bytes here, so 8189 is the longest single node.
  for (const size_t size : {8188, 8189, 8190}) {
    expect_as_if_joined("kt256", {random_bytes(size - 100)}, random_strings({100, 0}));
    expect_as_if_joined("kt256", {random_bytes(size)}, random_strings({0, 0}));
  }
  for (const char* name : {"kt128", "parallelhash256-b1000", "keccak-li-h1-d4-b200"}) {
    expect_as_if_joined(name, {random_bytes(41'003)}, random_strings({0, 5, 9000}));
  }
}

TEST_P(Salts, ALargeMessageAmongSmallOnes) {
  const std::vector<Data> messages = random_strings({3, 600'000, 0, 20});
  const std::vector<Data> prefixes = random_strings({16, 5, 9000, 0}, 2);
  const TestOptions cpu(unemulated_cpu());
  for (const char* name : {"kt128", "tuplehash128", "keccak-li-h2-d4-b128"}) {
    const TestAlgorithm algorithm(name);
    EXPECT_EQ(salted(algorithm, place_batch(prefixes), place_batch(messages), with_least_scratch()),
              joined(4,
                     [&](size_t i) {
                       return algorithm.hash(concatenated(prefixes[i], messages[i]), cpu);
                     }))
        << name;
  }
}

TEST_P(Salts, OverSeveralSlices) {
  constexpr size_t kCount = 4700;
  const Data data = random_bytes(kCount + 200);
  const uint8_t* const placed = place(data);
  const TestOptions cpu(unemulated_cpu());
  for (const char* name : {"hmac-lsh-256-256", "parallelhash128"}) {
    const TestAlgorithm algorithm(name);
    EXPECT_EQ(salted(algorithm, manylane_batch_strided(placed, 130, 1, kCount),
                     manylane_batch_strided(placed + 3, 9, 1, kCount), with_least_scratch(2)),
              joined(kCount,
                     [&](size_t i) {
                       return algorithm.hash(
                           concatenated(View(data).subspan(i, 130), View(data).subspan(i + 3, 9)),
                           cpu);
                     }))
        << name;
  }
}

TEST_P(Salts, WithAKeyForEachMessage) {
  const std::vector<Data> keys = random_strings({0, 32, 300, 16});
  const std::vector<Data> messages = random_strings({300, 0, 1, 71}, 2);
  const manylane_batch key_batch = place_batch(keys);
  const manylane_batch message_batch = place_batch(messages);
  for (const char* name : {"hmac-sha3-256", "kmac128"}) {
    for (const std::vector<size_t>& sizes : {std::vector<size_t>{16}, {400}, {1, 0, 168, 500}}) {
      const std::vector<Data> prefixes = random_strings(sizes, 3);
      const manylane_batch prefix_batch = place_batch(prefixes);
      const Data tags = output_of(4 * 32, [&](uint8_t* to, size_t size) {
        return manylane_mac_batch_prefixed(Algorithm(name).get(), &key_batch, &prefix_batch,
                                           &message_batch, to, size, options());
      });
      EXPECT_EQ(tags, joined(4,
                             [&](size_t i) {
                               return reference::digest(
                                   name, concatenated(prefixes[i % sizes.size()], messages[i]),
                                   {.key = keys[i]});
                             }))
          << name;
    }
  }
}

TEST(SaltErrors, AreNamed) {
  const TestAlgorithm sha3("sha3-256");
  uint8_t digests[3 * 32];
  const manylane_batch three = manylane_batch_strided("abc", 1, 1, 3);
  const auto hash = [&](const manylane_batch& prefixes) {
    return manylane_hash_batch_prefixed(sha3, &prefixes, &three, digests, sizeof digests, nullptr);
  };
  constexpr manylane_status kArgument = MANYLANE_ERROR_ARGUMENT;
  EXPECT_STATUS(hash(manylane_batch_strided("ab", 1, 1, 2)), kArgument, "2 prefixes for 3");
  EXPECT_STATUS(hash(manylane_batch_strided("ab", 1, 1, 0)), kArgument, "0 prefixes for 3");
  EXPECT_STATUS(hash(manylane_batch_strided(nullptr, 1, 0, 1)), kArgument, "prefixes is NULL");
  EXPECT_STATUS(hash(manylane_batch_strided(digests, 1, 0, 1)), kArgument, "overlaps the prefixes");
}

MANYLANE_PLACE_SUITE(TupleHash);

TEST_P(TupleHash, EachUpdateIsAnElementAsInTheVectors) {
  SKIP_WITHOUT_VECTORS();
  for (const char* name : {"tuplehash128", "tuplehash256", "tuplehashxof128", "tuplehashxof256"}) {
    for (const Vector& line : read_vectors(name)) {
      const HashVector vector(line);
      const TestHasher hasher = new_hasher(TestAlgorithm(name, vector.parameters), options());
      const std::vector<Data> tuple = line.list_of_bytes("tuple");
      for (const Data& element : tuple) {
        ASSERT_OK(manylane_hasher_update(hasher.get(), place(element), element.size()));
      }
      Data digest(*vector.parameters.length);
      ASSERT_OK(manylane_hasher_finish(hasher.get(), digest.data(), digest.size()));
      EXPECT_EQ(vector.listed(digest), line.text("out")) << line.where;
      EXPECT_EQ(digest, reference::tuple_hash(vector.name.ends_with("128") ? 128 : 256,
                                              vector.name.find("xof") != std::string::npos,
                                              {tuple.begin(), tuple.end()}, digest.size(),
                                              vector.parameters.custom));
    }
  }
}

TEST_P(TupleHash, AWholeMessageIsOneElement) {
  // An element's header grows at 32 bytes and at 8192.
  const std::vector<Data> messages = random_strings({0, 1, 31, 32, 133, 166, 8191, 8192});
  for (const char* name : {"tuplehash128", "tuplehashxof256"}) {
    const TestAlgorithm algorithm(name);
    const auto expected = [&](size_t i) { return reference::digest(name, messages[i]); };
    EXPECT_EQ(hash_batch(algorithm, place_batch(messages)), joined(messages.size(), expected));
    for (size_t i = 0; i < messages.size(); ++i) {
      EXPECT_EQ(hash(algorithm, messages[i]), expected(i)) << i;
      EXPECT_EQ(hash_batch(algorithm,
                           manylane_batch_strided(place(messages[i]), messages[i].size(), 0, 9)),
                joined(9, [&](size_t /*row*/) { return expected(i); }));
    }
  }
}

}  // namespace
}  // namespace manylane::test
