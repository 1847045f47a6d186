#include "scan/hash_files.hpp"

#include "hash/hasher.hpp"
#include "runtime/pipeline.hpp"
#include "scan/pieces.hpp"
#include "scan/strategies.hpp"

namespace manylane::scan {
namespace {

// A group's digests may all have to wait for its first.
constexpr size_t kDigestBytesInGroup = size_t{16} << 20;
constexpr uint64_t kWorthReadingAhead = uint64_t{4} << 20;

// One file or pipe, with a second thread to hash while this one reads ahead.
void hash_stream(Entry& entry, const Hashing& hashing) {
  constexpr size_t kFirstRead = size_t{64} << 10;
  constexpr size_t kStepForThread = size_t{1} << 20;
  constexpr size_t kStepForGpu = size_t{16} << 20;
  constexpr size_t kMostThreads = 8;  // one reader feeds no more

  struct Block {
    runtime::Buffer buffer;
    size_t size = 0;
  };

  EntryReader file(entry, hashing);
  const size_t threads = hashing.options.thread_count();
  runtime::Options options = hashing.options.for_worker();
  if (hashing.algorithm.has(MANYLANE_TRAIT_TREE)) options.threads = lesser(threads, kMostThreads);
  const size_t step = options.is_wide() ? kStepForGpu : kStepForThread * options.threads;
  hash::Hasher hasher(hashing.algorithm, options);

  // A short input needs no large buffer. After the second read, a tree's updates are whole chunks.
  size_t offset = 0;
  const auto read = [&](Block& block) {
    const size_t size = offset == 0 ? kFirstRead : step - offset % step;
    if (block.buffer.size() < size) block.buffer = {offset == 0 ? size : step, options};
    block.size = file.read(block.buffer.data(), size);
    offset += size;
    return !file.ended();
  };
  const auto absorb = [&](const Block& block) {
    hasher.update({block.buffer.data(), block.size});
    hashing.progress.advance(0);
  };
  runtime::Pipeline{lesser<size_t>(threads, 2), 2, hashing.progress}.run<Block>(read, absorb);

  hasher.finish(room_in(entry.digest, hashing.digest_size), hashing.digest_size);
  finish_entry(entry, hashing);
}

// Pipes and devices are read one at a time and in order, since one may wait for another.
bool needs_own_stream(const Entry& entry, const Hashing& hashing) {
  if (entry.failure) return false;
  if (entry.type != FileType::file) return true;
  if (can_split(hashing.algorithm) && entry.size >= kPieceSize) return false;
  if (hashing.digest_size != hashing.algorithm.digest_size) return true;
  return hashing.algorithm.has(MANYLANE_TRAIT_TREE) && entry.size >= kPieceSize;
}

size_t group_size(Entries entries, const Hashing& hashing) {
  // Entries may share a descriptor, and with it a position.
  const auto goes_alone = [&](const Entry* entry) {
    return entry->descriptor >= 0 || needs_own_stream(*entry, hashing);
  };
  if (goes_alone(entries[0])) return 1;
  const size_t most = lesser(entries.size(), kDigestBytesInGroup / (hashing.digest_size + 1));
  size_t size = 1;
  while (size < most && !goes_alone(entries[size])) ++size;
  return size;
}

void hash_group(Entries group, const Hashing& hashing, OnReady on_ready) {
  const bool is_tree = hashing.algorithm.has(MANYLANE_TRAIT_TREE);
  Entry& first = *group[0];
  if (needs_own_stream(first, hashing) ||
      (group.size() == 1 && !is_tree && first.size >= kWorthReadingAhead)) {
    hash_stream(first, hashing);
  } else if (is_tree) {
    hash_trees(group, hashing, on_ready);
  } else {
    hash_in_lanes(group, hashing, on_ready);
  }
}

// With the group's other files closed, there may be a descriptor to spare.
void try_again_alone(Entry* entry, Hashing hashing) {
  entry->failure = {};
  hashing.counts_files = false;
  hash_group({&entry, 1}, hashing, [](size_t /*count*/) {});
}

}  // namespace

void hash_files(Entries entries, const Hashing& hashing, FunctionRef<void(Entry&)> deliver) {
  while (!entries.empty()) {
    const Entries group = entries.first(group_size(entries, hashing));
    size_t delivered = 0;
    hash_group(group, hashing, [&](size_t count) {
      while (delivered < count && !group[delivered]->failure.lacked_descriptor()) {
        deliver(*group[delivered++]);
      }
    });
    for (Entry* entry : group.subspan(delivered)) {
      if (entry->failure.lacked_descriptor() && entry->type == FileType::file) {
        try_again_alone(entry, hashing);
      }
      deliver(*entry);
    }
    entries = entries.subspan(group.size());
  }
}

}  // namespace manylane::scan
