// Prefixes in a hash job: in the kernels, against guard pages, and then through the runtime.
#include <numeric>

#include "tests/hash/places.hpp"
#include "tests/kernels/jobs.hpp"

namespace manylane::test {
namespace {

class PrefixKernel : public JobTest {
 protected:
  Batch shared_prefix(const Batch& batch, size_t size) {
    return prefixed(batch, [&] { return strided(batch.contents.size(), size, 0); });
  }

  Batch own_prefixes(const Batch& batch, Layout layout, const std::vector<size_t>& sizes) {
    return prefixed(batch, [&] { return ragged(layout, sizes); });
  }

  static size_t full_count(const Scheme& scheme) { return on_gpu() ? 3 : lanes(scheme) + 1; }
};

INSTANTIATE_TEST_SUITE_P(, PrefixKernel, JobTest::every_row(), JobTest::label);

TEST_P(PrefixKernel, EverySizeBeforeMessagesThatEndAroundABlock) {
  for (const Scheme& scheme : kSchemes) {
    // The rounds have no part in reading, so the rates that come with 12 serve, and the smallest.
    const size_t block = scheme.block_size;
    if (scheme.rounds == 24 && block != 72) continue;
    for (size_t size = 0; size < block; ++size) {
      for (const size_t whole : {size, size + 1, block - 1, block, block + 1, 2 * block + 20}) {
        edge_ = random_.below(2) == 0 ? Edge::front : Edge::back;
        const size_t count = full_count(scheme);
        const size_t stride = random_.below(2) * size;
        const Batch batch = prefixed(strided(count, whole - size, whole - size),
                                     [&] { return strided(count, size, stride); });
        ASSERT_TRUE(gives_digests(job_for(scheme), batch));
      }
    }
  }
}

TEST_P(PrefixKernel, EveryLengthInOneRaggedBatch) {
  for (const Scheme& scheme : kSchemes) {
    std::vector<size_t> sizes(2 * scheme.block_size + 20);
    std::iota(sizes.begin(), sizes.end(), 0);
    HashJob job = job_for(scheme);
    for (const Layout layout : {Layout::offsets32, Layout::offsets64, Layout::spans}) {
      for (const size_t size : {1, 48, scheme.block_size - 1}) {
        ASSERT_TRUE(gives_digests(job, shared_prefix(ragged(layout, sizes), size)));
      }
      std::vector<size_t> own(sizes.size());
      for (size_t& size : own) size = random_.below(scheme.block_size);
      ASSERT_TRUE(gives_digests(job, own_prefixes(ragged(layout, sizes), layout, own)));
      ASSERT_TRUE(gives_digests(job, own_prefixes(strided(own.size(), 4, 4), layout, own)));
      job.suffix.size += 7;
      random_.fill(job.suffix.bytes, Suffix::kCapacity);
    }
  }
}

// Few messages are handed from the lanes to the one-message kernels, at any block.
TEST_P(PrefixKernel, EveryCountWithStartsAndEnds) {
  for (const Scheme& scheme : kSchemes) {
    const size_t block = scheme.block_size;
    for (size_t count = 1; count <= 2 * full_count(scheme); ++count) {
      edge_ = count % 2 == 0 ? Edge::front : Edge::back;
      const std::vector<State> starts = random_states(scheme, count);
      HashJob job = job_for(scheme);
      job.starts = starts.data();
      std::vector<size_t> own(count);
      std::vector<size_t> sizes(count);
      for (size_t i = 0; i < count; ++i) {
        own[i] = random_.below(3) == 0 ? 0 : random_.below(block);
        sizes[i] = (random_.below(4) + (own[i] == 0 ? 0 : 1)) * block - own[i];
      }
      const Batch batch = own_prefixes(ragged(Layout::spans, sizes), Layout::spans, own);
      ASSERT_TRUE(gives_digests(job, batch));
      ASSERT_TRUE(gives_states(job, batch, count % 3 == 0));
      ASSERT_TRUE(gives_states(job, shared_prefix(strided(count, block - 5, block), 5), false));
      ASSERT_TRUE(gives_digests(
          job, prefixed(strided(count, 64, 64), [&] { return strided(count, 40, 40, 1); })));
    }
  }
}

MANYLANE_PLACE_SUITE(PrefixRuntime);

// The long messages go in steps on the cores, in pieces through a staging buffer, or from a device
// to the cores.
TEST_P(PrefixRuntime, SlicesAndLongMessages) {
  constexpr Scheme kScheme = {Primitive::keccak, 12, 0x0b, 72};
  Random random(3);
  std::vector<size_t> sizes(5000);
  std::vector<size_t> prefix_sizes(sizes.size());
  for (size_t& size : sizes) size = random.below(100);
  for (size_t& size : prefix_sizes) size = random.below(kScheme.block_size);
  sizes[7] = size_t{8} << 20;
  sizes[8] = 2 * 8192 * kScheme.block_size - 1;
  prefix_sizes[7] = prefix_sizes[8] = 33;
  const std::vector<Data> messages = random_strings(sizes);
  const std::vector<Data> prefixes = random_strings(prefix_sizes, 2);
  const auto place_messages = [&](const std::vector<Data>& strings) {
    Data bytes;
    std::vector<int64_t> offsets = {0};
    for (const Data& string : strings) {
      append(bytes, string);
      offsets.push_back(static_cast<int64_t>(bytes.size()));
    }
    return Messages{.layout = Layout::offsets64,
                    .count = strings.size(),
                    .data = place(bytes),
                    .size = bytes.size(),
                    .index = place(offsets)};
  };
  runtime::Options how = api::resolve(with_least_scratch(2));
  how.progress = [](void*, const manylane_progress*) { return 0; };

  for (const bool is_shared : {false, true}) {
    const Data expected = joined(sizes.size(), [&](size_t i) {
      Data whole = prefixes[is_shared ? 7 : i];
      append(whole, messages[i]);
      return model_digest(kScheme, {}, whole, 32);
    });
    const Data actual = output_of(expected.size(), [&](uint8_t* digests, size_t /*size*/) {
      const Messages shared = Messages::repeated({place(prefixes[7]), 33}, sizes.size());
      runtime::run(HashJob{.scheme = kScheme,
                           .messages = place_messages(messages),
                           .digests = digests,
                           .digest_size = 32,
                           .prefixes = is_shared ? shared : place_messages(prefixes)},
                   how);
      return MANYLANE_OK;
    });
    EXPECT_TRUE(actual == expected) << (is_shared ? "shared" : "one each");
  }
}

}  // namespace
}  // namespace manylane::test
