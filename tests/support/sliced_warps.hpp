// The GPU's sliced kernels on the host, one warp after another.
#pragma once

#include "kernels/cuda/hash_thread.hpp"
#include "kernels/cuda/sliced/one_block.hpp"

namespace manylane::test {

// Each aborts if a warp leaves a state or a message in shared memory.
void run_sliced_warps(const gpu::HashLaunch& launch, const uint32_t* order = nullptr);
void run_sliced_warps(const gpu::OneBlockLaunch& launch);
void run_sliced_warps(const Pbkdf2Job& job);

}  // namespace manylane::test
