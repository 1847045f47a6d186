// What gpu::launch takes from other files, which compile side by side.
#pragma once

#include "kernels/cuda/hash_thread.hpp"
#include "kernels/cuda/launch.cuh"

namespace manylane::gpu {

// These return false, having done nothing, unless the job suits the kernel. `order` may be null.
bool try_launch_short(const HashJob& job, Stream stream);
bool try_launch_one_block(const HashJob& job, Stream stream);
bool try_launch_sliced(const HashLaunch& launch, const uint32_t* order, Stream stream);
bool try_launch_sliced(const Pbkdf2Job& job, Stream stream);

// A warp, or two threads, to each Keccak message. A warp reads no prefix.
void launch_warps(const HashLaunch& launch, Stream stream);
void launch_pairs(const HashLaunch& launch, Stream stream);

// Writes the indices of the messages, from the most blocks to the fewest. They number under 2^32.
void order_by_length(const Messages& messages, size_t block_size, uint32_t* order, Stream stream);

}  // namespace manylane::gpu
