#include "os/reader.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

#include "os/folder.hpp"

namespace manylane::os {
namespace {

constexpr uint64_t kSecond = 1'000'000'000;
constexpr size_t kReadAhead = size_t{512} << 10;

}  // namespace

int input_named(const char* path) {
  const int descriptor = descriptor_named(path);
  if (descriptor <= kStandardInput) return descriptor;
  const std::optional<Status> status = File::borrow(descriptor).status();
  return status && status->type == FileType::special ? descriptor : -1;
}

File open_input(const char* path) {
  const int descriptor = input_named(path);
  File file = descriptor >= 0 ? File::borrow(descriptor) : Folder().open(path, Links::follow);
  if (!file.is_open()) throw file_error(path);
  return file;
}

Reader::Reader(File file, std::string_view name, Settings settings)
    : file_(std::move(file)), name_(name), settings_(std::move(settings)) {
  const std::optional<Status> status = file_.status();
  if (!status) throw ReadError(file_error(name_));
  status_ = *status;
  if (status_.type == FileType::folder) throw ReadError(file_error(name_, EISDIR));
  if (status_.type == FileType::file) {
    if (file_.is_borrowed()) start_ = file_.position();
    stated_size_ = status_.stamp.size - std::min(start_, status_.stamp.size);
  }
  prepare();
  if (stated_size_ != 0) wait_out_clock_tick();
}

// A second write within one tick of the file system's clock leaves the stamp as it was. So a file
// that was written a moment ago is read once that tick is over. FAT's lasts two seconds.
void Reader::wait_out_clock_tick() const {
  const uint64_t written = status_.stamp.changed;
  const uint64_t tick_end = written + (written % kSecond == 0 ? 2 * kSecond : 1);
  // A time well in the future comes from another machine's clock, and says nothing.
  for (uint64_t now = file_clock(); now < tick_end && now + kSecond / 50 >= written;
       now = file_clock()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    tick(0);
  }
}

size_t Reader::read(void* buffer, size_t size) {
  size_t done = 0;
  while (done < size && !ended_) {
    uint8_t* const rest = static_cast<uint8_t*>(buffer) + done;
    const size_t count = settings_.from_disk && stated_size_ != 0 ? read_ahead(rest, size - done)
                                                                  : read_next(rest, size - done);
    done += count;
    position_ += count;
    tick(count);
    // A short read that stops at a real file's size spares the read that would return 0.
    if (count == 0 || (done < size && status_.has_blocks && position_ == stated_size_)) end();
  }
  return done;
}

size_t Reader::read_ahead(uint8_t* buffer, size_t size) {
  if (unread_.empty() && position_ % kPageSize == 0) {
    const size_t room = std::min<uint64_t>((stated_size_ / kPageSize + 1) * kPageSize, kReadAhead);
    if (!ahead_) ahead_ = allocate_pages(room);
    unread_ = {ahead_.get(), read_pages(ahead_.get(), room, position_)};
  }
  size = std::min(size, unread_.size());
  std::memcpy(buffer, unread_.data(), size);
  unread_ = unread_.subspan(size);
  return size;
}

size_t Reader::read_pages(uint8_t* pages, size_t size, uint64_t offset) {
  size_t done = 0;
  for (size_t count = 1; count != 0 && done < size;) {
    count = read_from(pages + done, size - done, offset + done);
    done += count;
    if (offset + done == stated_size_) break;
  }
  return done;
}

size_t Reader::read_at(uint8_t* pages, size_t size, uint64_t offset) {
  const size_t count = read_pages(pages, size, offset);
  tick(count);
  return count;
}

// Once a part is not cached, asking about later ones would only disturb the order of the reads.
Mapping Reader::map(uint64_t offset, size_t size) {
  may_map_ = may_map_ && is_worth_mapping(file_, start_ + offset + size);
  return may_map_ ? map_file(file_, start_ + offset, size) : nullptr;
}

// The signal does not tell its cause, but a bad sector leaves the stamp as it was.
void Reader::read_mapped(const uint8_t* pages, size_t size, FunctionRef<void()> read) const {
  if (guard_mapped_read(pages, size, read)) return tick(size);
  const std::optional<Status> now = file_.status();
  if (!now || now->stamp == status_.stamp) throw ReadError(file_error(name_, EIO));
  throw ReadError(file_error(MANYLANE_ERROR_FILE_CHANGED, name_, kShrankWhileRead), true);
}

bool Reader::skip(size_t size) {
  if (!status_.has_blocks || position_ + size >= stated_size_) return false;
  if (!file_.seek(start_ + position_ + size)) return false;
  position_ += size;
  return true;
}

void Reader::end_at(uint64_t size) {
  position_ = size;
  if (file_.is_borrowed() && stated_size_ != 0) file_.seek(start_ + size);
  end();
}

void Reader::end() {
  ended_ = true;
  if (!settings_.expects_writers && may_hide_writes())
    throw ReadError(file_error(MANYLANE_ERROR_FILE_CHANGED, name_, kBeingWritten, EBUSY));
  const bool is_short = position_ < stated_size_;
  if (status_.type != FileType::file || (!is_short && !settings_.checks_stamp)) return;
  const std::optional<Status> now = file_.status();
  if (!now) throw ReadError(file_error(name_));
  // A file under /sys also holds less than it states, but its stamp stays as it was.
  if (now->stamp == status_.stamp && !(is_short && status_.has_blocks)) return;
  const char* reason = is_short ? kShrankWhileRead : kChangedWhileRead;
  throw ReadError(file_error(MANYLANE_ERROR_FILE_CHANGED, name_, reason), is_short);
}

void Reader::tick(uint64_t bytes) const {
  if (settings_.tick) settings_.tick(bytes);
}

}  // namespace manylane::os
