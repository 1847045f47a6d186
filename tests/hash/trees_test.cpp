#include "hash/tree/tree.hpp"
#include "runtime/hash.hpp"
#include "tests/hash/places.hpp"

namespace manylane::test {
namespace {

constexpr size_t kChunk = 8192;

// For messages that would keep the reference busy. The vectors check this path at such sizes.
Data on_one_core(const TestAlgorithm& algorithm, View message) {
  return algorithm.hash(message, TestOptions(unemulated_cpu(), 1));
}

MANYLANE_PLACE_SUITE(Trees);

TEST_P(Trees, KtWhereverItsTailFalls) {
  for (const size_t custom_size : {0, 13, 14, 9000}) {
    const reference::Parameters parameters{.length = 200, .custom = random_bytes(custom_size)};
    const size_t tail = custom_size == 0 ? 1 : (custom_size + 2) % kChunk;
    const std::vector<Data> messages =
        random_strings({0, kChunk - tail - 1, kChunk - tail, kChunk - tail + 1, kChunk, kChunk + 1,
                        2 * kChunk - tail, 2 * kChunk - tail + 1, 2 * kChunk, 1, 5 * kChunk + 7});
    const char* name = custom_size == 13 ? "kt256" : "kt128";
    const TestAlgorithm algorithm(name, parameters);
    Data expected;
    for (const Data& message : messages) {
      const Data digest = reference::digest(name, message, parameters);
      ASSERT_EQ(hash(algorithm, message), digest) << custom_size << ", " << message.size();
      append(expected, digest);
    }
    ASSERT_EQ(hash_batch(algorithm, place_batch(messages)), expected) << custom_size;
  }
}

TEST_P(Trees, RaggedBatchesMixEverySize) {
  const std::vector<Data> messages =
      random_strings({0, 1, 127, 128, 129, 512, 513, 0, 1152, 1153, 3000, 8191, 8192, 20000, 7, 0});
  for (const char* name :
       {"keccak-li-h1-d2-b8", "keccak-li-h2-d3-b128", "keccak-li-h4-d3-b40",
        "keccak-li-h1-d150-b128", "parallelhash128-b100", "parallelhashxof256"}) {
    const TestAlgorithm algorithm(name);
    const Data expected =
        joined(messages.size(), [&](size_t i) { return reference::digest(name, messages[i]); });
    EXPECT_EQ(hash_batch(algorithm, place_batch<int32_t>(messages)), expected) << name;
  }
}

// On a device, trees with this many short leaves share a launch, in which the smaller ones idle.
TEST_P(Trees, ManyShortLeavesInTreesOfLikeSize) {
  const std::vector<Data> messages = random_strings({33'001, 36'000, 5, 34'016, 70'000, 0, 32'768});
  for (const char* name : {"keccak-li-h6-d4-b16", "parallelhash128-b16", "parallelhash256-b12"}) {
    EXPECT_EQ(
        hash_batch(TestAlgorithm(name), place_batch(messages)),
        joined(messages.size(), [&](size_t i) { return reference::digest(name, messages[i]); }))
        << name;
  }
}

// A binary tree over any hash, for messages that all have the same power of two of leaves.
class BinaryTree final : public hash::Tree {
 public:
  static constexpr size_t kNodeSize = 64;  // a leaf, or two digests
  using Tree::Tree;

  [[nodiscard]] hash::Level leaves(std::span<const Bytes> messages,
                                   const runtime::Options& options) const override {
    hash::Level level{{messages.size() * messages[0].size / 2, options}};
    for (uint8_t* next = level.storage.data(); const Bytes message : messages) {
      level.values.push_back({std::exchange(next, next + message.size / 2), message.size / 2});
      hash_nodes(message, level.values.back().data, options);
    }
    return level;
  }

  [[nodiscard]] hash::Level combine(hash::Level level,
                                    const runtime::Options& options) const override {
    while (level.storage.size() > level.values.size() * kNodeSize) {
      runtime::Buffer parents(level.storage.size() / 2, options);
      hash_nodes({level.storage.data(), level.storage.size()}, parents.data(), options);
      level.storage = std::move(parents);
    }
    return level;
  }

  void finish(const hash::Level& top, uint8_t* digests, size_t /*size*/,
              const runtime::Options& options) const override {
    hash_nodes({top.storage.data(), top.storage.size()}, digests, options);
  }

  [[nodiscard]] size_t scratch_size(size_t message_size) const override {
    return 40 * message_size;
  }

 private:
  void hash_nodes(Bytes nodes, uint8_t* digests, const runtime::Options& options) const {
    runtime::run(HashJob{.scheme = algorithm().scheme,
                         .messages = Messages::chunks(nodes.data, nodes.size, kNodeSize),
                         .digests = digests,
                         .digest_size = kNodeSize / 2},
                 options);
  }
};

TEST_P(Trees, AThirdKindOfTreeNeedsOnlyTheThreeSteps) {
  constexpr size_t kCount = 50;
  constexpr size_t kSize = 8 * BinaryTree::kNodeSize;
  const Data data = random_bytes(kCount * kSize);
  Data expected = data;
  while (expected.size() > kCount * 32) {
    expected = joined(expected.size() / 64, [&](size_t i) {
      return reference::digest("sha3-256", View(expected).subspan(64 * i, 64));
    });
  }
  const Data roots = output_of(expected.size(), [&](uint8_t* digests, size_t /*size*/) {
    BinaryTree(hash::Algorithm("sha3-256"))
        .hash_batch(Messages::chunks(place(data), data.size(), kSize), digests,
                    api::resolve(with_least_scratch(2)));
    return MANYLANE_OK;
  });
  EXPECT_EQ(roots, expected);
}

TEST_P(Trees, UniformBatches) {
  const Data data = random_bytes(20 * 9100);
  const uint8_t* const placed = place(data);
  for (const char* name : {"kt128", "keccak-li", "keccak-li-h2-d4-b128"}) {
    const TestAlgorithm algorithm(name);
    for (const auto& [length, stride] :
         {std::pair<size_t, size_t>{0, 0}, {64, 64}, {2048, 2048}, {2048, 2050}, {9000, 9100}}) {
      const Data expected = joined(20, [&, length = length, stride = stride](size_t i) {
        return on_one_core(algorithm, View(data).subspan(i * stride, length));
      });
      EXPECT_EQ(hash_batch(algorithm, manylane_batch_strided(placed, length, stride, 20)), expected)
          << name << ", " << length << " of " << stride;
    }
  }
}

TEST_P(Trees, ShortKtMessagesByOffsets) {
  const std::vector<Data> messages = random_strings({0, 5, kChunk - 1, 167, 168});
  EXPECT_EQ(hash_batch(TestAlgorithm("kt128"), place_batch(messages)),
            joined(5, [&](size_t i) { return reference::digest("kt128", messages[i]); }));
}

TEST_P(Trees, ABatchLargerThanTheBudgetIsCutUp) {
  std::vector<size_t> sizes(40);
  for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = i == 7 ? 320'000 : i * 2531 % 20'000;
  const std::vector<Data> messages = random_strings(sizes);
  for (const char* name : {"kt128", "keccak-li"}) {
    const TestAlgorithm algorithm(name);
    EXPECT_EQ(hash_batch(algorithm, place_batch(messages), with_least_scratch(3)),
              joined(sizes.size(), [&](size_t i) { return on_one_core(algorithm, messages[i]); }));
  }
}

// Tiny chunks reach the second slice of every route without a large message.
TEST_P(Trees, TheFinalNodeTakesManySlicesInOrder) {
  const Data message = random_bytes(4 * 70'000 + 3);
  static const Data expected = reference::digest("parallelhash128-b4", message);
  EXPECT_EQ(hash(TestAlgorithm("parallelhash128-b4"), message), expected);
}

TEST_P(Trees, StreamsOfLargeAndSmallUpdates) {
  // Half a megabyte is gathered at most, and a quarter of that is hashed where it lies.
  const Data message = random_bytes(700'000);
  const uint8_t* const placed = place(message);
  for (const char* name :
       {"kt128", "keccak-li-h5-d4-b128", "keccak-li-h9-d4-b512", "keccak-li-h9-d4-b504"}) {
    const TestAlgorithm algorithm(name);
    const TestHasher hasher = new_hasher(algorithm, with_least_scratch());
    size_t done = 0;
    for (const size_t size : {5, 600'000, 1, 99'994}) {
      ASSERT_OK(manylane_hasher_update(hasher.get(), placed + done, size));
      done += size;
    }
    Data digest(algorithm.digest_size());
    ASSERT_OK(manylane_hasher_finish(hasher.get(), digest.data(), digest.size()));
    EXPECT_EQ(digest, on_one_core(algorithm, message)) << name;
  }
}

TEST(TreeStreams, AnySplitAndAnyStopOnTheWay) {
  Random random(7);
  const Data message = random.bytes(2'600'000);
  for (const char* name : {"kt256", "parallelhash128-b1000", "parallelhash128-b700001",
                           "keccak-li-h1-d3-b8", "keccak-li-h3-d5-b120", "keccak-li-h6-d4-b72",
                           "keccak-li-h7-d4-b128", "keccak-li-h16-d2-b8", "keccak-li-h1-d3-b262144",
                           "keccak-li-h1-d3-b100008", "keccak-li-h20-d2-b16777216"}) {
    const TestAlgorithm algorithm(name);
    TestHasher hasher = new_hasher(algorithm, TestOptions(unemulated_cpu(), 1 + random.below(2)));
    for (size_t done = 0, updates = 1; done < message.size(); ++updates) {
      const size_t size =
          std::min(random.below(size_t{2} << (4 * random.below(6))), message.size() - done);
      ASSERT_OK(manylane_hasher_update(hasher.get(), message.data() + done, size));
      done += size;
      if (updates % 8 != 0 && done != message.size()) continue;

      Data digest(algorithm.digest_size());
      ASSERT_OK(manylane_hasher_finish(hasher.get(), digest.data(), digest.size()));
      ASSERT_EQ(digest, on_one_core(algorithm, View(message).first(done))) << name << ", " << done;
      manylane_hasher* copy = nullptr;
      ASSERT_OK(manylane_hasher_copy(hasher.get(), &copy));
      hasher.reset(copy);
    }
  }
}

}  // namespace
}  // namespace manylane::test
