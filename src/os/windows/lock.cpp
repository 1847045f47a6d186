#include "os/lock.hpp"

#include "os/output.hpp"
#include "os/path.hpp"
#include "os/windows/windows.hpp"

namespace manylane::os {

// A name may be too long to take a prefix, so its FNV-1a hash stands for it, in any case.
std::optional<std::string> lock_file_for(const std::string& path) {
  const PathParts parts = split_path(follow_links(path));
  uint32_t hash = 0x811C9DC5;
  for (const unsigned char byte : parts.name) hash = (hash ^ (byte | 0x20U)) * 0x01000193;
  return join_path(parts.folder, std::string(kHiddenPrefix) + "lock-" + std::to_string(hash));
}

// Whoever has the lock's file open shares it with nobody, and the system deletes it after them.
Lock::Lock(const std::string& path, Use use, const Tick& tick) {
  if (use == Use::read && !overwritten_by(path)) return;
  const std::string name = lock_file_for(path).value_or("");
  const Opening alone{.access = FILE_READ_DATA | DELETE,
                      .follows_link = false,
                      .options = FILE_NON_DIRECTORY_FILE | FILE_DELETE_ON_CLOSE,
                      .disposition = FILE_OPEN_IF,
                      .sharing = 0,
                      .attributes = FILE_ATTRIBUTE_HIDDEN};
  // In a folder that cannot be written to, there is nothing to guard.
  while (!(lock_file_ = open_at({}, name, alone)).is_open() && errno == EBUSY) {
    tick(0);
    Sleep(kTickMilliseconds / 5);
  }
  if (use == Use::read) return;
  file_ = open_at({}, path, {FILE_APPEND_DATA, false, FILE_NON_DIRECTORY_FILE, FILE_OPEN_IF});
  if (!file_.is_open()) throw file_error(path);
  if (is_link(file_)) throw file_error(path, ELOOP);
}

void Lock::let_replace() { file_ = {}; }

Lock::~Lock() = default;

}  // namespace manylane::os
