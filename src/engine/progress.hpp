// Counts finished work from any thread, and reports it on the thread that made the call.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#include "engine/options.hpp"

namespace manylane::engine {

class Progress {
 public:
  static constexpr std::chrono::milliseconds kInterval{50};

  explicit Progress(const Options& options, uint64_t bytes_total = 0, uint64_t files_total = 0);

  void add_to_totals(uint64_t bytes, uint64_t files = 0);

  // Throws MANYLANE_ERROR_CANCELLED, on every thread, once the callback has asked to stop.
  // A calling thread that only waits should call advance(0) now and then.
  void advance(uint64_t bytes, uint64_t files = 0);

  // Makes advance throw `cause` on every thread, with or without a callback. Call it at most once.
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
  std::exception_ptr cause_;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace manylane::engine
