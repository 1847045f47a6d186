#include "os/lock.hpp"

#include <poll.h>
#include <sys/file.h>

#include "os/output.hpp"
#include "os/posix/posix.hpp"

namespace manylane::os {

std::optional<std::string> lock_file_for(const std::string& /*path*/) { return std::nullopt; }

Lock::Lock(const std::string& path, Use use, const Tick& tick) {
  const int flags = use == Use::read ? O_RDONLY : O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW;
  for (;;) {
    if (use == Use::read && !overwritten_by(path)) return;
    file_ = open_at(AT_FDCWD, path.c_str(), flags | O_NONBLOCK, 0666);
    if (!file_.is_open() && use == Use::read) return;
    if (!file_.is_open()) throw file_error(path);
    while (flock(file_.descriptor(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK && errno != EINTR) return;
      tick(0);
      poll(nullptr, 0, kTickMilliseconds / 5);
    }
    // The last holder may have put another file in its place.
    const std::optional<Status> held = file_.status();
    const std::optional<Status> named = status_at(AT_FDCWD, path.c_str());
    if (!held || (named && named->id == held->id)) return;
  }
}

void Lock::let_replace() {}

// A child that was forked meanwhile shares the descriptor, so closing it would not be enough.
Lock::~Lock() {
  if (file_.is_open()) flock(file_.descriptor(), LOCK_UN);
}

}  // namespace manylane::os
