#include <algorithm>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "kernels/pipo/gpu.hpp"
#include "kernels/pipo/nonces.hpp"
#include "os/entropy.hpp"
#include "runtime/buffer.hpp"
#include "runtime/pipo.hpp"
#include "runtime/progress.hpp"
#include "runtime/threads.hpp"
#include "support/cached.hpp"
#include "support/declassify.hpp"

namespace manylane::runtime {
namespace {

using pipo::kNoRepeat;

// Random bytes that stay secret. The verdict does not depend on them.
struct NonceCheckKey {
  pipo::NonceHash hash;
  uint8_t cipher_key[pipo::kShortKeySize];
};

NonceCheckKey nonce_check_key() {
  static constinit Cached<NonceCheckKey> cached;
  return cached.get([] {
    NonceCheckKey key{};
    os::fill_random(&key, sizeof key);
    return key;
  });
}

struct KeyedRange {
  uint64_t fingerprint;
  pipo::CounterRange counters;
  size_t packet;

  [[nodiscard]] auto order() const { return std::tie(fingerprint, counters.first, packet); }
};

// The job in which only keys tell packets apart.
PipoPacketJob without_nonces(PipoPacketJob job) {
  job.nonces = {.count = job.inputs.count};
  return job;
}

// A hash table would show something of each key in the addresses that it touches. So a packet's
// fingerprint is its hash encrypted under a secret key: a pseudorandom function, whose
// values show only which packets are equal.
//
// One table would also miss the cache, and need atomics. So the packets are cut into chunks, and
// each chunk sorts its entries by fingerprint into as many partitions as there are chunks. Each
// partition is then searched with a small table of its own.
//
// Counters clash without being equal, so for CTR a fingerprint stands for the key alone.
class PartitionedSearch {
 public:
  PartitionedSearch(const PipoPacketJob& job, const NonceCheckKey& key, const CpuBackend& cpu)
      : job_(job.mode == PacketMode::ctr ? without_nonces(job) : job),
        counters_(job.nonces),
        key_(key),
        cpu_(cpu),
        format_(job.inputs.count),
        parts_(part_count(job.inputs.count)),
        chunk_size_(divide_up(job.inputs.count, parts_)),
        entries_(job.inputs.count * sizeof(uint64_t), {}),
        bounds_(parts_ * (parts_ + 1)) {}

  size_t first_repeat(const Options& options) {
    if (parts_ == 1) {
      make_entries(0, job_.inputs.count, entries_.data<uint64_t>());
      bounds_[1] = static_cast<uint32_t>(job_.inputs.count);
      return search(0);
    }
    Progress progress(options);
    const auto for_each_part = [&](FunctionRef<void(size_t)> task) {
      const auto cancellable = [&](size_t part) {
        task(part);
        progress.advance(0);
      };
      parallel_for(parts_, options.thread_count(), cancellable, &progress);
    };
    std::vector<size_t> repeats(parts_);
    for_each_part([&](size_t chunk) { sort_chunk(chunk); });
    for_each_part([&](size_t partition) { repeats[partition] = search(partition); });
    return std::ranges::min(repeats);
  }

 private:
  // A chunk gives each partition at least 64 entries on average.
  static size_t part_count(size_t packets) {
    constexpr size_t kLeastChunkSize = 2048;
    size_t parts = 1;
    while (packets / (parts + 1) >= greater(kLeastChunkSize, 64 * (parts + 1))) ++parts;
    return parts;
  }

  void make_entries(size_t first, size_t count, uint64_t* entries) const {
    // Copies, since the compiler must assume that `entries` could overwrite the originals.
    const PipoPacketJob job = job_;
    const pipo::NonceHash hash = key_.hash;
    const pipo::NonceEntries format = format_;
    const auto hash_all = [&]() MANYLANE_INLINE_LAMBDA {
      for (size_t i = 0; i < count; ++i) entries[i] = hash(job, first + i);
    };
    // The first copy of the loop is compiled knowing the layouts.
    if (job.keys.layout == Layout::strided &&
        job.nonces.layout == Layout::strided) {  // NOLINT(bugprone-branch-clone)
      hash_all();
    } else {
      hash_all();
    }
    auto* const bytes = reinterpret_cast<uint8_t*>(entries);
    cpu_.pipo->crypt({PipoJob::Operation::encrypt, key_.cipher_key, sizeof key_.cipher_key, bytes,
                      bytes, count * sizeof(uint64_t)});
    declassify(entries, count * sizeof(uint64_t));
    for (size_t i = 0; i < count; ++i) entries[i] = format.make(entries[i], first + i);
  }

