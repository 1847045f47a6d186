#include "os/reader.hpp"

#include <poll.h>

#include <algorithm>

#include "os/posix/posix.hpp"
#include "support/inline.hpp"

namespace manylane::os {
namespace {

constexpr int kPipeSize = 1 << 20;
constexpr uint64_t kEvictionStep = uint64_t{32} << 20;

// ext4 takes O_DIRECT for a file that it then reads through the cache, such as an encrypted one.
bool may_read_directly(int descriptor) {
  // STATX_DIOALIGN and stx_dio_offset_align, of Linux 6.1. A release is built with older headers.
  constexpr unsigned kDirectAlignment = 0x2000;
  constexpr size_t kOffsetAlignmentAt = 156;
  struct statx status {};
  if (statx(descriptor, "", AT_EMPTY_PATH, kDirectAlignment, &status) != 0) return true;
  return (status.stx_mask & kDirectAlignment) == 0 ||
         load<uint32_t>(reinterpret_cast<const uint8_t*>(&status) + kOffsetAlignmentAt) != 0;
}

// A write through a mapping changes the stamp only if its page has been flushed since the last.
// Linux flushes within a minute or so by itself.
void expose_mapped_writes(const File& file, const Stamp& stamp) {
  if (!is_recent(stamp) || file.has_writer() == false) return;
  sync_file_range(file.descriptor(), 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE);
}

}  // namespace

void Reader::prepare() {
  const int descriptor = file_.descriptor();
  if (status_.is_pipe && fcntl(descriptor, F_GETPIPE_SZ) < kPipeSize) {
    fcntl(descriptor, F_SETPIPE_SZ, kPipeSize);
  }
  if (stated_size_ >= kLargeFile) posix_fadvise(descriptor, 0, 0, POSIX_FADV_SEQUENTIAL);
  if (stated_size_ > kOneRead) expose_mapped_writes(file_, status_.stamp);
  if (stated_size_ != 0 && settings_.from_disk) bypass_cache();
}

void Reader::bypass_cache() {
  const int descriptor = file_.descriptor();
  if (!may_read_directly(descriptor) || fcntl(descriptor, F_SETFL, O_DIRECT) != 0) {
    flush_and_evict();
  }
}

// Only pages that are on the disk can be evicted.
void Reader::flush_and_evict() {
  const int descriptor = file_.descriptor();
  if (fdatasync(descriptor) != 0 && (errno == EIO || errno == ENOSPC || errno == EDQUOT)) {
    throw ReadError(file_error(name_));
  }
  posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
  fcntl(descriptor, F_SETFL, 0);  // only now, or another thread would read the cache
  evicts_ = true;
}

template <class Call>
size_t Reader::retry(Call call) {
  for (;;) {
    const bool was_direct = settings_.from_disk && !evicts_;
    const ssize_t count = call();
    if (count >= 0) return static_cast<size_t>(count);
    if (errno == EAGAIN) {
      await(file_, POLLIN, settings_.tick);
    } else if (errno == EINVAL && was_direct) {
      flush_and_evict();  // the disk's sectors are larger than a page, or the flag was a pretence
    } else if (errno != EINTR) {
      throw ReadError(file_error(name_));
    }
  }
}

size_t Reader::read_next(uint8_t* buffer, size_t size) {
  if (status_.type != FileType::file) await(file_, POLLIN, settings_.tick);
  return retry([&] { return ::read(file_.descriptor(), buffer, size); });
}

size_t Reader::read_from(uint8_t* pages, size_t size, uint64_t offset) {
  const size_t count = retry(
      [&] { return pread(file_.descriptor(), pages, size, static_cast<off_t>(start_ + offset)); });
  // What was read for a check must not push other programs' data out of the cache.
  if (evicts_ && (offset % kEvictionStep == 0 || count < size) && offset + count != 0) {
    posix_fadvise(file_.descriptor(), 0, static_cast<off_t>(count < size ? 0 : offset + count),
                  POSIX_FADV_DONTNEED);
  }
  return count;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): Windows has to ask
bool Reader::may_hide_writes() const { return false; }

}  // namespace manylane::os
