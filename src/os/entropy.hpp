// Random bytes from the operating system's generator.
#pragma once

#include <cstddef>

namespace manylane::os {

void fill_random(void* data, size_t size);

}  // namespace manylane::os
