// Exclusive, advisory locks on files that are replaced by renaming.
#pragma once

#include "os/file.hpp"

namespace manylane::os {

// Windows may be unable to replace a file that is open, so its lock is a file beside that one,
// which lasts as long as the lock does. Elsewhere there is none.
std::optional<std::string> lock_file_for(const std::string& path);

class Lock {
 public:
  enum class Use : uint8_t {
    read,   // the lock is on nothing if there is no such regular file
    append  // creates the file, follows no link, and throws if it cannot be opened
  };

  // Waits for its turn. Where the file system has no locks, the file is only opened.
  Lock(const std::string& path, Use use, const Tick& tick);
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

  [[nodiscard]] const File& file() const { return file_; }

  // Ends the appending, so that the file can be replaced while the lock is still held.
  void let_replace();

 private:
  File file_;
  File lock_file_;
};

}  // namespace manylane::os
