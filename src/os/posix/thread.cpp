#include "os/thread.hpp"

#include <pthread.h>

#include <csignal>
#include <initializer_list>
#include <new>

namespace manylane::os {

bool start_thread(void* (*run)(void*), void* argument) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGPIPE}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGBUS);  // a mapped file may raise it, whatever this caller blocks
  pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, run, argument) == 0;
  if (started) pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started;
}

void name_this_thread(const char* name) { pthread_setname_np(pthread_self(), name); }

void on_fork_in_child(void (*handler)()) {
  if (pthread_atfork(nullptr, nullptr, handler) != 0) throw std::bad_alloc();
}

}  // namespace manylane::os
