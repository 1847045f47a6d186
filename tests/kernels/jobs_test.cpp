// The kernels that work across messages. Every buffer lies against a guard page, every message is
// different, and every start state is random.
#include "tests/kernels/jobs.hpp"

#include <numeric>

namespace manylane::test {
namespace {

constexpr Layout kRaggedLayouts[] = {Layout::offsets32, Layout::offsets64, Layout::spans};

class LaneKernel : public JobTest {
 protected:
  std::vector<size_t> random_sizes(size_t count, size_t limit, size_t unit = 1) {
    std::vector<size_t> sizes(count);
    for (size_t& size : sizes) size = random_.below(limit) * unit;
    return sizes;
  }

  // Enough to fill the lanes and leave one over. Threads of a GPU are all alike.
  static size_t full_count(const Scheme& scheme) { return on_gpu() ? 3 : lanes(scheme) + 1; }

  void check_chains(const Scheme& scheme, size_t size, size_t count, bool in_parts);
};

INSTANTIATE_TEST_SUITE_P(, LaneKernel, JobTest::every_row(), JobTest::label);

TEST_P(LaneKernel, EveryLengthInEveryLane) {
  for (const Scheme& scheme : kSchemes) {
    for (size_t length = 0; length <= 3U * scheme.block_size; ++length) {
      const size_t count = full_count(scheme) - length / scheme.block_size % 2;
      ASSERT_TRUE(gives_digests(job_for(scheme), strided(count, length, length)));
    }
  }
}

TEST_P(LaneKernel, EveryLengthInOneRaggedBatch) {
  for (const Scheme& scheme : kSchemes) {
    std::vector<size_t> sizes(3 * scheme.block_size + 1);
    std::iota(sizes.begin(), sizes.end(), 0);
    for (const Layout layout : kRaggedLayouts) {
      ASSERT_TRUE(gives_digests(job_for(scheme), ragged(layout, sizes)));
      for (size_t i = 1; i < sizes.size(); ++i) std::swap(sizes[i], sizes[random_.below(i + 1)]);
    }
  }
}

TEST_P(LaneKernel, EveryMessageBesideAGuardPageOfItsOwn) {
  for (const Edge edge : {Edge::front, Edge::back}) {
    std::vector<std::unique_ptr<GuardedBuffer>> pages;
    for (size_t i = 0; i < kWarp; ++i) pages.push_back(std::make_unique<GuardedBuffer>(1024, edge));
    for (const Scheme& scheme : kSchemes) {
      for (size_t first = 0; first <= 2U * scheme.block_size; first += pages.size()) {
        Batch batch{{Layout::spans, pages.size()}};
        std::vector<Bytes> spans;
        for (const auto& page : pages) {
          const size_t size = first + spans.size();
          batch.contents.push_back(random_.bytes(size));
          std::ranges::copy(batch.contents.back(), page->at_edge(size));
          spans.push_back({page->at_edge(size), size});
        }
        ASSERT_TRUE(gives_digests(job_for(scheme), with_index(batch, spans)));
      }
    }
  }
}

TEST_P(LaneKernel, EveryOffsetOfInputAndOutput) {
  edge_ = Edge::front;
  for (const Scheme& scheme : kSchemes) {
    const size_t count = full_count(scheme);
    for (gap_ = 0; gap_ < 64; ++gap_) {
      const size_t length = gap_ % 2 == 0 ? 32 : scheme.block_size + 8;
      ASSERT_TRUE(gives_digests(job_for(scheme), strided(count, length, 320))) << gap_;
      ASSERT_TRUE(gives_digests(job_for(scheme), ragged(Layout::spans, random_sizes(count, 300))))
          << gap_;
    }
  }
}

TEST_P(LaneKernel, EveryCountUpToTwiceTheLanesAndOne) {
  for (const Scheme& scheme : kSchemes) {
    for (size_t count = 0; count <= 2 * lanes(scheme) + 1; ++count) {
      const size_t length = scheme.block_size + 5;
      const Layout layout = kRaggedLayouts[count % 3];
      ASSERT_TRUE(gives_digests(job_for(scheme), strided(count, 64, 64)));
      ASSERT_TRUE(gives_digests(job_for(scheme), strided(count, length, length)));
      ASSERT_TRUE(gives_digests(job_for(scheme), ragged(layout, random_sizes(count, 600))));
    }
  }
}

TEST_P(LaneKernel, VeryUnevenMessages) {
  for (const Scheme& scheme : kSchemes) {
    const size_t count = 2 * full_count(scheme);
    for (const size_t longest : {size_t{0}, count / 2, count - 1}) {
      std::vector<size_t> sizes = random_sizes(count, 2, 40);
      sizes[longest] = 9001;
      ASSERT_TRUE(gives_digests(job_for(scheme), ragged(Layout::offsets64, sizes)));
    }
    ASSERT_TRUE(gives_digests(job_for(scheme), ragged(Layout::spans, std::vector<size_t>(count))));
    ASSERT_TRUE(gives_digests(job_for(scheme), ragged(Layout::spans, random_sizes(count, 5000))));
  }
}

TEST_P(LaneKernel, StridesThatRepeatOverlapLeaveGapsOrEndShort) {
  for (const Scheme& scheme : kSchemes) {
    for (const size_t count : {lanes(scheme), 2 * lanes(scheme) + 1}) {
      for (const size_t length : {20, 64, 300}) {
        for (const size_t stride : {0, 1, 333}) {
          ASSERT_TRUE(gives_digests(job_for(scheme), strided(count, length, stride)));
        }
        for (const size_t cut : {size_t{1}, length - 1, length}) {
          ASSERT_TRUE(gives_digests(job_for(scheme), strided(count, length, length, cut)));
        }
      }
    }
  }
}

TEST_P(LaneKernel, InterleavedMessagesThatEndAnywhere) {
  for (const Scheme& scheme : kSchemes) {
    for (const size_t count : {size_t{2}, 2 * full_count(scheme)}) {
      for (const size_t length : {8, 40, 128, 264}) {
        const size_t period = count * length;
        for (const size_t size :
             {size_t{0}, length + 3, period, 4 * period - 1, 2 * period + random_.below(period)}) {
          ASSERT_TRUE(gives_digests(job_for(scheme), interleaved(count, length, size)))
              << size << " bytes in pieces of " << length;
        }
      }
    }
  }
}

TEST_P(LaneKernel, SuffixesThatCrossTheEndOfABlock) {
  for (const Scheme& scheme : kSchemes) {
    std::vector<size_t> sizes = {0, 1, 7, 8, 32};
    for (size_t back = 0; back < 18; ++back) sizes.push_back(scheme.block_size + 1 - back);
    for (HashJob job = job_for(scheme); ++job.suffix.size <= Suffix::kCapacity;) {
      random_.fill(job.suffix.bytes, job.suffix.size);
      ASSERT_TRUE(gives_digests(job, ragged(Layout::offsets32, sizes)));
      for (const size_t length : {32, scheme.block_size - job.suffix.size - 1,
                                  scheme.block_size - job.suffix.size, 2 * scheme.block_size - 1}) {
        ASSERT_TRUE(gives_digests(job, strided(full_count(scheme), length, length)));
      }
      ASSERT_TRUE(gives_digests(job, interleaved(3, 8, 3 * scheme.block_size - 10)));
    }
  }
}

TEST_P(LaneKernel, EveryDigestSize) {
  for (const Scheme& scheme : kSchemes) {
    const size_t rate = scheme.block_size;
    const bool squeezes = scheme.primitive == Primitive::keccak;
    std::vector<size_t> sizes(squeezes ? 73 : rate / 4);
    std::iota(sizes.begin(), sizes.end(), 1);
    if (squeezes) sizes.insert(sizes.end(), {rate - 1, rate, rate + 1, 2 * rate, 7 * rate + 3});
    for (const size_t size : sizes) {
      HashJob job = job_for(scheme);
      job.digest_size = size;
      const size_t count = full_count(scheme);
      ASSERT_TRUE(gives_digests(job, strided(count - size % 2, 32, 32))) << size;
      ASSERT_TRUE(gives_digests(job, ragged(Layout::offsets64, random_sizes(count, 200)))) << size;
    }
  }
}

TEST_P(LaneKernel, AStartStateForEachMessage) {
  for (const Scheme& scheme : kSchemes) {
    for (const size_t count : {size_t{1}, lanes(scheme), 2 * lanes(scheme) + 1}) {
      const std::vector<State> starts = random_states(scheme, count);
      HashJob job = job_for(scheme);
      job.starts = starts.data();
      for (const size_t length : {0, 32, 300}) {
        ASSERT_TRUE(gives_digests(job, strided(count, length, length)));
      }
      ASSERT_TRUE(gives_digests(job, ragged(Layout::spans, random_sizes(count, 600))));
      ASSERT_TRUE(gives_digests(job, interleaved(count, 128, 300 * count)));
    }
  }
}

// Sponges start from zero, for which a kernel may have a path of its own.
TEST_P(LaneKernel, AStartStateOfZeros) {
  for (const Scheme& scheme : kSchemes) {
    const HashJob job = {.scheme = scheme, .digest_size = 32};
    for (const size_t length : {0, 31, 32, 64, 65, 300}) {
      ASSERT_TRUE(gives_digests(job, strided(full_count(scheme), length, length)));
    }
    ASSERT_TRUE(gives_digests(job, ragged(Layout::offsets32, random_sizes(40, 300))));
  }
}

TEST_P(LaneKernel, EndStatesToResumeFrom) {
  for (const Scheme& scheme : kSchemes) {
    const size_t block = scheme.block_size;
    for (const size_t count : {size_t{0}, size_t{1}, lanes(scheme), 2 * lanes(scheme) + 1}) {
      const std::vector<State> starts = random_states(scheme, count);
      for (const int variant : {0, 1, 2}) {
        HashJob job = job_for(scheme);
        if (variant > 0) job.starts = starts.data();
        const bool in_place = variant == 2;
        const std::vector<size_t> sizes = random_sizes(count, 5, block);
        ASSERT_TRUE(gives_states(job, strided(count, 0, 0), in_place));
        ASSERT_TRUE(gives_states(job, strided(count, 2 * block, 2 * block + 1), in_place));
        ASSERT_TRUE(gives_states(job, ragged(kRaggedLayouts[variant], sizes), in_place));
        if (count == 0) continue;
        ASSERT_TRUE(gives_states(job, interleaved(count, 8, 2 * block * count), in_place));
        ASSERT_TRUE(
            gives_states(job, interleaved(count, block, block * (3 * count - 1)), in_place));
      }
    }
  }
}

// Advances `u`, and XORs each new value into `sum`.
void model_chain(const Pbkdf2Job& job, size_t chain, Data& u, Data& sum) {
  for (uint64_t iteration = 1; iteration < job.iterations; ++iteration) {
    u = model_digest(job.scheme, job.inner[chain], u, job.digest_size);
    u = model_digest(job.scheme, job.outer[chain], u, job.digest_size);
    for (size_t i = 0; i < sum.size(); ++i) sum[i] ^= u[i];
  }
}

void LaneKernel::check_chains(const Scheme& scheme, size_t size, size_t count, bool in_parts) {
  const std::vector<State> inner = random_states(scheme, count);
  const std::vector<State> outer = random_states(scheme, count);
  const Pbkdf2Job job = {.scheme = scheme,
                         .count = count,
                         .inner = inner.data(),
                         .outer = outer.data(),
                         .values = output(count * size),
                         .digest_size = size,
                         .iterations = 1 + random_.below(4),
                         .links = in_parts ? input(count * size) : nullptr};
  random_.fill(job.values, count * size);
  std::vector<Data> links;
  std::vector<Data> sums;
  for (size_t i = 0; i < count; ++i) {
    const uint8_t* first = (in_parts ? job.links : job.values) + i * size;
    links.emplace_back(first, first + size);
    sums.emplace_back(job.values + i * size, job.values + (i + 1) * size);
    model_chain(job, i, links[i], sums[i]);
  }
  run(job);
  for (size_t i = 0; i < count; ++i) {
    SCOPED_TRACE(describe(scheme) + ", chain " + std::to_string(i) + " of " +
                 std::to_string(count));
    ASSERT_EQ(hex(job.values + i * size, size), hex(sums[i]));
    ASSERT_TRUE(!in_parts || hex(job.links + i * size, size) == hex(links[i]));
  }
  ASSERT_TRUE(is_intact_around(job.values, count * size));
}

TEST_P(LaneKernel, Pbkdf2ChainsWholeOrInParts) {
  const Scheme lsh256 = {Primitive::lsh256, 0, 0x80, 128};
  const Scheme lsh512 = {Primitive::lsh512, 0, 0x80, 256};
  for (const size_t size : {28, 32, 48, 64}) {
    const Scheme sha3 = {Primitive::keccak, 24, 0x06, static_cast<uint16_t>(200 - 2 * size)};
    for (const Scheme& scheme : {sha3, lsh256, lsh512}) {
      if (scheme.primitive == Primitive::lsh256 && size > 32) continue;
      for (size_t count = 0; count <= 2 * lanes(scheme) + 1; count += on_gpu() ? 13 : 1) {
        ASSERT_NO_FATAL_FAILURE(check_chains(scheme, size, count, false));
        ASSERT_NO_FATAL_FAILURE(check_chains(scheme, size, count, true));
      }
    }
  }
}

// Message i of each batch lies i bytes past a multiple of 64. A GPU gets a copy of host data, so
// the offsets would not reach it.
class HugeSweep : public JobTest {};

INSTANTIATE_TEST_SUITE_P(, HugeSweep, ::testing::Range(size_t{0}, cpu_backends().size()),
                         JobTest::label);

TEST_P(HugeSweep, EveryLengthAtEveryOffset) {
  edge_ = Edge::front;
  for (const Scheme& scheme : kSchemes) {
    // The rounds have no part in reading, so the rates that come with 12 serve, at half the cost.
    if (scheme.rounds == 24) continue;
    for (size_t length = 0; length <= 3U * scheme.block_size; ++length) {
      const size_t stride = divide_up(length, 64) * 64 + 1;
      ASSERT_TRUE(gives_digests(job_for(scheme), strided(64, length, stride)));
    }
  }
}

}  // namespace
}  // namespace manylane::test
