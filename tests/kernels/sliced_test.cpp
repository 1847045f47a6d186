// The GPU's sliced kernels, run on the host against guard pages. They are also a row of every
// JobTest; these are the cases that only a warp's way of reading has.
#include <algorithm>
#include <iterator>
#include <numeric>

#include "tests/kernels/jobs.hpp"

namespace manylane::test {
namespace {

class SlicedKernel : public JobTest {
 protected:
  static std::vector<Scheme> schemes() {
    std::vector<Scheme> keccak;
    std::ranges::copy_if(kSchemes, std::back_inserter(keccak),
                         [](const Scheme& each) { return each.primitive == Primitive::keccak; });
    return keccak;
  }
};

INSTANTIATE_TEST_SUITE_P(, SlicedKernel, ::testing::Values(JobTest::sliced_row()), JobTest::label);

// Tiles and blocks fall together again after 21 tiles at most.
TEST_P(SlicedKernel, RunsThatGoRoundTheRingAtEveryAlignment) {
  for (const Scheme& scheme : schemes()) {
    for (size_t blocks = 1; blocks <= 18; ++blocks) {
      edge_ = blocks % 2 == 0 ? Edge::front : Edge::back;
      gap_ = random_.below(2) * random_.below(4);
      const size_t length = blocks * scheme.block_size + 4 * random_.below(4);
      for (const size_t stride : {length, length + 1, length + 2}) {
        ASSERT_TRUE(gives_digests(job_for(scheme), strided(kWarp, length, stride)));
      }
    }
  }
}

TEST_P(SlicedKernel, RunsResumeAfterEachMessageThatEnds) {
  for (const Scheme& scheme : schemes()) {
    std::vector<size_t> sizes(kWarp + 3);
    for (size_t& size : sizes) size = 700 * random_.below(5) + random_.below(200);
    HashJob job = job_for(scheme);
    for (const size_t digest_size : {32, 500}) {
      job.digest_size = digest_size;
      ASSERT_TRUE(gives_digests(job, ragged(Layout::offsets32, sizes)));
      ASSERT_TRUE(gives_digests(job, ragged(Layout::spans, sizes)));
    }
  }
}

TEST_P(SlicedKernel, PiecesOfAnySizeAlignmentAndPeriod) {
  for (const Scheme& scheme : schemes()) {
    for (const size_t length : {8, 56, 128, 136, 520}) {
      edge_ = random_.below(2) == 0 ? Edge::front : Edge::back;
      gap_ = random_.below(4);
      const size_t size = 33 * 1100 + random_.below(2000);
      ASSERT_TRUE(gives_digests(job_for(scheme), interleaved(33, length, size))) << length;
    }
    const size_t period = 129;
    const uint8_t* data = input(9 * period);
    Batch batch{{Layout::interleaved, 1, data, 9 * period, 128, 128, period}, {{}}};
    for (size_t i = 0; i < 9; ++i) append(batch.contents[0], {data + i * period, 128});
    ASSERT_TRUE(gives_digests(job_for(scheme), batch));
  }
}

// Equal distances are the fast case, which must not be taken for those beyond 2 GiB or below zero.
TEST_P(SlicedKernel, MessagesAtEqualDistancesThatGoBackwards) {
  Batch batch = strided(kWarp, 1000, 1000);
  std::vector<Bytes> spans;
  for (size_t i = kWarp; i-- > 0;) spans.push_back(batch.messages[i]);
  std::ranges::reverse(batch.contents);
  batch.messages.layout = Layout::spans;
  ASSERT_TRUE(gives_digests(job_for(kSchemes[0]), with_index(batch, spans)));
}

TEST_P(SlicedKernel, LongDigestsAreWrittenInTilesOrByEachThread) {
  for (const Scheme& scheme : schemes()) {
    for (const size_t digest_size : {68, 128, 132, 400, 401}) {
      for (const size_t gap : {0, 2}) {
        gap_ = gap;
        HashJob job = job_for(scheme);
        job.digest_size = digest_size;
        ASSERT_TRUE(gives_digests(job, strided(2 * kWarp + 1, 34, 34)));
      }
    }
  }
}

TEST_P(SlicedKernel, OneBlockOfEverySizeWithAnyPartInAPrefix) {
  for (const Scheme& scheme : schemes()) {
    HashJob job = job_for(scheme);
    job.suffix = {{1, 2}, 2};
    for (size_t size = 0; size + job.suffix.size < scheme.block_size; ++size) {
      edge_ = size % 2 == 0 ? Edge::front : Edge::back;
      const size_t count = kWarp + random_.below(3);
      const size_t front = random_.below(size + 1);
      const size_t rest = size - front;
      const Batch batch = prefixed(strided(count, rest, rest + random_.below(3)),
                                   [&] { return strided(count, front, random_.below(2) * front); });
      job.messages = batch.messages;
      job.prefixes = batch.prefixes;
      job.digest_size = 1 + random_.below(64);
      ASSERT_TRUE(gpu::OneBlockLaunch::suits(job));
      ASSERT_TRUE(gives_digests(job, batch));
    }
  }
}

TEST_P(SlicedKernel, AnOrderIsFollowedAndLongMessagesAreLeftAlone) {
  constexpr size_t kSkipSize = 600;
  std::vector<size_t> sizes(3 * kWarp + 1);
  for (size_t& size : sizes) size = 200 + random_.below(600);
  std::fill_n(sizes.end() - kWarp, kWarp, kSkipSize);
  sizes[0] = kSkipSize - 1;
  std::vector<uint32_t> order(sizes.size());
  std::iota(order.rbegin(), order.rend(), 0);
  const Batch batch = ragged(Layout::offsets64, sizes);
  HashJob job = job_for(kSchemes[0]);
  job.messages = batch.messages;
  job.digests = output(sizes.size() * job.digest_size);
  run_sliced_warps({job, kSkipSize}, order.data());
  for (size_t i = 0; i < sizes.size(); ++i) {
    const Data expected = sizes[i] < kSkipSize
                              ? model_digest(job.scheme, job.start, batch.contents[i], 32)
                              : Data(32, GuardedBuffer::kFill);
    ASSERT_EQ(hex(job.digests + 32 * i, 32), hex(expected)) << i;
  }
}

}  // namespace
}  // namespace manylane::test
