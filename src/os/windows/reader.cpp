#include "os/reader.hpp"

#include <algorithm>

#include "os/windows/windows.hpp"

namespace manylane::os {
namespace {

// A share may refuse more at a time.
constexpr size_t kLargestRead = size_t{16} << 20;

constexpr size_t kUsualPipeSize = 4096;

// Nothing after a failure. With `event`, the file may be open for overlapped reads.
std::optional<size_t> read_positioned(const File& file, void* buffer, size_t size, uint64_t offset,
                                      HANDLE event) {
  OVERLAPPED request{};
  request.Offset = static_cast<DWORD>(offset);
  request.OffsetHigh = static_cast<DWORD>(offset >> 32);
  request.hEvent = event;
  HANDLE handle = handle_of(file);
  DWORD count = 0;
  if (ReadFile(handle, buffer, std::min(size, kLargestRead), &count, &request) != 0 ||
      (GetLastError() == ERROR_IO_PENDING &&
       GetOverlappedResult(handle, &request, &count, TRUE) != 0)) {
    return count;
  }
  if (GetLastError() == ERROR_HANDLE_EOF) return 0;
  return fail(), std::nullopt;
}

}  // namespace

// An ordinary handle serves one read at a time, and so would keep the threads in a queue.
void Reader::prepare() {
  if (stated_size_ == 0 || (stated_size_ < kLargeFile && !settings_.from_disk)) return;
  const DWORD way = settings_.from_disk ? FILE_FLAG_NO_BUFFERING : FILE_FLAG_SEQUENTIAL_SCAN;
  reopened_ = reopen(file_, FILE_READ_DATA, FILE_FLAG_OVERLAPPED | way);
  if (!reopened_.is_open() && settings_.from_disk && errno != EINVAL)
    throw ReadError(file_error(name_));
}

size_t Reader::read_from(uint8_t* pages, size_t size, uint64_t offset) {
  std::optional<size_t> count;
  if (reopened_.is_open()) {
    const std::unique_ptr<void, decltype(&CloseHandle)> event(
        CreateEventW(nullptr, TRUE, FALSE, nullptr), CloseHandle);
    if (!event) throw std::bad_alloc();
    count = read_positioned(reopened_, pages, size, start_ + offset, event.get());
  }
  // The cache has to serve if the disk's sectors are larger than a page.
  if (!reopened_.is_open() || (!count && errno == EINVAL))
    count = read_positioned(file_, pages, size, start_ + offset, nullptr);
  if (!count) throw ReadError(file_error(name_));
  return *count;
}

size_t Reader::read_next(uint8_t* buffer, size_t size) {
  if (status_.type == FileType::file) {
    const size_t count = read_from(buffer, size, position_);
    if (file_.is_borrowed()) file_.seek(start_ + position_ + count);
    return count;
  }
  size_t done = 0;
  HANDLE handle = handle_of(file_);
  transfer(file_, settings_.tick, [&] {
    DWORD count = 0;
    SetLastError(ERROR_SUCCESS);
    const bool is_read =
        ReadFile(handle, buffer + done, std::min(size - done, kLargestRead), &count, nullptr) != 0;
    const DWORD error = GetLastError();
    done += count;
    if (error == ERROR_OPERATION_ABORTED) return true;  // Ctrl-C ends a console's read
    // A writer may put no bytes into a pipe. But a socket passes for a pipe too, as Linux's pipes
    // do under Wine, and those end so.
    if (is_read && count == 0)
      return status_.is_pipe && PeekNamedPipe(handle, nullptr, 0, nullptr, nullptr, nullptr) != 0;
    // A pipe that flows is read on, which spares a thread for each read. A trickle is passed on.
    if (is_read || error == ERROR_MORE_DATA)
      return status_.is_pipe && done < size && count >= kUsualPipeSize;
    if (error == ERROR_NO_DATA) return Sleep(1), true;  // an empty pipe that is set not to wait
    if (error == ERROR_BROKEN_PIPE || error == ERROR_HANDLE_EOF) return false;
    fail(error);
    throw ReadError(file_error(name_));
  });
  return done;
}

// Windows may put off a file's new time until its writer closes it.
bool Reader::may_hide_writes() const { return stated_size_ > kOneRead && has_writer(); }

// Files are copied and not mapped: a mapping would keep other programs from shortening them.
bool can_map_files() { return false; }
bool is_worth_mapping(const File& /*file*/, uint64_t /*end*/) { return false; }
Mapping map_file(const File& /*file*/, uint64_t /*offset*/, size_t /*size*/) { return nullptr; }

bool guard_mapped_read(const uint8_t* /*pages*/, size_t /*size*/, FunctionRef<void()> read) {
  read();
  return true;
}

}  // namespace manylane::os
