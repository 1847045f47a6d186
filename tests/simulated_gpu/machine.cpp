#include "tests/simulated_gpu/machine.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace manylane::simulation {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kMostRemains = size_t{64} << 20;
constexpr uint8_t kRubbish = 0xa7;

[[noreturn]] void misuse(const char* what) {
  std::fprintf(stderr, "simulated GPU: %s\n", what);
  std::abort();
}

void set_fence(int access) { mprotect(machine().arena, machine().arena_used, access); }

bool strikes(Call call) {
  std::optional<Injected>& fault = machine().fault;
  if (!fault || fault->call != call) return false;
  if (fault->spared == 0) return fault->struck = true;
  --fault->spared;
  return false;
}

// With room to tell an overrun from the next allocation.
size_t padded(size_t size) { return (size / kPage + 1) * kPage; }

uint8_t* map_pages(size_t size, int access) {
  void* const memory =
      mmap(nullptr, size, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return memory == MAP_FAILED ? nullptr : static_cast<uint8_t*>(memory);
}

// The first gap that is large enough, or null.
uint8_t* cut_from_arena(size_t size) {
  Machine& state = machine();
  if (state.arena == nullptr) state.arena = map_pages(Machine::kArenaSize, PROT_NONE);
  if (state.arena == nullptr) return nullptr;
  size_t offset = 0;
  for (const auto& [start, allocation] : state.allocations) {
    if (allocation.device == MANYLANE_HOST) continue;
    const size_t taken = start - state.arena;
    if (offset + padded(size) <= taken) break;
    offset = taken + padded(allocation.size);
  }
  if (padded(size) > Machine::kArenaSize - offset) return nullptr;
  state.arena_used = std::max(state.arena_used, offset + padded(size));
  if (state.fence_lifts != 0) set_fence(PROT_READ | PROT_WRITE);
  return state.arena + offset;
}

size_t& size_in_use(int device) {
  return device == MANYLANE_HOST ? machine().usage.pinned_size : machine().usage.device_size;
}

}  // namespace

Machine& machine() {
  static auto* const instance = new Machine;
  return *instance;
}

LiftedFence::LiftedFence() {
  if (machine().fence_lifts++ == 0) set_fence(PROT_READ | PROT_WRITE);
}

LiftedFence::~LiftedFence() {
  if (--machine().fence_lifts == 0) set_fence(PROT_NONE);
}

void fail_if_injected(Call call) {
  if (strikes(call)) throw Error(machine().fault->status, "cuda: injected fault");
}

void use_device(int device) {
  if (machine().contexts[device] == 0) machine().contexts[device] = ++machine().contexts_made;
}

Queue& queue_of(gpu::Stream stream) {
  use_device(stream.device);
  if (stream.handle != nullptr && !machine().queues.contains({stream.device, stream.handle})) {
    misuse("use of a stream that does not exist");
  }
  return machine().queues[{stream.device, stream.handle}];
}

void drain(Queue& queue) {
  if (queue.work.empty()) return;
  const LiftedFence lifted;
  while (!queue.work.empty()) {
    const std::function<void()> next = std::move(queue.work.front());
    queue.work.pop_front();
    next();
  }
}

const Allocation* allocation_of(const void* data, size_t size) {
  const auto* const start = static_cast<const uint8_t*>(data);
  auto found = machine().allocations.upper_bound(start);
  if (found == machine().allocations.begin()) return nullptr;
  --found;
  if (start >= found->first + found->second.size) return nullptr;
  if (start + size > found->first + found->second.size) misuse("access past an allocation");
  return &found->second;
}

void* allocate_on(int device, size_t size) {
  size = std::max<size_t>(size, 1);
  uint8_t* const memory = device == MANYLANE_HOST ? map_pages(padded(size), PROT_READ | PROT_WRITE)
                                                  : cut_from_arena(size);
  if (memory == nullptr) {
    throw Error(MANYLANE_ERROR_GPU_MEMORY, "cuda: the simulation is out of memory");
  }
  machine().allocations[memory] = {size, device};
  size_in_use(device) += size;
  Usage& usage = machine().usage;
  usage.peak_device_size = std::max(usage.peak_device_size, usage.device_size);
  usage.peak_pinned_size = std::max(usage.peak_pinned_size, usage.pinned_size);
  return memory;
}

