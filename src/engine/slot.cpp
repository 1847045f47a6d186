#include "engine/slot.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>
#include <mutex>
#include <vector>

#include "support/error.hpp"
#include "support/gpu_process.hpp"
#include "support/secret.hpp"

namespace manylane::engine {
namespace {

constexpr size_t kUsualSize = size_t{16} << 20;  // the gaps between smaller copies show
constexpr size_t kLeastCount = 4;
constexpr size_t kMostCount = 16;

constexpr size_t kLeastRowForDma = 1024;

// Only the GPU will read the copy, so fetching its lines into the cache first is wasted bandwidth.
// `to` is aligned.
void copy_past_cache(uint8_t* to, const uint8_t* from, size_t size) {
  size_t done = 0;
#ifdef __SSE2__
  constexpr size_t kLine = 64;
  constexpr size_t kAhead = 4096;  // the hardware's own prefetcher stops at each page
  for (; size - done >= kLine + kAhead; done += kLine) {
    _mm_prefetch(from + done + kAhead, _MM_HINT_T1);
    for (size_t i = done; i < done + kLine; i += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + i), load<__m128i>(from + i));
    }
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, size - done);
}

struct Shelf {
  std::mutex mutex;
  std::vector<std::unique_ptr<Slot>> slots;
};

// Never destroyed: CUDA may have shut down before static destructors run.
Shelf& shelf() {
  static auto* const instance = new Shelf;
  return *instance;
}

}  // namespace

size_t Slot::count_for(size_t budget) {
  return std::clamp(budget / kUsualSize, kLeastCount, kMostCount);
}

size_t Slot::size_for(size_t budget) {
  return budget / count_for(budget) / kAlignment * kAlignment;
}

std::unique_ptr<Slot> Slot::acquire(int device, size_t size) {
  gpu::refuse_if_forked();
  {
    auto& [mutex, slots] = shelf();
    const std::lock_guard lock(mutex);
    // Slots of another budget would count against this one.
    std::erase_if(slots, [&](const auto& slot) { return slot->size_ != size; });
    const auto kept = std::find_if(slots.rbegin(), slots.rend(), [&](const auto& slot) {
      return slot->stream_.device == device;
    });
    if (kept != slots.rend()) {
      std::unique_ptr<Slot> slot = std::move(*kept);
      slots.erase(std::next(kept).base());
      return slot;
    }
  }
  return std::make_unique<Slot>(device, size);
}

void Slot::put_back(std::unique_ptr<Slot> slot) noexcept {
  auto& [mutex, slots] = shelf();
  const std::lock_guard lock(mutex);
  const size_t kept = std::ranges::count(slots, slot->stream_.device,
                                         [](const auto& other) { return other->stream_.device; });
  try {
    if (kept < kMostCount) slots.push_back(std::move(slot));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is freed instead
  }
}

void Slot::free_kept() noexcept {
  auto& [mutex, slots] = shelf();
  const std::lock_guard lock(mutex);
  slots.clear();
}

Slot::Slot(int device, size_t size) : stream_(gpu::create_stream(device)), size_(size) {
  try {
    device_ = static_cast<uint8_t*>(gpu::allocate(size, stream_));
  } catch (...) {
    gpu::destroy_stream(stream_);
    throw;
  }
}

Slot::~Slot() {
  gpu::release(device_, stream_);
  settle(false);
  if (pinned_ != nullptr) gpu::release_pinned(pinned_);
  gpu::destroy_stream(stream_);
}

void Slot::clear() {
  used_ = 0;
  delivery_count_ = 0;
  to_scatter_ = nullptr;
}

void Slot::submit(const Work& work, size_t begin, size_t end) {
  clear();
  may_write_early_ = work.may_write_early();
  work.run_on_gpu(*this, begin, end);
}

