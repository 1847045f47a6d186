// Advice on large blocks of memory.
#pragma once

#include <cstddef>

namespace manylane::os {

// For a new block that is about to be filled: faulting in small pages can take a fifth as long as
// hashing into them. The system is free to ignore it.
void prefer_huge_pages(void* data, size_t size);

// Gives back to the system what the allocator holds idle. Memory that one thread has freed is
// otherwise of no use to another.
void release_free_memory();

}  // namespace manylane::os
