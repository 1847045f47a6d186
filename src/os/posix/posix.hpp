// What the files of this folder share. Nothing outside it includes this.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.hpp"

namespace manylane::os {

// Both leave the reason for a failure in errno.
File open_at(int folder, const char* path, int flags, mode_t mode = 0);
std::optional<Status> status_at(int folder, const char* path, int flags = 0);

FileType type_of(mode_t mode);

// Returns once the file is ready for POLLIN or POLLOUT, or has failed.
void await(const File& file, short events, const Tick& tick);

// A constant of <linux/magic.h>, or 0.
long file_system_of(const File& file);

inline timespec time_of(uint64_t nanoseconds) {
  constexpr int64_t kSecond = 1'000'000'000;
  const auto time = static_cast<int64_t>(nanoseconds);  // negative before 1970
  const int64_t fraction = (time % kSecond + kSecond) % kSecond;
  return {(time - fraction) / kSecond, fraction};
}

inline uint64_t nanoseconds(const timespec& time) {
  return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(time.tv_nsec);
}

}  // namespace manylane::os
