#include "kernels/cuda/key_blocks.hpp"
#include "kernels/cuda/launch.cuh"

namespace manylane::gpu {
namespace {

__global__ void key_blocks_kernel(const KeyBlocksJob job) {
  if (thread_index() < job.words()) job.write_word(thread_index());
}

}  // namespace

void launch(const KeyBlocksJob& job, Stream stream) {
  launch_threads(key_blocks_kernel, job.words(), stream, job);
}

}  // namespace manylane::gpu
