#include "os/memory.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <memory>

namespace manylane::os {

void prefer_huge_pages(void* data, size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, data, size) == nullptr) return;
  madvise(data, size - size % kHugePage, MADV_HUGEPAGE);
}

void release_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace manylane::os
