// Counts finished work from any thread, and reports it on the thread that made the call.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#include "runtime/options.hpp"
#include "support/function_ref.hpp"

namespace manylane::runtime {

class Progress {
 public:
  static constexpr std::chrono::milliseconds kInterval{50};

  explicit Progress(const Options& options, uint64_t bytes_total = 0, uint64_t files_total = 0);

  void add_to_totals(uint64_t bytes, uint64_t files = 0);

  // Throws MANYLANE_ERROR_CANCELLED, on every thread, once the callback has asked to stop.
  // A calling thread that only waits should call advance(0) now and then.
  void advance(uint64_t bytes, uint64_t files = 0);

  // As advance(0), but the calling thread runs the callback however lately it last did: for the
  // last chance to cancel.
  void report();

  // An os::Tick for waits and reads that count for nothing, but can be cancelled.
  auto tick() {
    return [this](uint64_t /*bytes*/) { advance(0); };
  }

  // For a call that is made of several jobs, on its own thread. `part` counts for `bytes`, and is
  // given `options` that report into this count.
  void run_part(uint64_t bytes, const Options& options, FunctionRef<void(const Options&)> part);

  [[nodiscard]] bool has_callback() const { return callback_ != nullptr; }

  // Makes advance throw `cause` on every thread, with or without a callback. The first one stays.
  void abandon(std::exception_ptr cause);

 private:
  manylane_progress_fn callback_;
  void* user_;
  std::thread::id caller_;
  std::chrono::steady_clock::time_point next_report_;
  std::atomic<uint64_t> bytes_done_ = 0;
  std::atomic<uint64_t> bytes_total_;
  std::atomic<uint64_t> files_done_ = 0;
  std::atomic<uint64_t> files_total_;
  std::atomic<bool> cancelled_ = false;
  std::atomic_flag has_cause_;
  std::exception_ptr cause_;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace manylane::runtime
