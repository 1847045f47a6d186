// Wipes the frames of calls that have returned, where the compiler may have spilled a secret.
#pragma once

#include "support/secret.hpp"

namespace manylane {

template <size_t depth>
[[gnu::noinline]] void wipe_stack() {
  uint8_t frames[depth];
  wipe(frames, sizeof frames);
}

}  // namespace manylane
