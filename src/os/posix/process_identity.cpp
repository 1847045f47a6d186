#include "os/process_identity.hpp"

#include <unistd.h>

#include <atomic>

#include "os/thread.hpp"

namespace manylane::os {

uint64_t process_identity() {
  static constinit std::atomic<bool> counts_forks = false;
  static constinit std::atomic<uint32_t> forks = 0;
  if (!counts_forks) {
    on_fork_in_child([] { ++forks; });
    counts_forks = true;
  }
  // The id shows a child of _Fork or clone, which run no handlers.
  return uint64_t{forks} << 32 | static_cast<uint32_t>(getpid());
}

}  // namespace manylane::os