void Slot::complete(const Work& work, size_t begin, size_t end) {
  gpu::synchronize(stream_);
  if (to_scatter_ != nullptr) work.scatter(to_scatter_, begin, end);
  for (const Delivery& delivery : std::span(deliveries_).first(delivery_count_)) {
    std::memcpy(delivery.host, delivery.pinned, delivery.size);
  }
}

bool Slot::settle(bool wipe_buffers) noexcept {
  const auto succeeds = [](auto step) {
    try {
      step();
      return true;
    } catch (const std::exception&) {
      return false;
    }
  };
  bool fit = !wipe_buffers || succeeds([&] { gpu::zero(device_, device_touched_, stream_); });
  fit = succeeds([&] { gpu::synchronize(stream_); }) && fit;
  if (wipe_buffers) wipe(pinned_, pinned_touched_);
  device_touched_ = pinned_touched_ = 0;
  return fit;
}

uint8_t* Slot::reserve(size_t size) {
  if (size > size_ - used_) {
    throw Error(MANYLANE_ERROR_INTERNAL, "cuda: a slice outgrew its staging buffer");
  }
  uint8_t* const start = device_ + used_;
  used_ += divide_up(size, kAlignment) * kAlignment;
  device_touched_ = std::max(device_touched_, used_);
  return start;
}

Transfer::Staged Slot::stage(size_t size) {
  uint8_t* const device = reserve(size);
  return {mirror_of(device, size), device};
}

void Slot::send(Staged staged, size_t size) {
  gpu::copy(staged.device, staged.host, size, stream_);
}

uint8_t* Slot::upload(const void* host, size_t size) {
  uint8_t* const device = reserve(size);
  if (size == 0) return device;
  if (is_pinned(host, size)) {
    gpu::copy(device, host, size, stream_);
  } else {
    const Staged staged{mirror_of(device, size), device};
    copy_past_cache(staged.host, static_cast<const uint8_t*>(host), size);
    send(staged, size);
  }
  return device;
}

uint8_t* Slot::upload_rows(const uint8_t* host, size_t stride, size_t width, size_t size) {
  uint8_t* const device = reserve(size);
  if (size == 0) return device;
  const size_t rows = size / width;
  const size_t last_row = (size - 1) / width;
  if (width >= kLeastRowForDma && is_pinned(host, last_row * (stride - width) + size)) {
    gpu::copy_rows(device, width, host, stride, width, rows, stream_);
    gpu::copy(device + rows * width, host + last_row * stride, size % width, stream_);
    return device;
  }
  const Staged staged{mirror_of(device, size), device};
  for (size_t row = 0; row <= last_row; ++row) {
    std::memcpy(staged.host + row * width, host + row * stride,
                std::min(width, size - row * width));
  }
  send(staged, size);
  return device;
}

void Slot::download(void* host, const uint8_t* device, size_t size) {
  if (size == 0) return;
  if (may_write_early_ && is_pinned(host, size)) return gpu::copy(host, device, size, stream_);
  uint8_t* const pinned = mirror_of(device, size);
  deliveries_.at(delivery_count_++) = {host, pinned, size};
  gpu::copy(pinned, device, size, stream_);
}

void Slot::download_to_scatter(const uint8_t* device, size_t size) {
  uint8_t* const pinned = mirror_of(device, size);
  to_scatter_ = pinned;
  gpu::copy(pinned, device, size, stream_);
}

bool Slot::is_pinned(const void* host, size_t size) const {
  const auto* const last = static_cast<const uint8_t*>(host) + size - 1;
  return gpu::memory_of(host, stream_.device) == gpu::Memory::pinned &&
         gpu::memory_of(last, stream_.device) == gpu::Memory::pinned;
}

uint8_t* Slot::mirror_of(const uint8_t* device, size_t size) {
  if (pinned_ == nullptr) {
    pinned_ = static_cast<uint8_t*>(gpu::allocate_pinned(size_, stream_.device));
  }
  const size_t offset = device - device_;
  pinned_touched_ = std::max(pinned_touched_, offset + size);
  return pinned_ + offset;
}

}  // namespace manylane::engine
