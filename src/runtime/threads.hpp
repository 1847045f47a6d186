// The thread pool. It starts threads when first needed, and starts afresh in a forked child.
#pragma once

#include <cstddef>
#include <exception>

#include "support/function_ref.hpp"

namespace manylane::runtime {

class Progress;

inline constexpr size_t kMaxThreads = 1024;

// What `action` threw, if anything, to be thrown again on another thread.
std::exception_ptr attempt(FunctionRef<void()> action) noexcept;

// The cores that the affinity mask and the cgroup quota allow.
size_t default_threads();

// Calls worker(0) on this thread, and worker(1) to worker(threads - 1) on as many others as become
// free before it returns. So workers must draw from a shared queue, and any one of them must be
// able to empty it. Waits for those that started, then rethrows the first exception.
// Calls may come from many threads, and may nest: they then use no more threads at once than the
// largest of them. Workers run on os::Affinity::for_helpers().
// While this thread waits for the others, it keeps reporting `progress`, which may cancel them.
void run_workers(size_t threads, FunctionRef<void(size_t worker)> worker,
                 Progress* progress = nullptr);

// Calls task(0) to task(count - 1), starting them in that order. None starts after one has thrown.
void parallel_for(size_t count, size_t threads, FunctionRef<void(size_t index)> task,
                  Progress* progress = nullptr);

}  // namespace manylane::runtime
