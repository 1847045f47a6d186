// Leaves are hashes, so their first four bytes all but settle the order. A radix sort on those
// moves 8 bytes for each leaf. The first byte cuts the work into buckets, which fit a core's cache.
#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <span>

#include "hash/merkle/openzeppelin.hpp"
#include "runtime/progress.hpp"
#include "runtime/threads.hpp"

namespace manylane::merkle {
namespace {

constexpr size_t kBuckets = 256;
using Counts = std::array<uint32_t, kBuckets>;

struct Key {
  uint8_t bytes[4];
  uint32_t row;
};

// By all but the first byte. The keys end up in `to`, and `from` is overwritten.
void sort_by_bytes(std::span<Key> from, std::span<Key> to) {
  std::array<Counts, 4> next{};
  for (const Key& key : from) {
    for (size_t byte = 1; byte < 4; ++byte) ++next[byte][key.bytes[byte]];
  }
  for (size_t byte = 3; byte != 0; --byte, std::swap(from, to)) {
    std::exclusive_scan(next[byte].begin(), next[byte].end(), next[byte].begin(), 0U);
    for (const Key& key : from) to[next[byte][key.bytes[byte]]++] = key;
  }
}

void settle_ties(std::span<Key> keys, const uint8_t* leaves) {
  const auto ties = [](const Key& a, const Key& b) {
    return std::memcmp(a.bytes, b.bytes, 4) == 0;
  };
  const auto precedes = [&](const Key& a, const Key& b) {
    const int order =
        std::memcmp(leaves + a.row * kWordSize, leaves + b.row * kWordSize, kWordSize);
    return order != 0 ? order < 0 : a.row < b.row;
  };
  for (auto first = keys.begin();
       (first = std::adjacent_find(first, keys.end(), ties)) != keys.end();) {
    const auto end =
        std::find_if_not(first, keys.end(), [&](auto key) { return ties(key, *first); });
    std::sort(std::exchange(first, end), end, precedes);
  }
}

}  // namespace

void sort_leaves(const uint8_t* leaves, size_t count, uint8_t* sorted_end, uint32_t* ranks,
                 const runtime::Options& options) {
  constexpr size_t kPart = size_t{1} << 15;
  const size_t parts = divide_up(count, kPart);
  const size_t threads = std::min(parts, options.thread_count());
  runtime::Progress progress(options);
  const auto for_each_row = [&](auto visit) {
    runtime::parallel_for(parts, threads, [&](size_t part) {
      const size_t end = std::min(count, (part + 1) * kPart);
      for (size_t row = part * kPart; row < end; ++row) visit(part, row);
      progress.advance(0);
    });
  };

  // Until it has the ranks, their array holds the first bytes, which spares a pass over the leaves.
  std::vector<Counts> next(parts);
  for_each_row([&](size_t part, size_t row) {
    ranks[row] = load<uint32_t>(leaves + row * kWordSize);
    ++next[part][ranks[row] % kBuckets];
  });
  std::array<uint32_t, kBuckets + 1> starts{};
  for (size_t bucket = 0; bucket < kBuckets; ++bucket) {
    uint32_t& end = starts[bucket + 1] = starts[bucket];
    for (Counts& counts : next) end += std::exchange(counts[bucket], end);
  }
  const runtime::Buffer storage = runtime::lasting_buffer(count * sizeof(Key));
  Key* const keys = storage.data<Key>();
  for_each_row([&](size_t part, size_t row) {
    store(&keys[next[part][ranks[row] % kBuckets]++], ranks[row] | uint64_t{row} << 32);
  });

  runtime::parallel_for(kBuckets, threads, [&](size_t bucket) {
    constexpr size_t kAhead = 16;
    std::vector<Key> sorted(starts[bucket + 1] - starts[bucket]);
    if (sorted.empty()) return;
    sort_by_bytes({keys + starts[bucket], sorted.size()}, sorted);
    settle_ties(sorted, leaves);
    for (size_t i = 0; i < sorted.size(); ++i) {
      const size_t later = sorted[std::min(i + kAhead, sorted.size() - 1)].row;
      __builtin_prefetch(leaves + later * kWordSize);
      __builtin_prefetch(ranks + later);
      const size_t rank = starts[bucket] + i;
      std::memcpy(sorted_end - (rank + 1) * kWordSize, leaves + sorted[i].row * kWordSize,
                  kWordSize);
      ranks[sorted[i].row] = static_cast<uint32_t>(rank);
    }
    progress.advance(0);
  });
}

}  // namespace manylane::merkle
