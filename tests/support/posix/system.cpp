#include "tests/support/system.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "support/error.hpp"
#include "tests/support/guarded_buffer.hpp"

namespace manylane::test {

bool passes_in_a_child(FunctionRef<void()> body) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    [&]() noexcept { body(); }();
    std::fflush(stdout);
    _exit(::testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

Data stack_after(FunctionRef<void()> work) {
  const GuardedBuffer stack(size_t{2} << 20, Edge::front);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  EXPECT_EQ(pthread_attr_setstack(&attributes, stack.data(), stack.size()), 0);
  const auto start = [](void* argument) -> void* {
    (*static_cast<FunctionRef<void()>*>(argument))();
    return nullptr;
  };
  pthread_t thread{};
  EXPECT_TRUE(pthread_create(&thread, &attributes, start, &work) == 0 &&
              pthread_join(thread, nullptr) == 0);
  pthread_attr_destroy(&attributes);
  return {stack.data(), stack.data() + stack.size()};
}

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

uint8_t* reserve_pages(size_t size) {
  void* const pages = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw Error::from_errno("mmap");
  return static_cast<uint8_t*>(pages);
}

void open_pages(uint8_t* pages, size_t size) {
  if (mprotect(pages, size, PROT_READ | PROT_WRITE) != 0) throw Error::from_errno("mprotect");
}

void release_pages(uint8_t* pages, size_t size) { munmap(pages, size); }

std::shared_ptr<void> map_zeros(size_t size) {
  void* const zeros =
      mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (zeros == MAP_FAILED) return nullptr;
  return {zeros, [size](void* start) { munmap(start, size); }};
}

std::pair<int, int> make_pipe(bool waits) {
  int ends[2];
  if (pipe2(ends, waits ? 0 : O_NONBLOCK) != 0) throw Error::from_errno("pipe");
  return {ends[0], ends[1]};
}

int open_binary(const std::string& path, int flags) { return open(path.c_str(), flags); }

bool make_fifo(const std::string& path) {
  if (mkfifo(path.c_str(), 0600) != 0) throw Error::from_errno(path);
  return true;
}

}  // namespace manylane::test
