// Streams, memory and copies, on the simulated machine.
#include <cstring>

#include "tests/simulated_gpu/machine.hpp"

namespace manylane::gpu {

using namespace simulation;  // NOLINT(google-build-using-namespace)

std::span<const manylane_gpu> devices() {
  const Entry entry;
  fail_if_injected(Call::devices);
  const Starting starting;
  note_started();
  return kGpus;
}

uint64_t context_id(int device) {
  const Entry entry;
  return machine().contexts[device];
}

Stream create_stream(int device) {
  const Entry entry;
  fail_if_injected(Call::create_stream);
  use_device(device);
  void* const handle = reinterpret_cast<void*>(++machine().streams_made);  // NOLINT(*-int-to-ptr)
  machine().queues[{device, handle}];
  return {device, handle};
}

void destroy_stream(Stream stream) noexcept {
  if (forked()) return;
  const Entry entry;
  drain(queue_of(stream));
  machine().queues.erase({stream.device, stream.handle});
}

void synchronize(Stream stream) {
  const Entry entry;
  ++machine().usage.waits;
  drain(queue_of(stream));
  if (queue_of(stream).failed) throw Error(MANYLANE_ERROR_GPU_FAILED, "cuda: injected fault");
}

bool finished(Stream stream) noexcept {
  if (forked()) return true;
  const Entry entry;
  return queue_of(stream).work.empty();
}

void order(Stream first, Stream waiting) {
  const Entry entry;
  drain(queue_of(first));
  queue_of(waiting).failed |= queue_of(first).failed;
}

void* allocate(size_t size, Stream stream) {
  const Entry entry;
  fail_if_injected(Call::allocate);
  return allocate_on(stream.device, size);
}

void release(void* memory, Stream stream) noexcept {
  if (memory == nullptr || forked()) return;
  const Entry entry;
  drain(queue_of(stream));
  release_allocation(memory);
}

void release_after_reset(void* memory, int device) noexcept { release(memory, {device}); }

void trim(int /*device*/) {}

void* allocate_pinned(size_t size, int /*device*/) {
  const Entry entry;
  fail_if_injected(Call::allocate_pinned);
  return allocate_on(MANYLANE_HOST, size);
}

void release_pinned(void* memory, int /*device*/) noexcept {
  if (memory == nullptr || forked()) return;
  const Entry entry;
  release_allocation(memory);
}

bool is_pinned(const void* host, size_t size, Stream stream) {
  const Entry entry;
  return memory_of(host, stream.device) == Memory::pinned &&
         allocation_of(host, 0) == allocation_of(static_cast<const uint8_t*>(host) + size - 1, 0);
}

Memory memory_of(const void* pointer, int device) {
  const Entry entry;
  use_device(device);
  const Allocation* const allocation = allocation_of(pointer, 0);
  if (allocation == nullptr) return Memory::pageable;
  if (allocation->device == MANYLANE_HOST) return Memory::pinned;
  return allocation->device == device ? Memory::device : Memory::other;
}

void copy(void* to, const void* from, size_t size, Stream stream) {
  copy_rows(to, 0, from, 0, size, 1, stream);
}

void copy_rows(void* to, size_t to_stride, const void* from, size_t from_stride, size_t length,
               size_t rows, Stream stream) {
  if (length == 0) return;
  const Entry entry;
  fail_if_injected(Call::copy);
  for (size_t row = 0; row < rows; ++row) {
    enqueue_copy(static_cast<uint8_t*>(to) + row * to_stride,
                 static_cast<const uint8_t*>(from) + row * from_stride, length, stream);
  }
}

void zero(void* device_memory, size_t size, Stream stream) {
  if (size == 0) return;
  const Entry entry;
  require_device_memory(device_memory, size, stream);
  queue_of(stream).work.emplace_back([=] { std::memset(device_memory, 0, size); });
}

}  // namespace manylane::gpu
