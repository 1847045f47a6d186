// Standard output, messages and the progress bar, kept in order on one terminal.
#pragma once

#include <manylane/core.h>

#include <chrono>
#include <string>

namespace cli {

class Console {
 public:
  // Output is gathered, and leaves in whole lines at least at every tick.
  void print(std::string_view text);
  void flush();
  void close();

  // "manylane: message" on standard error, even when no memory is left.
  void complain(std::string_view message, std::string_view rest = {});

  // The errno of the first write to standard output that failed, or 0.
  [[nodiscard]] int write_error() const { return write_error_; }

  void never_show_progress() { shows_progress_ = false; }

  // A manylane_progress_fn. It cancels the work once its output has nowhere to go, or Ctrl-C has
  // been pressed.
  static int tick(void* console, const manylane_progress* progress);

 private:
  using Clock = std::chrono::steady_clock;

  void draw(const manylane_progress& progress);
  void erase();

  std::string output_;
  int write_error_ = 0;
  bool shows_progress_ = true;
  bool is_drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_ = start_ + std::chrono::seconds(1);

  // The rate counts from the first byte of the call in hand.
  Clock::time_point reading_since_ = start_;
  uint64_t bytes_done_ = 0;
};

}  // namespace cli
