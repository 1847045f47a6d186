// What the GPU back end supplies. The link picks one of three implementations: CUDA, none (a
// CPU-only build), or the tests' simulation.
//
// Functions throw an Error with a MANYLANE_ERROR_GPU_ status, unless they are noexcept. None of
// them changes the caller's current device.
#pragma once

#include <manylane/core.h>

#include <span>
#include <vector>

#include "kernels/contract.hpp"

namespace manylane::gpu {

// A queue of work on one device.
struct Stream {
  int device = MANYLANE_HOST;
  void* handle = nullptr;
};

// The usable devices: at least one. The first call loads the driver.
std::span<const manylane_gpu> devices();

// Tells the device's primary context from earlier ones, which were reset. It starts none, and is 0
// while there is none.
uint64_t context_id(int device);

// Streams and pinned memory belong to the primary context, and must not be touched after a reset.
Stream create_stream(int device);
void destroy_stream(Stream stream) noexcept;
void synchronize(Stream stream);

// Whether synchronize would return, or fail, at once.
bool finished(Stream stream) noexcept;

// Makes later work on `waiting` wait for all that is on `first` now.
void order(Stream first, Stream waiting);

// Device memory whose lifetime follows the order of the stream.
void* allocate(size_t size, Stream stream);
void release(void* memory, Stream stream) noexcept;

// As release, for memory whose context has been reset.
void release_after_reset(void* memory, int device) noexcept;

// Waits for the device, and hands released memory back to the driver.
void trim(int device);

void* allocate_pinned(size_t size, int device);
void release_pinned(void* memory, int device) noexcept;

// Whether one copy can read or write all of these bytes in place. It cannot span two registrations.
bool is_pinned(const void* host, size_t size, Stream stream);

enum class Memory { pageable, pinned, device, other };

// Memory::device is memory that kernels on `device` can use; Memory::other is another GPU's.
Memory memory_of(const void* pointer, int device);

// Between any two kinds of memory. Pageable memory may be reused as soon as these return.
void copy(void* to, const void* from, size_t size, Stream stream);
void copy_rows(void* to, size_t to_stride, const void* from, size_t from_stride, size_t length,
               size_t rows, Stream stream);
void zero(void* device_memory, size_t size, Stream stream);

struct Copy {
  uint8_t* to;
  const uint8_t* from;
  size_t size;
};

// Many short copies within a device, a warp to each. The list lies there too.
void copy_many(const Copy* copies, size_t count, Stream stream);

// What a ragged batch in device memory holds.
struct OffsetReport {
  static constexpr size_t kNone = ~size_t{0};
  struct Message {
    size_t index;
    size_t offset;
    size_t size;
  };
  size_t first_bad = kNone;            // the first message whose offsets are out of order or range
  std::vector<Message> long_messages;  // empty if there are more than `most`
};

// Lists the messages of at least `long_size` bytes. Waits for the stream.
OffsetReport inspect_offsets(const Messages& messages, size_t long_size, size_t most,
                             Stream stream);

// Jobs whose buffers lie on the stream's device. Messages of `skip_size` bytes or more are left
// for the caller to do.
void launch(const HashJob& job, Stream stream, size_t skip_size = ~size_t{0});
void launch(const Pbkdf2Job& job, Stream stream);

// One launch for a job of interleaved Keccak messages on each of several buffers, which take the
// place of its `data` and `size`. Their results follow one another. The list lies on the device
// too.
void launch_on_each(const HashJob& job, std::span<const Bytes> buffers, Stream stream);

}  // namespace manylane::gpu
