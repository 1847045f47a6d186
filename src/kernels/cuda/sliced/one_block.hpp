// What one warp does for 32 Keccak messages of a batch that has one length and takes one block
// each, such as keys, digests or the nodes of a tree. All but the messages is known beforehand.
#pragma once

#include "kernels/cuda/sliced/ring.hpp"

namespace manylane::gpu {

struct OneBlockLaunch {
  static constexpr size_t kMostDigestSize = 64;

  HashJob job;  // its start state has the suffix and the padding
  int prefix_size;
  int size;  // of a prefix and a message

  static bool suits(const HashJob& job) {
    const auto is_regular = [](const Messages& rows) {
      return rows.layout == Layout::strided && rows.stride <= INT32_MAX &&
             rows[rows.count - 1].size == rows.length;
    };
    return job.scheme.primitive == Primitive::keccak && job.messages.count >= kWarpSize &&
           is_regular(job.messages) && (!job.has_prefixes() || is_regular(job.prefixes)) &&
           job.prefix(0).size + job.messages.length + job.suffix.size < job.scheme.block_size &&
           job.starts == nullptr && job.ends == nullptr && job.digest_size <= kMostDigestSize;
  }

  explicit OneBlockLaunch(const HashJob& given)
      : job(given),
        prefix_size(static_cast<int>(job.prefix(0).size)),
        size(prefix_size + static_cast<int>(job.messages.length)) {
    auto* const block = reinterpret_cast<uint8_t*>(job.start.words);
    for (int i = 0; i < job.suffix.size; ++i) block[size + i] ^= job.suffix.bytes[i];
    block[size + job.suffix.size] ^= job.scheme.pad_byte;
    block[job.scheme.block_size - 1] ^= 0x80;
  }
};

using OneBlockRing = Ring<sizeof(State)>;

template <int most_digest_size>
MANYLANE_WARP void hash_one_block(const OneBlockLaunch& launch, size_t first, OneBlockRing& ring) {
  const HashJob& job = launch.job;
  // The last warp reaches back, so that it has 32 messages to read.
  const size_t first_read = lesser(first, job.messages.count - kWarpSize);
  const int ring_size = OneBlockRing::added_size(launch.size);
  MANYLANE_KEEP_ROLLED
  for (int offset = 0; offset < ring_size; offset += kWarpSize) {
    each_thread([&](unsigned t) {
      const int at = offset + static_cast<int>(t);
      Cells<uint8_t, kWarpSize> cells{};
      if (at < launch.size) {
        const bool in_prefix = at < launch.prefix_size;
        const size_t stride = in_prefix ? job.prefixes.stride : job.messages.stride;
        const uint8_t* const column =
            in_prefix ? job.prefixes.data + at : job.messages.data + (at - launch.prefix_size);
        const auto start = reinterpret_cast<uintptr_t>(column + first_read * stride);
        cells = load_cells<uint8_t, kWarpSize>(Spaced{start, static_cast<int>(stride)});
        transpose_bits(cells.columns[0]);
      }
      ring.put(at, cells.columns[0]);
    });
  }
  synchronize_warp();

  SlicedState state;
  unrolled<keccak::kWords>([&]<int w>() { state[w] = Sliced::broadcast(job.start.words[w]); });
  ring.add_block(state, 0, launch.size);
  ring.wipe(ring_size);
  SlicedPermutation(job.scheme.rounds).for_digest(state);

  const auto digests = unslice<most_digest_size / 8>(state);
  each_thread([&](unsigned t) {
    if (first_read + t < first) return;
    store_bytes(job.digests + (first_read + t) * job.digest_size, digests[t].halves,
                static_cast<int>(job.digest_size));
  });
}

}  // namespace manylane::gpu
