#include "kernels/cuda/key_blocks.hpp"

#include "tests/simulated_gpu/simulation.hpp"

void manylane::gpu::launch(const KeyBlocksJob& job, Stream stream) {
  simulation::enqueue_kernel(stream, [=] {
    simulation::require_device_memory(job.blocks, 8 * job.words(), stream);
    for (size_t i = 0; i < job.words(); ++i) job.write_word(i);
  });
}
