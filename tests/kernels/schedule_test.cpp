// How the lane drivers deal out messages: the cases at the seams between their paths.
#include <cstring>

#include "tests/kernels/jobs.hpp"
#include "tests/support/remains.hpp"

namespace manylane::test {
namespace {

constexpr Scheme kOneOfEach[] = {{Primitive::keccak, 24, 0x06, 136},
                                 {Primitive::lsh256, 0, 0x80, 128},
                                 {Primitive::lsh512, 0, 0x80, 256}};

class LaneSchedule : public JobTest {
 protected:
  static const LaneKernels& kernels() { return *cpu_backends()[GetParam()].lanes; }

  // How many blocks the job leaves to the one-message kernels.
  size_t serial_blocks(const Scheme& scheme, const Batch& batch) {
    static size_t total = 0;
    constexpr auto kCountLsh = [](State&, const uint8_t*, size_t blocks) { total += blocks; };
    constexpr MessageKernels kCounting = {
        [](State&, const uint8_t*, size_t blocks, size_t, int) { total += blocks; }, kCountLsh,
        kCountLsh};
    HashJob job = job_for(scheme);
    job.messages = batch.messages;
    job.digests = output(batch.messages.count * job.digest_size);
    total = 0;
    kernels().hash(job, kCounting);
    return total;
  }
};

// Every row but the portable one, which has one lane.
INSTANTIATE_TEST_SUITE_P(, LaneSchedule, ::testing::Range(size_t{1}, cpu_backends().size()),
                         JobTest::label);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(LaneSchedule);

TEST_P(LaneSchedule, CountsAroundTheSortingWindow) {
  for (const Scheme& scheme : kOneOfEach) {
    for (const size_t count : {254, 255, 256, 511}) {
      std::vector<size_t> sizes(count);
      for (size_t& size : sizes) size = scheme.block_size + random_.below(300);
      sizes.back() += 600;
      ASSERT_TRUE(gives_digests(job_for(scheme), ragged(Layout::offsets32, sizes)));
    }
  }
}

TEST_P(LaneSchedule, UnequalTailsInOneGroup) {
  for (const Scheme& scheme : kSchemes) {
    const size_t block = scheme.block_size;
    for (size_t shortest = 0; shortest < block; shortest += 1 + random_.below(8)) {
      HashJob job = job_for(scheme);
      job.suffix.size = random_.below(2) * random_.below(Suffix::kCapacity + 1);
      random_.fill(job.suffix.bytes, Suffix::kCapacity);
      const size_t least = random_.below(3) * block + shortest;
      const size_t spread = 1 + random_.below(block - shortest);
      std::vector<size_t> sizes(2 * lanes(scheme));
      for (size_t& size : sizes) size = least + random_.below(spread);
      ASSERT_TRUE(gives_digests(job, ragged(Layout::spans, sizes)));
    }
  }
}

TEST_P(LaneSchedule, OddOnesOutAmongEqualMessages) {
  for (const Scheme& scheme : kOneOfEach) {
    for (const size_t usual : {64, 600}) {
      std::vector<size_t> sizes(4 * lanes(scheme) + 3, usual);
      for (size_t i = 1; i + 1 < sizes.size(); i += 5) sizes[i] = random_.below(1000);
      ASSERT_TRUE(gives_digests(job_for(scheme), ragged(Layout::offsets64, sizes)));
    }
  }
}

TEST_P(LaneSchedule, FullGroupsStayInTheLanes) {
  for (const Scheme& scheme : kOneOfEach) {
    const size_t count = 3 * lanes(scheme);
    EXPECT_EQ(serial_blocks(scheme, strided(count, 1000, 1000)), 0U);
    EXPECT_EQ(serial_blocks(scheme, interleaved(count, 128, count * 1024)), 0U);
    EXPECT_EQ(serial_blocks(scheme, ragged(Layout::spans, std::vector<size_t>(count, 9))), 0U);
  }
}

TEST_P(LaneSchedule, AStragglerIsHandedOver) {
  for (const Scheme& scheme : kOneOfEach) {
    std::vector<size_t> sizes(lanes(scheme), size_t{2} * scheme.block_size);
    sizes[0] = size_t{100} * scheme.block_size;
    EXPECT_EQ(serial_blocks(scheme, ragged(Layout::spans, sizes)), 101U - 3U);
  }
}

TEST_P(LaneSchedule, ALongMessageAtTheEndStartsEarly) {
  for (const Scheme& scheme : kOneOfEach) {
    std::vector<size_t> sizes(14 * lanes(scheme), size_t{4} * scheme.block_size);
    sizes.back() = size_t{50} * scheme.block_size;
    EXPECT_LT(serial_blocks(scheme, ragged(Layout::spans, sizes)), 30U);
  }
}

// Bit-sliced lanes take only the longer messages, and hand the last of them to plain lanes.
TEST_P(LaneSchedule, MessagesChangeLanesAtAnyBlock) {
  for (const Scheme& scheme : kSchemes) {
    const size_t block = scheme.block_size;
    for (size_t count = lanes(scheme) - 1; count <= 3 * lanes(scheme); count += 3) {
      const std::vector<State> starts = random_states(scheme, count);
      HashJob job = job_for(scheme);
      job.starts = starts.data();
      std::vector<size_t> own(count);
      std::vector<size_t> sizes(count);
      for (size_t i = 0; i < count; ++i) {
        own[i] = random_.below(block);
        sizes[i] = (2 + random_.below(10)) * block - own[i];
      }
      const Batch whole =
          prefixed(ragged(Layout::spans, sizes), [&] { return ragged(Layout::spans, own); });
      ASSERT_TRUE(gives_states(job, whole, count % 2 == 0));

      for (size_t& size : sizes) size += random_.below(block);
      job.suffix.size = Suffix::kCapacity;
      if (scheme.primitive == Primitive::keccak) job.digest_size = 1 + random_.below(3 * block);
      ASSERT_TRUE(gives_digests(job, ragged(Layout::offsets32, sizes)));
      ASSERT_TRUE(gives_digests(
          job, prefixed(ragged(Layout::spans, sizes), [&] { return ragged(Layout::spans, own); })));
    }
  }
}

// Bit-sliced lanes read such rows through copies.
TEST_P(LaneSchedule, RowsWholePagesApart) {
  for (const Scheme& scheme : kSchemes) {
    for (const size_t blocks : {1, 2, 5}) {
      edge_ = Edge::back;
      const size_t length = blocks * scheme.block_size;
      ASSERT_TRUE(gives_digests(job_for(scheme), strided(lanes(scheme), length, 4096)));
      ASSERT_TRUE(gives_digests(job_for(scheme), strided(lanes(scheme), length + 9, 8192)));
    }
  }
}

TEST_P(LaneSchedule, Pbkdf2InPartsEqualsTheWhole) {
  constexpr size_t kSize = 28;
  for (const Scheme& scheme : kOneOfEach) {
    const size_t count = lanes(scheme) + 1;  // the last chain runs alone
    const std::vector<State> inner = random_states(scheme, count);
    const std::vector<State> outer = random_states(scheme, count);
    Data whole = random_.bytes(count * kSize);
    Data parts = whole;
    Data links = whole;
    run(Pbkdf2Job{scheme, count, inner.data(), outer.data(), whole.data(), kSize, 6});
    for (const uint64_t iterations : {3, 1, 4}) {
      run(Pbkdf2Job{scheme, count, inner.data(), outer.data(), parts.data(), kSize, iterations,
                    links.data()});
    }
    EXPECT_EQ(hex(parts), hex(whole)) << describe(scheme);
  }
}

// The secret is longer than a vector, since spilled registers are beyond our control.
TEST_P(LaneSchedule, CopiesOfTailsAreWiped) {
  const Data secret = random_.bytes(100);
  const View core = View(secret).first(70);
  const Data planted = stack_after([&] {
    uint8_t copy[16384];
    std::ranges::copy(secret, copy);
    asm volatile("" : : "r"(copy) : "memory");
  });
  if (!holds(planted, core)) GTEST_SKIP() << "a sanitizer keeps local variables off the stack";

  for (const Scheme& scheme : kOneOfEach) {
    // A full group with one empty message in it, and then all but one lane through refill.
    std::vector<Bytes> spans(2 * lanes(scheme) - (lanes(scheme) > 2 ? 1 : 0),
                             {secret.data(), secret.size()});
    spans[0].size = 0;
    HashJob job = job_for(scheme);
    job.messages = Messages::spans(spans.data(), spans.size());
    job.digests = output(spans.size() * job.digest_size);
    EXPECT_FALSE(holds(stack_after([&] { run(job); }), core)) << describe(scheme);
  }
}

}  // namespace
}  // namespace manylane::test
