// Wipes the frames of calls that have returned, where the compiler may have spilled a secret.
#pragma once

#include "support/secret.hpp"

namespace manylane {

[[gnu::noinline]] inline void wipe_stack() {
  uint8_t frames[32 << 10];  // enough for a kernel that runs its lanes in step
  wipe(frames, sizeof frames);
}

}  // namespace manylane
