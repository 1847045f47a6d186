// Host data on its way through the GPU.
#include <thread>

#include "tests/gpu/rows.hpp"

namespace manylane::test {
namespace {

constexpr size_t kSmallBudget = size_t{1} << 20;

class GpuPipeline : public GpuTest {
 protected:
  const TestAlgorithm lsh_{"lsh-256-256"};
  const TestAlgorithm sha3_{"sha3-256"};
};

TEST_F(GpuPipeline, EveryLayoutFarBeyondTheBudget) {
  const Rows rows = Rows::of_sizes(Rows::ragged_sizes(3000, 9000), 1);
  const std::vector<int32_t> narrow(rows.offsets.begin(), rows.offsets.end());
  std::vector<manylane_span> spans;
  for (size_t i = rows.count(); i-- > 0;) {
    spans.push_back({&rows.bytes[narrow[i]], static_cast<size_t>(narrow[i + 1] - narrow[i])});
  }
  const uint8_t* const data = rows.bytes.data();
  for (const manylane_batch& batch :
       {rows.batch(),
        manylane_batch_offsets32(data, rows.bytes.size(), narrow.data(), rows.count()),
        manylane_batch_spans(spans.data(), spans.size()),
        manylane_batch_strided(data, 64, 64, 30000), manylane_batch_strided(data, 301, 500, 4000),
        manylane_batch_strided(data, 500, 7, 4000), manylane_batch_strided(data, 0, 0, 30000)}) {
    const Data expected = digests_of(lsh_, batch, TestOptions("cpu"));
    for (const size_t threads : {1, 3}) {
      EXPECT_TRUE(digests_of(lsh_, batch, with_budget("cuda", kSmallBudget, threads)) == expected)
          << "layout " << batch.layout << ", length " << batch.length << ", threads " << threads;
    }
  }
}

TEST_F(GpuPipeline, MessagesLargerThanAStagingBuffer) {
  const Rows rows = Rows::of_sizes({10, 700'001, 0, 136 * 4000, 5});
  for (const char* backend : {"cuda", "hybrid"}) {
    EXPECT_EQ(digests_of(sha3_, rows.batch(), with_budget(backend, kSmallBudget)),
              cpu_digests(sha3_, rows));
  }
  const TestAlgorithm tree("keccak-li-h1-d2-b1000");
  EXPECT_EQ(tree.hash(rows.bytes, with_budget("cuda", kSmallBudget)),
            tree.hash(rows.bytes, TestOptions("cpu")));
}

TEST_F(GpuPipeline, ADigestLargerThanAStagingBufferAsksForALargerBudget) {
  const TestAlgorithm shake("shake128", {.length = kSmallBudget});
  const manylane_batch batch = manylane_batch_strided("ab", 1, 1, 2);
  Data digests(2 * kSmallBudget);
  EXPECT_STATUS(manylane_hash_batch(shake, &batch, digests.data(), digests.size(),
                                    with_budget("cuda", kSmallBudget)),
                MANYLANE_ERROR_LIMIT, "raise the GPU budget");
}

TEST_F(GpuPipeline, ALongMessageWithADigestThatFillsMostOfAStagingBuffer) {
  const TestAlgorithm shake("shake128", {.length = kSmallBudget / 5});
  const Rows rows = Rows::of_sizes({300'000, 5});
  EXPECT_TRUE(digests_of(shake, rows.batch(), with_budget("cuda", kSmallBudget)) ==
              cpu_digests(shake, rows));
}

TEST_F(GpuPipeline, PinnedAndPageableMemoryOnEveryChoice) {
  const Rows rows = Rows::equal(is_emulated() ? 2000 : 60'000, 4096);
  const Data expected = cpu_digests(lsh_, rows);
  const auto pinned = pinned_copy(rows.bytes);
  const manylane_batch batch = rows.batch(pinned.get(), nullptr);
  for (const char* backend : {"cuda", "cuda:0", "hybrid", "auto"}) {
    const auto digests = pinned_copy(Data(expected.size()));
    ASSERT_OK(
        manylane_hash_batch(lsh_, &batch, digests.get(), expected.size(), TestOptions(backend)));
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), digests.get())) << backend;
    EXPECT_TRUE(digests_of(lsh_, rows.batch(), TestOptions(backend)) == expected) << backend;
  }
}

TEST_F(GpuPipeline, TheLeavesOfAPinnedTreeOverlapItsUpload) {
  const Data message = random_bytes(1'300'001);
  const auto pinned = pinned_copy(message);
  const TestOptions options = with_budget("cuda:0", kSmallBudget);
  for (const char* name : {"keccak-li-h4-d4-b128", "keccak-li-h3-d5-b72", "keccak-li-h2-d5-b200"}) {
    const TestAlgorithm tree(name);
    for (const size_t size : {message.size(), size_t{7} * 32768 * 5}) {
      const Data expected = tree.hash(View(message).first(size), TestOptions("cpu"));
      EXPECT_EQ(tree.hash({pinned.get(), size}, options), expected) << name << ", " << size;

      // A second update starts from the states of the first.
      const TestHasher hasher = new_hasher(tree, options);
      ASSERT_OK(manylane_hasher_update(hasher.get(), pinned.get(), size / 2));
      ASSERT_OK(manylane_hasher_update(hasher.get(), pinned.get() + size / 2, size - size / 2));
      Data digest(tree.digest_size());
      ASSERT_OK(manylane_hasher_finish(hasher.get(), digest.data(), digest.size()));
      EXPECT_EQ(digest, expected) << name << ", " << size;
    }
  }
}

TEST_F(GpuPipeline, TheStatesOfATallPinnedTreeOutlastItsRounds) {
  const TestAlgorithm tree("keccak-li-h7-d4-b128");
  const Data message = random_bytes((5 << 20) + 300);
  const auto pinned = pinned_copy(message);
  EXPECT_EQ(tree.hash({pinned.get(), message.size()}, TestOptions("cuda:0")),
            tree.hash(message, TestOptions("cpu")));
}

TEST_F(GpuPipeline, ManyThreadsCallAtOnce) {
  std::vector<std::jthread> callers;
  for (size_t caller = 0; caller < 8; ++caller) {
    callers.emplace_back([this, caller] {
      const Rows rows = Rows::of_sizes(Rows::ragged_sizes(500 + caller, 5000));
      const Data expected = cpu_digests(lsh_, rows);
      for (size_t budget = kSmallBudget; budget <= 4 * kSmallBudget; budget *= 2) {
        EXPECT_TRUE(digests_of(lsh_, rows.batch(), with_budget("cuda", budget)) == expected);
        EXPECT_TRUE(device_digests(lsh_, rows) == expected);
        if (caller == 0) manylane_gpu_trim();
      }
    });
  }
}

TEST_F(GpuPipeline, AForkedChildIsToldWhyAndFinishesOnTheCpu) {
  const Rows rows = Rows::equal(2000, 4096);
  const TestOptions cuda("cuda");
  const Data expected = digests_of(lsh_, rows.batch(), cuda);
  EXPECT_TRUE(passes_in_a_child([&] {
    Data digest(32);
    EXPECT_STATUS(manylane_hash(lsh_, "a", 1, digest.data(), 32, cuda), MANYLANE_ERROR_GPU_FORKED,
                  "forked");
    EXPECT_STATUS(manylane_backend_check("hybrid"), MANYLANE_ERROR_GPU_FORKED);
    EXPECT_TRUE(digests_of(lsh_, rows.batch(), TestOptions("auto", 1)) == expected);
    manylane_gpu_trim();
  }));
  EXPECT_TRUE(digests_of(lsh_, rows.batch(), cuda) == expected);
}

}  // namespace
}  // namespace manylane::test
