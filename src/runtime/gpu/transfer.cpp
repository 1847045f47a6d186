#include "runtime/gpu/transfer.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>
#include <mutex>
#include <vector>

#include "os/gpu_process.hpp"
#include "runtime/threads.hpp"
#include "support/error.hpp"
#include "support/secret.hpp"

namespace manylane::runtime {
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

struct Kept {
  std::mutex mutex;
  std::vector<std::unique_ptr<Transfer>> transfers;
};

// Never destroyed: CUDA may have shut down before static destructors run.
Kept& kept() {
  static auto* const instance = new Kept;
  return *instance;
}

}  // namespace

size_t Transfer::count_for(size_t budget) {
  return std::clamp(budget / kUsualSize, kLeastCount, kMostCount);
}

size_t Transfer::size_for(size_t budget) {
  return budget / count_for(budget) / kAlignment * kAlignment;
}

std::unique_ptr<Transfer> Transfer::acquire(int device, size_t size) {
  gpu::refuse_if_forked();
  {
    auto& [mutex, transfers] = kept();
    const std::lock_guard lock(mutex);
    // Those of another budget would count against this one.
    std::erase_if(transfers, [&](const auto& transfer) { return transfer->size_ != size; });
    const auto found =
        std::find_if(transfers.rbegin(), transfers.rend(),
                     [&](const auto& transfer) { return transfer->stream_.device == device; });
    if (found != transfers.rend()) {
      std::unique_ptr<Transfer> transfer = std::move(*found);
      transfers.erase(std::next(found).base());
      if (!transfer->was_reset()) return transfer;
    }
  }
  return std::make_unique<Transfer>(device, size);
}

void Transfer::put_back(std::unique_ptr<Transfer> transfer) noexcept {
  auto& [mutex, transfers] = kept();
  const std::lock_guard lock(mutex);
  const size_t count = std::ranges::count(transfers, transfer->stream_.device,
                                          [](const auto& other) { return other->stream_.device; });
  // It is freed instead if the list cannot grow.
  if (count < kMostCount) attempt([&, &list = transfers] { list.push_back(std::move(transfer)); });
}

void Transfer::free_kept() noexcept {
  auto& [mutex, transfers] = kept();
  const std::lock_guard lock(mutex);
  transfers.clear();
}

Transfer::Transfer(int device, size_t size) : stream_(gpu::create_stream(device)), size_(size) {
  try {
    context_ = gpu::context_id(device);
    device_ = static_cast<uint8_t*>(gpu::allocate(size, stream_));
  } catch (...) {
    gpu::destroy_stream(stream_);
    throw;
  }
}

Transfer::~Transfer() {
  if (was_reset()) {
    gpu::release_after_reset(device_, stream_.device);
    return;
  }
  gpu::release(device_, stream_);
  settle(false);
  if (pinned_ != nullptr) gpu::release_pinned(pinned_, stream_.device);
  gpu::destroy_stream(stream_);
}

void Transfer::start(bool may_write_early, const Transfer* previous) {
  used_ = 0;
  deliveries_.clear();
  may_write_early_ = may_write_early;
  previous_ = previous;
}

void Transfer::complete() {
  gpu::synchronize(stream_);
  for (const auto& deliver : deliveries_) deliver();
}

bool Transfer::settle(bool wipe_buffers) noexcept {
  bool failed = wipe_buffers && attempt([&] { gpu::zero(device_, device_touched_, stream_); });
  if (attempt([&] { gpu::synchronize(stream_); })) failed = true;
  if (wipe_buffers) wipe(pinned_, pinned_touched_);
  device_touched_ = pinned_touched_ = 0;
  return !failed;
}

uint8_t* Transfer::reserve(size_t size) {
  if (size > size_ - used_) {
    throw Error(MANYLANE_ERROR_INTERNAL, "cuda: a slice outgrew its staging buffer");
  }
  uint8_t* const start = device_ + used_;
  used_ += divide_up(size, kAlignment) * kAlignment;
  device_touched_ = std::max(device_touched_, used_);
  return start;
}

Transfer::Staged Transfer::stage(size_t size) {
  uint8_t* const device = reserve(size);
  return {mirror_of(device, size), device};
}

void Transfer::send(Staged staged, size_t size) {
  gpu::copy(staged.device, staged.host, size, stream_);
}

uint8_t* Transfer::upload(const void* host, size_t size) {
  uint8_t* const device = reserve(size);
  if (size == 0) return device;
  if (gpu::is_pinned(host, size, stream_)) {
    gpu::copy(device, host, size, stream_);
  } else {
    const Staged staged{mirror_of(device, size), device};
    copy_past_cache(staged.host, static_cast<const uint8_t*>(host), size);
    send(staged, size);
  }
  return device;
}

uint8_t* Transfer::upload_rows(const uint8_t* host, size_t stride, size_t width, size_t size) {
  uint8_t* const device = reserve(size);
  if (size == 0) return device;
  const size_t rows = size / width;
  const size_t last_row = (size - 1) / width;
  if (width >= kLeastRowForDma &&
      gpu::is_pinned(host, last_row * (stride - width) + size, stream_)) {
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

const uint8_t* Transfer::follow_previous() {
  gpu::order(previous_->stream_, stream_);
  return previous_->device_;
}

void Transfer::download(void* host, const uint8_t* device, size_t size) {
  if (size == 0) return;
  if (may_write_early_ && gpu::is_pinned(host, size, stream_)) {
    return gpu::copy(host, device, size, stream_);
  }
  download_to_scatter(device, size,
                      [=](const uint8_t* pinned) { std::memcpy(host, pinned, size); });
}

void Transfer::download_to_scatter(const uint8_t* device, size_t size,
                                   std::function<void(const uint8_t*)> scatter) {
  uint8_t* const pinned = mirror_of(device, size);
  deliveries_.emplace_back([pinned, deliver = std::move(scatter)] { deliver(pinned); });
  gpu::copy(pinned, device, size, stream_);
}

bool Transfer::was_reset() const noexcept {
  bool is_alive = false;
  attempt([&] { is_alive = gpu::context_id(stream_.device) == context_; });
  return !is_alive;
}

uint8_t* Transfer::mirror_of(const uint8_t* device, size_t size) {
  if (pinned_ == nullptr) {
    pinned_ = static_cast<uint8_t*>(gpu::allocate_pinned(size_, stream_.device));
  }
  const size_t offset = device - device_;
  pinned_touched_ = std::max(pinned_touched_, offset + size);
  return pinned_ + offset;
}

}  // namespace manylane::runtime
