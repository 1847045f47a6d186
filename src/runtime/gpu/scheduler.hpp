// Keeps the GPUs fed from a queue.
//
// No thread is set aside for this. Any worker that finds a free transfer fills it, and otherwise
// works on the CPU or waits. So pinned input costs the cores almost nothing, and pageable input
// gets as many copying threads as the link can use.
#pragma once

#include "runtime/queue.hpp"

namespace manylane::runtime {

// The cores take slices too, unless the back end is "cuda". Even if this throws, it has waited for
// the GPUs, so that nothing touches the caller's buffers afterwards.
void run_with_gpus(const Work& work, Queue& queue, const Options& options);

}  // namespace manylane::runtime
