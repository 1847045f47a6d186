// One lane of the GPU pipeline: a stream, a device buffer, and a pinned buffer that mirrors it.
#pragma once

#include <array>
#include <memory>

#include "engine/work.hpp"

namespace manylane::engine {

class Slot final : public Transfer {
 public:
  static constexpr size_t kAlignment = 256;

  // How a budget is divided.
  static size_t count_for(size_t budget);
  static size_t size_for(size_t budget);

  // What a slice may ask for in all, leaving room to align each buffer.
  static size_t capacity_for(size_t budget) { return size_for(budget) - kMaxBuffers * kAlignment; }

  // Pinning memory is slow, so slots are kept between calls. Only an idle one may be put back.
  static std::unique_ptr<Slot> acquire(int device, size_t size);
  static void put_back(std::unique_ptr<Slot> slot) noexcept;
  static void free_kept() noexcept;

  Slot(int device, size_t size);
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot();

  // Makes all of an idle slot's room free again.
  void clear();

  // Queues a slice's uploads, kernels and downloads.
  void submit(const Work& work, size_t begin, size_t end);

  // Waits for the slice, and delivers its results.
  void complete(const Work& work, size_t begin, size_t end);

  // Waits for whatever is queued, delivers nothing, and wipes both buffers if asked to.
  // Returns false if the slot is no longer fit for use.
  bool settle(bool wipe_buffers) noexcept;

  uint8_t* upload(const void* host, size_t size) override;
  uint8_t* upload_rows(const uint8_t* host, size_t stride, size_t width, size_t size) override;
  Staged stage(size_t size) override;
  void send(Staged staged, size_t size) override;
  uint8_t* reserve(size_t size) override;
  void download(void* host, const uint8_t* device, size_t size) override;
  void download_to_scatter(const uint8_t* device, size_t size) override;
  [[nodiscard]] gpu::Stream stream() const override { return stream_; }

 private:
  struct Delivery {
    void* host;
    const uint8_t* pinned;
    size_t size;
  };

  [[nodiscard]] bool is_pinned(const void* host, size_t size) const;
  uint8_t* mirror_of(const uint8_t* device, size_t size);

  gpu::Stream stream_;
  size_t size_;
  uint8_t* device_ = nullptr;
  uint8_t* pinned_ = nullptr;
  size_t used_ = 0;
  size_t device_touched_ = 0;
  size_t pinned_touched_ = 0;
  bool may_write_early_ = false;
  std::array<Delivery, kMaxBuffers> deliveries_{};
  size_t delivery_count_ = 0;
  const uint8_t* to_scatter_ = nullptr;
};

}  // namespace manylane::engine
