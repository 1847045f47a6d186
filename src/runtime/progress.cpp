#include "runtime/progress.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace manylane::runtime {

Progress::Progress(const Options& options, uint64_t bytes_total, uint64_t files_total)
    : callback_(options.progress),
      user_(options.progress_user),
      bytes_total_(bytes_total),
      files_total_(files_total) {
  if (callback_ == nullptr) return;
  caller_ = std::this_thread::get_id();
  next_report_ = std::chrono::steady_clock::now() + kInterval;
}

void Progress::add_to_totals(uint64_t bytes, uint64_t files) {
  bytes_total_ += bytes;
  files_total_ += files;
}

void Progress::abandon(std::exception_ptr cause) {
  if (has_cause_.test_and_set()) return;
  cause_ = std::move(cause);
  abandoned_ = true;
}

void Progress::report() {
  if (std::this_thread::get_id() == caller_) next_report_ = {};
  advance(0);
}

void Progress::run_part(uint64_t bytes, const Options& options,
                        FunctionRef<void(const Options&)> part) {
  if (callback_ == nullptr) return part(options);
  uint64_t counted = 0;
  auto count = [&](uint64_t done) {
    const uint64_t before = std::exchange(counted, std::clamp(done, counted, bytes));
    advance(counted - before);
  };
  Options inner = options;
  inner.progress_user = &count;
  inner.progress = [](void* user, const manylane_progress* report) {
    try {
      (*static_cast<decltype(count)*>(user))(report->bytes_done);
      return 0;
    } catch (const Error&) {
      return 1;  // the part then cancels itself, and waits for its own threads
    }
  };
  part(inner);
  count(bytes);
}

void Progress::advance(uint64_t bytes, uint64_t files) {
  if (abandoned_) std::rethrow_exception(cause_);
  if (callback_ == nullptr) return;
  bytes_done_ += bytes;
  files_done_ += files;
  if (!cancelled_ && std::this_thread::get_id() == caller_) {
    const auto now = std::chrono::steady_clock::now();
    if (now >= next_report_) {
      next_report_ = now + kInterval;
      const manylane_progress progress{bytes_done_, bytes_total_, files_done_, files_total_};
      cancelled_ = callback_(user_, &progress) != 0;
    }
  }
  if (cancelled_) throw Error(MANYLANE_ERROR_CANCELLED, "cancelled by the progress callback");
}

}  // namespace manylane::runtime