  // A counting sort, which keeps the packets of a partition in order.
  void sort_chunk(size_t chunk) {
    const size_t first = chunk * chunk_size_;
    const size_t count = lesser(chunk_size_, job_.inputs.count - first);
    const Buffer unsorted(count * sizeof(uint64_t), {});
    const std::span entries(unsorted.data<uint64_t>(), count);
    make_entries(first, count, entries.data());

    const auto partition_of = [format = format_, parts = parts_](uint64_t entry) {
      return pipo::scale(format.fingerprint(entry), parts);
    };
    std::vector<uint32_t> next(parts_ + 1);
    for (const uint64_t entry : entries) ++next[partition_of(entry) + 1];
    for (size_t i = 0; i < parts_; ++i) next[i + 1] += next[i];
    std::ranges::copy(next, &bounds_[chunk * (parts_ + 1)]);
    uint64_t* const sorted = entries_.data<uint64_t>() + first;
    for (const uint64_t entry : entries) sorted[next[partition_of(entry)]++] = entry;
  }

  [[nodiscard]] size_t search(size_t partition) const {
    return job_.mode == PacketMode::ctr ? search_counters(partition) : search_nonces(partition);
  }

  // Distinct entries spread evenly over the partitions, and the first repeat ends the search, so
  // the table stays about a quarter full.
  [[nodiscard]] size_t search_nonces(size_t partition) const {
    std::vector<uint64_t> table(4 * chunk_size_);
    std::vector<uint64_t> displaced(chunk_size_);
    const pipo::NonceEntries format = format_;
    // The product drops the bits that chose the partition.
    const auto home_of = [format, parts = parts_, size = table.size()](uint64_t entry) {
      return pipo::scale(format.fingerprint(entry) * parts, size);
    };
    for (size_t chunk = 0; chunk < parts_; ++chunk) {
      // An entry whose slot is taken is set aside without a branch, which could not be predicted.
      size_t count = 0;
      for (const uint64_t entry : entries_of(chunk, partition)) {
        uint64_t& slot = table[home_of(entry)];
        const uint64_t taken = slot != 0 ? 1 : 0;
        slot |= entry & (taken - 1);
        displaced[count] = entry;
        count += taken;
      }
      for (const uint64_t entry : std::span(displaced).first(count)) {
        size_t slot = home_of(entry);
        for (; table[slot] != 0; slot = slot + 1 == table.size() ? 0 : slot + 1) {
          if (format.fingerprint(table[slot]) == format.fingerprint(entry) &&
              is_repeat(format.packet(table[slot]), format.packet(entry))) {
            return format.packet(entry);
          }
        }
        table[slot] = entry;
      }
    }
    return kNoRepeat;
  }

  // A counting sort by slot brings the packets of each key together.
  [[nodiscard]] size_t search_counters(size_t partition) const {
    std::vector<uint32_t> next(4 * chunk_size_);
    const auto slot_of = [format = format_, parts = parts_, size = next.size()](uint64_t entry) {
      return pipo::scale(format.fingerprint(entry) * parts, size);
    };
    const auto each_entry = [&](auto visit) {
      for (size_t chunk = 0; chunk < parts_; ++chunk) {
        for (const uint64_t entry : entries_of(chunk, partition)) visit(entry);
      }
    };
    each_entry([&](uint64_t entry) { ++next[slot_of(entry)]; });
    // An entry that is alone in its slot meets no other. All such go to place 0, and stay unread.
    uint32_t end = 1;
    for (uint32_t& slot : next) {
      const uint32_t is_shared = slot > 1 ? ~uint32_t{0} : 0;
      end += std::exchange(slot, end & is_shared) & is_shared;
    }
    std::vector<uint64_t> sorted(end);
    each_entry([&](uint64_t entry) { sorted[next[slot_of(entry)]++] = entry; });

    std::vector<KeyedRange> ranges;
    size_t repeat = kNoRepeat;
    for (size_t i = 1; i < end; ranges.clear()) {
      for (const size_t slot_end = next[slot_of(sorted[i])]; i < slot_end; ++i) {
        const size_t packet = format_.packet(sorted[i]);
        const auto counters = pipo::CounterRange::of(counters_[packet], job_.inputs[packet]);
        if (counters.count != 0)
          ranges.push_back({format_.fingerprint(sorted[i]), counters, packet});
      }
      if (!std::ranges::is_sorted(ranges, {}, &KeyedRange::order)) {
        std::ranges::sort(ranges, {}, &KeyedRange::order);
      }
      for (auto from = ranges.begin(), to = from; from != ranges.end(); from = to) {
        while (to != ranges.end() && to->fingerprint == from->fingerprint) ++to;
        repeat = lesser(repeat, first_clash({from, to}));
      }
    }
    return repeat;
  }

