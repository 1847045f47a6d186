#include "os/entropy.hpp"

#include <sys/random.h>

#include "support/error.hpp"

namespace manylane::os {

void fill_random(void* data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = getrandom(static_cast<char*>(data) + done, size - done, 0);
    if (count < 0 && errno != EINTR) throw Error::from_errno("getrandom");
    if (count > 0) done += static_cast<size_t>(count);
  }
}

}  // namespace manylane::os
