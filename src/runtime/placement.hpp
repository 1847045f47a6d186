// Lists and small pieces of data between the host, which plans the jobs, and options.place.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "kernels/cuda/key_blocks.hpp"
#include "runtime/buffer.hpp"
#include "support/function_ref.hpp"

namespace manylane::runtime {

// Room at options.place.
struct Target {
  uint8_t* data;
  size_t size;
};

// Splits off the front.
inline Bytes take(Bytes& data, size_t size) {
  const Bytes front{data.data, size};
  data = {data.data + size, data.size - size};
  return front;
}

// The same processor, for buffers in host memory.
inline Options for_host_memory(Options options) {
  if (options.on_device()) {
    options.backend.kind = Backend::Kind::cuda;
    options.backend.device = options.place.device;
    options.place = {};
  }
  return options;
}

// From options.place to the host.
inline void fetch(uint8_t* to, Bytes from, const Options& options) {
  if (from.size == 0) return;
  if (options.on_device()) return copy(to, from.data, from.size, options);
  std::memcpy(to, from.data, from.size);
}

// The same, to the end of `to`.
inline void append(std::vector<uint8_t>& to, Bytes from, const Options& options) {
  if (!options.on_device()) return void(to.insert(to.end(), from.data, from.data + from.size));
  to.resize(to.size() + from.size);
  fetch(to.data() + (to.size() - from.size), from, options);
}

// As memmove, at options.place.
void move_bytes(uint8_t* to, Bytes from, const Options& options);

// Has `write` make an output in host memory, which ends up at options.place.
void write_from_host(uint8_t* output, size_t size, const Options& options,
                     FunctionRef<void(uint8_t*)> write);

// Has `update` change host data at options.place.
void update_at_place(void* host, size_t size, const Options& options,
                     FunctionRef<void(void*)> update);

// Host data as jobs can see it: where it lies, or in a copy on the device.
class Placed {
 public:
  Placed(const void* host, size_t size, const Options& options);

  [[nodiscard]] const uint8_t* data() const { return data_; }

 private:
  Buffer copy_;
  const uint8_t* data_;
};

inline Messages as_messages(std::span<const Bytes> spans) {
  return Messages::spans(spans.data(), spans.size());
}

// Runs the job on messages that lie at options.place and are listed on the host.
void run_listed(HashJob job, std::span<const Bytes> messages, const Options& options);

// Many small copies to options.place, as one launch if that is a device. A source must be ready
// when it is added, and a target is ready after run().
class Copies {
 public:
  explicit Copies(const Options& options, size_t expected = 0) : options_(options) {
    if (options.on_device()) copies_.reserve(expected);
  }

  // Each returns the end of its target.
  uint8_t* add(uint8_t* to, Bytes from);
  uint8_t* add_from_host(uint8_t* to, Bytes from);
  void run();  // once

 private:
  const Options& options_;
  std::vector<gpu::Copy> copies_;
  std::vector<Target> literals_;
  std::vector<uint8_t> literal_bytes_;
};

// Has `write` make the bytes of all targets, one after another: in place if they lie so. The bytes
// of a null target are dropped.
void write_scattered(std::span<const Target> targets, const Options& options,
                     FunctionRef<void(uint8_t*)> write);

// The blocks of a KeyBlocksJob, if its keys lie on a device and each has at most `longest` bytes.
// Otherwise the host is to pad them, and the buffer is empty.
Buffer pad_keys_in_place(KeyBlocksJob job, size_t longest, const Options& options);

// Waits for the stream if the offsets lie on a device.
bool none_longer(const Messages& messages, size_t size, const Options& options);

// The same messages, with their offsets in `storage` if they lay on a device.
Messages indexed_on_host(const Messages& messages, std::vector<int64_t>& storage,
                         const Options& options);

// The first strings of a batch in host memory: at least one, and then as many as fit in 16 MiB.
class HostStrings {
 public:
  HostStrings(const Messages& strings, const Options& options);

  [[nodiscard]] const Messages& strings() const { return strings_; }

 private:
  std::vector<int64_t> offsets_;
  Buffer bytes_;
  Messages strings_;
};

}  // namespace manylane::runtime