  // Counters wrap, so the sorted ranges lie on a circle. If any two of one key meet, some range
  // meets the next of its key. Two keys may share a fingerprint, and so that need not be adjacent.
  [[nodiscard]] size_t first_clash(std::span<const KeyedRange> ranges) const {
    size_t repeat = kNoRepeat;
    for (size_t i = 0; i < ranges.size(); ++i) {
      const auto after = [&](size_t j) { return j + 1 == ranges.size() ? 0 : j + 1; };
      for (size_t j = after(i); j != i && ranges[i].counters.holds(ranges[j].counters.first);
           j = after(j)) {
        if (!is_repeat(ranges[i].packet, ranges[j].packet)) continue;
        repeat = lesser(repeat, greater(ranges[i].packet, ranges[j].packet));
        break;
      }
    }
    return repeat;
  }

  [[nodiscard]] std::span<const uint64_t> entries_of(size_t chunk, size_t partition) const {
    const uint32_t* const bounds = &bounds_[chunk * (parts_ + 1) + partition];
    return {entries_.data<uint64_t>() + chunk * chunk_size_ + bounds[0], bounds[1] - bounds[0]};
  }

  [[nodiscard]] bool is_repeat(size_t a, size_t b) const {
    return declassified(pipo::key_and_nonce_difference(job_, a, b) == 0);
  }

  PipoPacketJob job_;
  Messages counters_;
  const NonceCheckKey& key_;
  const CpuBackend& cpu_;
  pipo::NonceEntries format_;
  size_t parts_;
  size_t chunk_size_;
  Buffer entries_;
  std::vector<uint32_t> bounds_;  // for each chunk, where its partitions begin and end
};

size_t first_repeat_on_gpu(const PipoPacketJob& job, const NonceCheckKey& key,
                           const Options& options) {
  const size_t slot_count = 2 * job.inputs.count;
  const Buffer memory((slot_count + 2) * sizeof(uint64_t), options.with_secrets());
  auto* const slots = memory.data<uint64_t>();
  uint64_t* const levels = slots + slot_count;
  const pipo::NonceTable table{pipo::NonceEntries(job.inputs.count), slots, slot_count, levels + 1};
  uint64_t repeat = kNoRepeat;
  gpu::zero(slots, memory.size(), options.place);
  copy(table.first_repeat, &repeat, sizeof repeat, options);
  if (job.mode == PacketMode::ctr) {
    gpu::launch(pipo::CounterSearchJob{without_nonces(job), job.nonces, key.hash, table, levels},
                options.place);
  } else {
    gpu::launch(pipo::NonceSearchJob{job, key.hash, table}, options.place);
  }
  copy(&repeat, table.first_repeat, sizeof repeat, options);
  return repeat;
}

}  // namespace

std::optional<size_t> first_repeated_nonce(const PipoPacketJob& job, const Options& options) {
  if (job.inputs.count < 2) return std::nullopt;
  const NonceCheckKey key = nonce_check_key();
  const size_t repeat =
      options.on_device() ? first_repeat_on_gpu(job, key, options)
                          : PartitionedSearch(job, key, *options.backend.cpu).first_repeat(options);
  if (repeat == kNoRepeat) return std::nullopt;
  return repeat;
}

}  // namespace manylane::runtime
