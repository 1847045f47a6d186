// The simulated machine's state, which runtime.cpp drives and tests look into.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>

#include "os/gpu_process.hpp"
#include "tests/simulated_gpu/simulation.hpp"

namespace manylane::simulation {

struct Allocation {
  size_t size;
  int device;  // MANYLANE_HOST: pinned
};

struct Queue {
  std::deque<std::function<void()>> work;
  bool failed = false;
};

struct Injected {
  Call call;
  manylane_status status;
  size_t spared;
  bool struck = false;
};

struct Machine {
  std::recursive_mutex mutex;
  std::map<const uint8_t*, Allocation> allocations;
  std::map<std::pair<int, void*>, Queue> queues;
  uintptr_t streams_made = 0;
  uint64_t contexts[kDevices] = {};  // 0: none
  uint64_t contexts_made = 0;
  std::optional<Injected> fault;
  Usage usage{};
  std::string remains;
  // Device memory is cut from one range, so that one call fences all of it.
  static constexpr size_t kArenaSize = size_t{1} << 36;
  uint8_t* arena = nullptr;
  size_t arena_used = 0;
  int fence_lifts = 0;
};

Machine& machine();

// Every entry point holds one.
class Entry {
 public:
  Entry() : lock_((gpu::refuse_if_forked(), machine().mutex)) {}

 private:
  std::lock_guard<std::recursive_mutex> lock_;
};

// Device memory can be touched while one lives.
class LiftedFence {
 public:
  LiftedFence();
  LiftedFence(const LiftedFence&) = delete;
  LiftedFence& operator=(const LiftedFence&) = delete;
  ~LiftedFence();
};

// Call all of these with an Entry held.

void fail_if_injected(Call call);

// Any use of a device gives it a context.
void use_device(int device);

Queue& queue_of(gpu::Stream stream);
void drain(Queue& queue);
void enqueue_copy(void* to, const void* from, size_t size, gpu::Stream stream);

// Null for pageable memory. Aborts if the bytes run past the end of the allocation.
const Allocation* allocation_of(const void* data, size_t size);

// Pinned memory if `device` is MANYLANE_HOST.
void* allocate_on(int device, size_t size);
void release_allocation(void* memory);

}  // namespace manylane::simulation
