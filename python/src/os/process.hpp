// The extension's only use of the system's headers.
#pragma once

#include <cstddef>

namespace manylane::python::os {

// Python runs signal handlers on the main thread alone.
bool on_main_thread();

// Aligned to a cache line at least, and for std::free. Null if there is no room.
void* allocate_results(size_t size);

}  // namespace manylane::python::os
