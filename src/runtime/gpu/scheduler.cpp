#include "runtime/gpu/scheduler.hpp"

#include <atomic>
#include <deque>
#include <utility>

#include "runtime/threads.hpp"
#include "support/error.hpp"

namespace manylane::runtime {
namespace {

class GpuScheduler {
 public:
  GpuScheduler(const Work& work, Queue& queue, const Options& options)
      : work_(work), queue_(queue), options_(options) {
    // More would only let later uploads compete with the one that the kernels wait for.
    constexpr size_t kSequentialInFlight = 3;
    const std::vector<int> devices = devices_for_host_data(options.backend);
    link_bytes_per_second_ = kLinkBytesPerSecond * static_cast<double>(devices.size());
    channels_.resize(work.is_sequential()
                         ? kSequentialInFlight
                         : devices.size() * Transfer::count_for(options.gpu_budget));
    idle_.reserve(channels_.size());
    for (size_t i = channels_.size(); i-- > 0;) {
      channels_[i].device = devices[i % devices.size()];
      idle_.push_back(&channels_[i]);
    }
  }
  GpuScheduler(const GpuScheduler&) = delete;
  GpuScheduler& operator=(const GpuScheduler&) = delete;

  ~GpuScheduler() {
    // After a cancellation, the last slice of sequential work may still read another's buffer.
    if (previous_ != nullptr) attempt([&] { gpu::synchronize(previous_->stream()); });
    // In reverse, so that the next call starts with the transfers that this one started with.
    for (size_t i = channels_.size(); i-- > 0;) release_transfer(channels_[i]);
  }

  // Completes the oldest slice and submits another, as far as it can. Without `wait` it does only
  // what needs no waiting. Returns false if there was nothing to do.
  bool step(bool wait) {
    Channel* const channel = take_channel(wait);
    if (channel == nullptr) return false;
    bool worked = channel->slice.has_value();
    try {
      if (worked) complete(*channel);
      worked = submit(*channel) || worked;
    } catch (const Error& error) {
      recover(*channel, error);
      worked = true;
    }
    const std::lock_guard lock(mutex_);
    channel->slice ? in_flight_.push_back(channel) : idle_.push_back(channel);
    return worked;
  }

 private:
  // One share of the budget, and the slice that is in flight there.
  struct Channel {
    int device;
    std::unique_ptr<Transfer> transfer;
    std::optional<Slice> slice;
  };

  Channel* take_channel(bool wait) {
    const bool can_submit = !failed_ && !queue_.empty();
    const std::lock_guard lock(mutex_);
    const bool can_start = can_submit && !idle_.empty();
    Channel* channel = nullptr;
    if (!in_flight_.empty() &&
        ((wait && !can_start) || gpu::finished(in_flight_.front()->transfer->stream()))) {
      channel = in_flight_.front();
      in_flight_.pop_front();
    } else if (can_start) {
      channel = idle_.back();
      idle_.pop_back();
    }
    return channel;
  }

  void complete(Channel& channel) {
    channel.transfer->complete();
    const size_t bytes = std::exchange(channel.slice, std::nullopt)->cost.bytes;
    bytes_in_flight_ -= bytes;
    queue_.progress().advance(bytes);
  }

  bool submit(Channel& channel) {
    if (failed_) return false;
    const size_t budget = options_.gpu_budget;
    std::optional<double> backlog;
    if (options_.backend.kind != Backend::Kind::cuda) {
      backlog = static_cast<double>(bytes_in_flight_) / link_bytes_per_second_;
    }
    const auto slice =
        queue_.take_for_gpu(Transfer::capacity_for(budget), channels_.size(), backlog);
    if (!slice) return false;

    if (slice->oversized) {
      // Its pieces are scheduled on their own, within this channel's share of the budget.
      release_transfer(channel);
      Options options = options_.for_worker();
      options.backend.device = channel.device;
      work_.run_oversized(slice->begin, options, queue_.progress());
      return true;
    }
    channel.slice = slice;
    bytes_in_flight_ += slice->cost.bytes;
    auto& transfer = channel.transfer;
    if (!transfer) transfer = Transfer::acquire(channel.device, Transfer::size_for(budget));
    transfer->start(work_.may_write_early(),
                    work_.is_sequential() ? std::exchange(previous_, transfer.get()) : nullptr);
    work_.run_on_gpu(*transfer, slice->begin, slice->end);
    return true;
  }

  void release_transfer(Channel& channel) noexcept {
    std::unique_ptr<Transfer> transfer = std::move(channel.transfer);
    if (transfer && transfer->settle(options_.secret) && !failed_) {
      Transfer::put_back(std::move(transfer));
    }
  }

  void recover(Channel& channel, const Error& error) {
    if (!is_gpu_fault(error)) throw;
    failed_ = true;
    if (options_.backend.kind != Backend::Kind::automatic) throw;
    // A download that is still queued must not land on top of the CPU's results.
    if (channel.transfer) channel.transfer->settle(options_.secret);
    queue_.run_on_cpu(*std::exchange(channel.slice, std::nullopt));
  }

  const Work& work_;
  Queue& queue_;
  const Options& options_;
  std::vector<Channel> channels_;
  double link_bytes_per_second_;
  std::mutex mutex_;
  std::vector<Channel*> idle_;
  std::deque<Channel*> in_flight_;      // oldest first
  const Transfer* previous_ = nullptr;  // of sequential work, which has one thread
  std::atomic<size_t> bytes_in_flight_ = 0;
  std::atomic<bool> failed_ = false;
};

}  // namespace

void run_with_gpus(const Work& work, Queue& queue, const Options& options) {
  constexpr double kSliceSeconds = 0.5e-3;  // a core is soon back to look after the GPUs
  GpuScheduler scheduler(work, queue, options);
  queue.run_workers([&] {
    while (options.backend.kind != Backend::Kind::cuda) {
      if (scheduler.step(false)) continue;
      const auto slice = queue.take_for_cpu(kSliceSeconds);
      if (!slice) break;
      queue.run_on_cpu(*slice);
    }
    while (scheduler.step(true)) {
    }
  });
}

}  // namespace manylane::runtime