void release_allocation(void* memory) {
  const auto node = machine().allocations.extract(static_cast<const uint8_t*>(memory));
  if (node.empty()) misuse("release of memory that is not allocated");
  const auto [size, device] = node.mapped();
  size_in_use(device) -= size;
  const LiftedFence lifted;
  if (machine().remains.size() + size <= kMostRemains) {
    machine().remains.append(static_cast<const char*>(memory), size);
  }
  if (device == MANYLANE_HOST) {
    munmap(memory, padded(size));
    return;
  }
  std::memset(memory, kRubbish, std::min(size, kPage));
  if (size > kPage) madvise(static_cast<uint8_t*>(memory) + kPage, size - kPage, MADV_DONTNEED);
}

void enqueue_copy(void* to, const void* from, size_t size, gpu::Stream stream) {
  Queue& queue = queue_of(stream);
  const bool to_pageable = allocation_of(to, size) == nullptr;
  std::string staged;
  if (allocation_of(from, size) == nullptr) staged.assign(static_cast<const char*>(from), size);
  queue.work.emplace_back([=, &queue, staged = std::move(staged)] {
    if (queue.failed) {
      std::memset(to, kRubbish, size);
    } else {
      std::memcpy(to, staged.empty() ? from : staged.data(), size);
    }
  });
  if (to_pageable) drain(queue);
}

void enqueue_kernel(gpu::Stream stream, std::function<void()> kernel) {
  const Entry entry;
  fail_if_injected(Call::launch);
  ++machine().usage.launches[stream.device];
  Queue& queue = queue_of(stream);
  queue.work.emplace_back([&queue, kernel = std::move(kernel)] {
    queue.failed = queue.failed || strikes(Call::run);
    if (!queue.failed) kernel();
  });
}

void require_device_memory(const void* data, size_t size, gpu::Stream stream) {
  if (size == 0) return;
  const Entry entry;
  const Allocation* const allocation = allocation_of(data, size);
  if (allocation == nullptr || allocation->device != stream.device) {
    misuse("a kernel was given memory that is not on its device");
  }
}

Fault::Fault(Call call, manylane_status status, size_t spared) {
  const Entry entry;
  machine().fault = {call, status, spared};
}

Fault::~Fault() {
  const Entry entry;
  machine().fault.reset();
  for (auto& [stream, queue] : machine().queues) {
    drain(queue);
    queue.failed = false;
  }
}

bool Fault::struck() {
  const Entry entry;
  return machine().fault->struck;
}

void reset_devices() {
  const Entry entry;
  machine().queues.clear();
  std::ranges::fill(machine().contexts, 0);
  for (const auto& [start, allocation] : std::map(machine().allocations)) {
    if (allocation.device == MANYLANE_HOST) release_allocation(const_cast<uint8_t*>(start));
  }
}

Registered::Registered(Bytes memory, size_t piece_size) : memory_(memory) {
  const Entry entry;
  for (size_t at = 0; at < memory.size; at += piece_size) {
    machine().allocations[memory.data + at] = {std::min(piece_size, memory.size - at),
                                               MANYLANE_HOST};
  }
}

Registered::~Registered() {
  const Entry entry;
  auto& all = machine().allocations;
  all.erase(all.find(memory_.data), all.lower_bound(memory_.data + memory_.size));
}

Usage usage() {
  const Entry entry;
  return machine().usage;
}

void reset_usage() {
  const Entry entry;
  Usage& usage = machine().usage;
  usage = {{}, 0, usage.device_size, usage.pinned_size, usage.device_size, usage.pinned_size};
  machine().remains.clear();
}

bool memory_holds(Bytes bytes) {
  const Entry entry;
  for (auto& [stream, queue] : machine().queues) drain(queue);
  const LiftedFence lifted;
  const auto holds = [&](const void* memory, size_t size) {
    return memmem(memory, size, bytes.data, bytes.size) != nullptr;
  };
  return holds(machine().remains.data(), machine().remains.size()) ||
         std::ranges::any_of(machine().allocations,
                             [&](const auto& each) { return holds(each.first, each.second.size); });
}

}  // namespace manylane::simulation
