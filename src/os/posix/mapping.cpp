#include "os/mapping.hpp"

#include <linux/magic.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/utsname.h>

#include <csignal>
#include <cstdlib>

#include "os/posix/posix.hpp"

namespace manylane::os {
namespace {

// Not thread_local, whose first use in a shared library allocates, as a signal handler may not.
pthread_key_t guard_of_thread;
struct sigaction earlier_action;

struct Guard {
  ~Guard() { pthread_setspecific(guard_of_thread, nullptr); }

  // Zeros replace all the pages, so that the hash that faulted runs to its end.
  bool absorb_fault(const void* address) {
    if (reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(pages) >= size)
      return false;
    has_faulted = true;
    return mmap(pages, size, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == pages;
  }

  void* pages;
  size_t size;
  volatile bool has_faulted = false;
};

void on_bus_error(int number, siginfo_t* signal, void* context) {
  auto* const guard = static_cast<Guard*>(pthread_getspecific(guard_of_thread));
  const bool was_sent = signal->si_code <= 0;
  if (!was_sent && guard != nullptr && guard->absorb_fault(signal->si_addr)) return;
  if (was_sent && earlier_action.sa_handler == SIG_IGN) return;
  if (earlier_action.sa_handler == SIG_DFL || earlier_action.sa_handler == SIG_IGN) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  } else if ((earlier_action.sa_flags & SA_SIGINFO) != 0) {
    earlier_action.sa_sigaction(number, signal, context);
  } else {
    earlier_action.sa_handler(number);
  }
}

bool catches_bus_errors() {
  static const bool is_installed = [] {
    struct sigaction action {};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    return pthread_key_create(&guard_of_thread, nullptr) == 0 &&
           sigaction(SIGBUS, &action, &earlier_action) == 0;
  }();
  struct sigaction now {};
  return is_installed && sigaction(SIGBUS, nullptr, &now) == 0 && now.sa_sigaction == on_bus_error;
}

std::pair<long, long> kernel_version() {
  utsname system{};
  uname(&system);
  char* dot = nullptr;
  const long major = std::strtol(system.release, &dot, 10);
  return {major, std::strtol(dot + 1, nullptr, 10)};
}

// No system call tells a file's folio size, and timing both ways as the work goes on misleads:
// much of a mapping's cost falls on the other threads.
bool has_large_folios(const File& file) {
  static const std::pair<long, long> kernel = kernel_version();
  switch (file_system_of(file)) {
    case XFS_SUPER_MAGIC: return kernel >= std::pair(5L, 17L);
    case EXT4_SUPER_MAGIC:
    case OVERLAYFS_SUPER_MAGIC: return kernel >= std::pair(6L, 16L);
    default: return false;
  }
}

}  // namespace

bool is_worth_mapping(const File& file, uint64_t end) {
  char byte = 0;
  const iovec last{&byte, 1};
  return has_large_folios(file) &&
         preadv2(file.descriptor(), &last, 1, static_cast<off_t>(end - 1), RWF_NOWAIT) == 1;
}

bool can_map_files() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return sigismember(&blocked, SIGBUS) == 0 && catches_bus_errors();
}

Mapping map_file(const File& file, uint64_t offset, size_t size) {
  void* const pages =
      mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), static_cast<off_t>(offset));
  if (pages == MAP_FAILED) return nullptr;
  return {static_cast<uint8_t*>(pages), [size](uint8_t* first) { munmap(first, size); }};
}

bool guard_mapped_read(const uint8_t* pages, size_t size, FunctionRef<void()> read) {
  Guard guard{const_cast<uint8_t*>(pages), size};
  if (pthread_setspecific(guard_of_thread, &guard) != 0) throw std::bad_alloc();
  read();
  return !guard.has_faulted;
}

}  // namespace manylane::os
