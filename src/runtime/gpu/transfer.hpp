// Takes one slice after another through a GPU: a stream, a staging buffer on the device, and a
// pinned buffer that mirrors it.
#pragma once

#include <functional>
#include <memory>

#include "kernels/gpu.hpp"

namespace manylane::runtime {

class Transfer {
 public:
  static constexpr size_t kAlignment = 256;  // of each buffer that a slice is given
  static constexpr size_t kMaxBuffers = 16;

  struct Staged {
    uint8_t* host;
    uint8_t* device;
  };

  // ---- For Work::run_on_gpu ----

  // Returns where the bytes will lie on the device.
  uint8_t* upload(const void* host, size_t size);

  // `size` bytes in rows of `width`, which start `stride` apart, end to end on the device.
  uint8_t* upload_rows(const uint8_t* host, size_t stride, size_t width, size_t size);

  // For input that must be gathered: fill `host`, then call send.
  Staged stage(size_t size);
  void send(Staged staged, size_t size);

  // Device memory for the kernels' results.
  uint8_t* reserve(size_t size);

  // For a later slice of sequential work, after its uploads: makes its kernels wait for the slice
  // before, and returns that slice's first buffer. They may read it, provided that every slice
  // starts by reserving as much.
  const uint8_t* follow_previous();

  // Queue this after the launch. `host` is written only once the whole slice has succeeded, unless
  // it is pinned and Work::may_write_early.
  void download(void* host, const uint8_t* device, size_t size);

  // As download, for results that go to many places: `scatter` is given them.
  void download_to_scatter(const uint8_t* device, size_t size,
                           std::function<void(const uint8_t*)> scatter);

  [[nodiscard]] gpu::Stream stream() const { return stream_; }

  // ---- For the scheduler ----

  // How a budget is divided, and what a slice may ask for in all, leaving room for alignment.
  static size_t count_for(size_t budget);
  static size_t size_for(size_t budget);
  static size_t capacity_for(size_t budget) { return size_for(budget) - kMaxBuffers * kAlignment; }

  // Pinning memory is slow, so transfers are kept between calls. Only an idle one may be put back.
  static std::unique_ptr<Transfer> acquire(int device, size_t size);
  static void put_back(std::unique_ptr<Transfer> transfer) noexcept;
  static void free_kept() noexcept;

  Transfer(int device, size_t size);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  // Makes all of the room free for a new slice.
  void start(bool may_write_early, const Transfer* previous);

  // Waits for the slice, and delivers its results.
  void complete();

  // Waits for whatever is queued, delivers nothing, and wipes both buffers if asked to.
  // Returns false if the transfer is no longer fit for use.
  bool settle(bool wipe_buffers) noexcept;

 private:
  // After cudaDeviceReset, the stream and the pinned buffer are gone.
  [[nodiscard]] bool was_reset() const noexcept;
  uint8_t* mirror_of(const uint8_t* device, size_t size);

  gpu::Stream stream_;
  uint64_t context_ = 0;
  size_t size_;
  uint8_t* device_ = nullptr;
  uint8_t* pinned_ = nullptr;
  size_t used_ = 0;
  size_t device_touched_ = 0;
  size_t pinned_touched_ = 0;
  bool may_write_early_ = false;
  const Transfer* previous_ = nullptr;
  std::vector<std::function<void()>> deliveries_;
};

}  // namespace manylane::runtime
