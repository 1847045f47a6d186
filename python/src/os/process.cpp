#include "process.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

namespace manylane::python::os {

// glibc has gettid() only from 2.30.
bool on_main_thread() { return syscall(SYS_gettid) == getpid(); }

void* allocate_results(size_t size) {
  constexpr size_t cache_line = 64, huge_page = size_t{2} << 20;
  // Faulting in small pages can cost a fifth of the time that hashing short rows takes.
  const bool large = size >= 2 * huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? huge_page : cache_line, size == 0 ? 1 : size) != 0)
    return nullptr;
  if (large) madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

}  // namespace manylane::python::os
