// When 32 Keccak states sliced across a warp are faster than a state in each thread.
// The limits are where the two meet on an H100.
#pragma once

#include <manylane/core.h>

#include "kernels/cuda/sliced/hash.hpp"
#include "kernels/cuda/sliced/one_block.hpp"

namespace manylane::gpu {

// While no scheduler has a second warp, nothing fills the wait for loads and shuffles.
inline constexpr size_t kMostUnslicedPerMultiprocessor = 4 * kWarpSize;

// Slicing needs shared memory for 12 warps or more on a multiprocessor. Of the devices with less,
// the newer also have integer pipes that outrun their shuffles.
inline bool slicing_suits(const Scheme& scheme, const manylane_gpu& device) {
  return scheme.primitive == Primitive::keccak && device.compute_minor == 0 &&
         device.compute_major <= 10;
}

inline bool is_enough_to_slice(size_t count, const manylane_gpu& device) {
  return count > device.multiprocessors * kMostUnslicedPerMultiprocessor;
}

// A chain is transposed only at its ends, so even one warp of them gains.
inline bool slicing_wins(const Pbkdf2Job& job, const manylane_gpu& device) {
  return slicing_suits(job.scheme, device) && job.iterations > 8;
}

inline bool one_block_slicing_wins(const HashJob& job, const manylane_gpu& device) {
  return slicing_suits(job.scheme, device) && is_enough_to_slice(job.messages.count, device) &&
         OneBlockLaunch::suits(job);
}

inline bool slicing_wins(const HashLaunch& launch, const manylane_gpu& device) {
  const HashJob& job = launch.job;
  const Messages& messages = job.messages;
  if (!slicing_suits(job.scheme, device) || !is_enough_to_slice(launch.count, device)) return false;
  if (messages.layout == Layout::interleaved && !pieces_are_tiles(job)) return false;

  const size_t usual_size =
      messages.layout == Layout::strided ? messages.length : messages.size / messages.count;
  // A warp writes long digests much faster than its threads would one by one.
  if (job.digest_size > greater<size_t>(usual_size, OneBlockLaunch::kMostDigestSize)) return true;
  // What a warp spends at a message's two ends is repaid by the first block, unless it also slices
  // start states or has only half the rounds.
  const size_t least_blocks =
      (job.starts != nullptr ? 5 : 0) + (job.scheme.rounds != keccak::kRounds ? 8 : 0);
  return usual_size >= least_blocks * job.scheme.block_size;
}

}  // namespace manylane::gpu
