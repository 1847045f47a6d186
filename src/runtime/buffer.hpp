// Scratch memory on the host or on a device, so that a mode chains jobs wherever its data lies.
#pragma once

#include "runtime/options.hpp"
#include "support/function_ref.hpp"

namespace manylane::runtime {

// Uninitialised, aligned to 64 bytes, and lying at options.place. Wiped if options.secret is set.
class Buffer {
 public:
  Buffer() = default;
  Buffer(size_t size, const Options& options);
  Buffer(Buffer&& other) noexcept;
  Buffer& operator=(Buffer&& other) noexcept;
  ~Buffer();

  template <class T = uint8_t>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(data_);
  }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
  gpu::Stream place_;
  bool secret_ = false;
};

// Each side lies on the host or at options.place. A host side is free to use when these return.
void copy(void* to, const void* from, size_t size, const Options& options);
void copy_rows(void* to, size_t to_stride, const void* from, size_t from_stride, size_t length,
               size_t rows, const Options& options);

// Zeroes memory at options.place. It is for clean-up, so it ignores a failing GPU.
void zero(void* data, size_t size, const Options& options) noexcept;

// Calls write(output), and leaves nothing half written if that throws.
template <class Writer>
MANYLANE_INLINE void write_or_zero(void* output, size_t size, const Options& options,
                                   Writer write) {
  try {
    write(static_cast<uint8_t*>(output));
  } catch (...) {
    zero(output, size, options);
    throw;
  }
}

// Memory that a handle keeps between calls. On a device it may outlive the stream of the call that
// filled it, so it belongs to the default stream.
Buffer lasting_buffer(size_t size, int device = MANYLANE_HOST);

// For copies to and from such memory.
inline Options lasting_place(int device) { return {.place = {device}}; }

// Runs work at options.place that uses such memory there.
void use_lasting(const Options& options, FunctionRef<void()> work);

}  // namespace manylane::runtime
