#include "console.hpp"

#include <algorithm>

#include "formatting.hpp"
#include "os/signals.hpp"
#include "os/streams.hpp"

namespace cli {
namespace {

constexpr size_t kFlushSize = size_t{64} << 10;
constexpr std::chrono::milliseconds kDrawingInterval(100);
constexpr size_t kNarrowestBar = 8;
constexpr size_t kWidestBar = 40;

std::string time_in_words(double seconds) {
  constexpr double kLongest = 1000 * 3600 - 1;
  const auto whole = static_cast<int>(std::min(seconds + 0.999, kLongest));
  return whole < 3600 ? formatted("%d:%02d", whole / 60, whole % 60)
                      : formatted("%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string progress_line(const manylane_progress& progress, double seconds, size_t width) {
  const auto done = static_cast<double>(progress.bytes_done);
  const auto total = static_cast<double>(progress.bytes_total);
  if (progress.files_total == 0 && done == 0) return "listing files";
  const bool has_total = total >= done && done > 0;

  std::string text = size_in_words(done);
  if (has_total) text += " of " + size_in_words(total);
  if (progress.files_total > 1) {
    text += "  " + std::to_string(progress.files_done) + '/' +
            counted(progress.files_total, "file", "files");
  }
  if (seconds > 0) text += "  " + size_in_words(done / seconds) + "/s";
  if (!has_total) return text;
  text = formatted("%3d%%  ", static_cast<int>(100 * done / total)) + text + "  " +
         time_in_words(seconds * (total - done) / done) + " left";

  // The bar's width is not to follow that of the figures, which changes all the time.
  const size_t longest_text =
      progress.files_total > 1 ? 59 + 2 * std::to_string(progress.files_total).size() : 50;
  if (width < longest_text + kNarrowestBar + 3) return text;
  const size_t cells = std::min(width - longest_text - 3, kWidestBar);
  const auto full = static_cast<size_t>(static_cast<double>(cells) * done / total);
  return '[' + std::string(full, '#') + std::string(cells - full, '.') + "] " + text;
}

}  // namespace

void Console::print(std::string_view text) {
  output_ += text;
  if (output_.size() >= kFlushSize) flush();
}

void Console::flush() {
  erase();
  if (write_error_ == 0) write_error_ = os::write_all(os::kOutput, output_);
  output_.clear();
}

void Console::close() {
  flush();
  if (write_error_ == 0) write_error_ = os::close_output();
}

void Console::complain(std::string_view message, std::string_view rest) {
  flush();
  const std::string_view parts[] = {"manylane: ", message, rest, "\n"};
  try {
    // One write keeps the line whole among those of other processes.
    std::string line;
    for (const std::string_view part : parts) line += part;
    os::write_all(os::kErrors, line);
  } catch (const std::bad_alloc&) {
    for (const std::string_view part : parts) os::write_all(os::kErrors, part);
  }
}

int Console::tick(void* console, const manylane_progress* progress) {
  auto& self = *static_cast<Console*>(console);
  const bool must_redraw = self.is_drawn_ && !self.output_.empty();
  if (!self.output_.empty()) self.flush();

  const Clock::time_point now = Clock::now();
  if (progress->bytes_done == 0 || progress->bytes_done < self.bytes_done_) {
    self.reading_since_ = now;
  }
  self.bytes_done_ = progress->bytes_done;
  if (must_redraw || now >= self.next_drawing_) {
    self.next_drawing_ = now + kDrawingInterval;
    self.draw(*progress);
  }
  return os::is_interrupted() ? 1 : self.write_error_;
}

void Console::draw(const manylane_progress& progress) {
  const size_t columns = shows_progress_ ? os::drawable_width() : 0;
  if (columns == 0) return;
  const size_t width = columns - 1;
  const std::chrono::duration<double> reading = Clock::now() - reading_since_;
  const std::string line = progress_line(progress, reading.count(), width);
  os::write_all(os::kErrors, '\r' + line.substr(0, width) + "\x1b[K");
  is_drawn_ = true;
}

void Console::erase() {
  if (is_drawn_) os::write_all(os::kErrors, "\r\x1b[K");
  is_drawn_ = false;
}

}  // namespace cli
