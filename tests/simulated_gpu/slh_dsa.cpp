// SLH-DSA's code for a thread and for a warp, run in a loop.
#include "kernels/cuda/sliced/slh_dsa.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/slh_dsa/gpu.hpp"
#include "tests/simulated_gpu/simulation.hpp"

namespace manylane::gpu {

void launch(const slh_dsa::HashStep& step, Stream stream) {
  simulation::enqueue_kernel(stream, [=] {
    uint32_t* const order = step.is_ragged() ? step.batch.order : nullptr;
    if (order != nullptr) {
      simulation::require_device_memory(order, step.count * sizeof *order, stream);
      std::iota(order, order + step.count, 0);
      std::sort(order, order + step.count,
                [&](uint32_t a, uint32_t b) { return step.start(a) < step.start(b); });
    }
    slh_dsa::with_call_shape(step.batch.set.n, step.form(), [&]<int n, bool are_nodes>() {
      // A GPU goes by its model. This way the tests reach both forms, with every kind of step.
      if (step.count % 3 == 0) {
        for (size_t i = 0; i < step.count; ++i)
          run_call<n, are_nodes>(step, call_at(step, order, i));
        return;
      }
      for (size_t first = 0; first < step.count; first += kWarpSize) {
        run_sliced_calls<n, are_nodes>(step, order, first);
      }
    });
  });
}

void launch(const slh_dsa::CopyStep& step, Stream stream) {
  simulation::enqueue_kernel(stream, [=] {
    const slh_dsa::Batch& batch = step.batch;
    simulation::require_device_memory(batch.records, batch.count() * batch.scratch_size(), stream);
    simulation::require_device_memory(batch.output, batch.count() * batch.output_size(), stream);
    for (uint32_t item = 0; item < step.count; ++item) step.run(item);
  });
}

}  // namespace manylane::gpu
