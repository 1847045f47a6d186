#include "runtime/buffer.hpp"

#include <cstring>
#include <new>
#include <utility>

#include "os/memory.hpp"
#include "runtime/threads.hpp"
#include "support/secret.hpp"

namespace manylane::runtime {
namespace {

constexpr std::align_val_t kAlignment{64};

void wait_for_host_side(const void* to, const void* from, gpu::Stream place) {
  if (gpu::memory_of(to, place.device) != gpu::Memory::device ||
      gpu::memory_of(from, place.device) == gpu::Memory::pinned) {
    gpu::synchronize(place);
  }
}

}  // namespace

Buffer::Buffer(size_t size, const Options& options)
    : size_(size), place_(options.place), secret_(options.secret) {
  if (size == 0) return;
  data_ = options.on_device() ? gpu::allocate(size, place_) : ::operator new(size, kAlignment);
}

Buffer::Buffer(Buffer&& other) noexcept { *this = std::move(other); }

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(place_, other.place_);
  std::swap(secret_, other.secret_);
  return *this;
}

Buffer::~Buffer() {
  if (data_ == nullptr) return;
  if (secret_) zero(data_, size_, {.place = place_});
  if (place_.device == MANYLANE_HOST) {
    ::operator delete(data_, kAlignment);
  } else {
    gpu::release(data_, place_);
  }
}

void copy(void* to, const void* from, size_t size, const Options& options) {
  if (size == 0) return;
  if (options.on_device()) {
    gpu::copy(to, from, size, options.place);
    wait_for_host_side(to, from, options.place);
  } else {
    std::memcpy(to, from, size);
  }
}

void copy_rows(void* to, size_t to_stride, const void* from, size_t from_stride, size_t length,
               size_t rows, const Options& options) {
  if (length == 0 || rows == 0) return;
  if (options.on_device()) {
    gpu::copy_rows(to, to_stride, from, from_stride, length, rows, options.place);
    wait_for_host_side(to, from, options.place);
    return;
  }
  for (size_t row = 0; row < rows; ++row) {
    std::memcpy(static_cast<uint8_t*>(to) + row * to_stride,
                static_cast<const uint8_t*>(from) + row * from_stride, length);
  }
}

void zero(void* data, size_t size, const Options& options) noexcept {
  if (size == 0) return;
  if (!options.on_device()) return wipe(data, size);
  attempt([&] { gpu::zero(data, size, options.place); });
}

Buffer lasting_buffer(size_t size, int device) {
  Buffer buffer(size, lasting_place(device));
  if (device == MANYLANE_HOST) os::prefer_huge_pages(buffer.data(), size);
  return buffer;
}

void use_lasting(const Options& options, FunctionRef<void()> work) {
  if (!options.on_device()) return work();
  const gpu::Stream owner = lasting_place(options.place.device).place;
  gpu::order(owner, options.place);
  const std::exception_ptr failure = attempt(work);
  gpu::order(options.place, owner);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace manylane::runtime
