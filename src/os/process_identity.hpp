// Tells a process from those that it was forked from.
#pragma once

#include <cstdint>

namespace manylane::os {

// Differs from every value that an ancestor had from this call, even if the system has given that
// ancestor's process id out again.
uint64_t process_identity();

}  // namespace manylane::os
