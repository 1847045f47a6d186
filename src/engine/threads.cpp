#include "engine/threads.hpp"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "engine/cpu_quota.hpp"
#include "engine/progress.hpp"
#include "support/cached.hpp"

namespace manylane::engine {
namespace {

// The processors on which a thread may run. It is empty if the system does not say.
class Affinity {
 public:
  static Affinity of_this_thread() {
    Affinity own;
    sched_getaffinity(0, sizeof own.mask_, own.mask_.data());
    return own;
  }

  [[nodiscard]] size_t cores() const { return CPU_COUNT_S(sizeof mask_, mask_.data()); }

  // Moves this thread, whose affinity this is. If the system refuses, it works where it is.
  void follow(const Affinity& other) {
    if (CPU_EQUAL_S(sizeof mask_, mask_.data(), other.mask_.data())) return;
    if (sched_setaffinity(0, sizeof mask_, other.mask_.data()) == 0) *this = other;
  }

 private:
  std::array<cpu_set_t, 8> mask_{};  // 8192 processors, the kernel's limit
};

// One call of run_workers. The pool's mutex guards it.
struct Team {
  FunctionRef<void(size_t)> worker;
  size_t size;
  Affinity affinity = Affinity::of_this_thread();
  size_t joined = 1;
  size_t running = 0;
  std::exception_ptr failure;
  std::condition_variable all_done;
  // Nested teams count their helpers here, so that together they are no larger than the largest.
  Team* outermost = this;
  size_t helpers = 0;
  size_t most_helpers = 0;
};

thread_local Team* current_team = nullptr;

std::exception_ptr attempt(FunctionRef<void()> action) noexcept {
  try {
    action();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

std::exception_ptr work_in(Team& team, size_t index) noexcept {
  Team* const outer = std::exchange(current_team, &team);
  std::exception_ptr failure = attempt([&] { team.worker(index); });
  current_team = outer;
  return failure;
}

// Never destroyed: its threads sleep until the process ends.
class Pool {
 public:
  void run(Team& team, Progress* progress) {
    {
      const std::lock_guard lock(mutex_);
      hiring_.push_back(&team);
      if (current_team != nullptr) team.outermost = current_team->outermost;
      team.outermost->most_helpers = std::max(team.outermost->most_helpers, team.size - 1);
      grow(team.size - 1);
    }
    wake_two();
    std::exception_ptr failure = work_in(team, 0);

    std::unique_lock lock(mutex_);
    std::erase(hiring_, &team);
    if (!team.failure) team.failure = std::move(failure);
    const auto is_over = [&] { return team.running == 0; };
    while (progress != nullptr && !team.failure &&
           !team.all_done.wait_for(lock, Progress::kInterval, is_over)) {
      lock.unlock();
      std::exception_ptr cancellation = attempt([&] { progress->advance(0); });
      lock.lock();
      if (!team.failure) team.failure = std::move(cancellation);
    }
    team.all_done.wait(lock, is_over);
    if (team.failure) std::rethrow_exception(team.failure);
  }

  Pool* inherited = nullptr;  // the parent's, which a forked child can neither use nor destroy

 private:
  // A thread that cannot be made is no error: the others do its share.
  void grow(size_t wanted) {
    if (threads_ >= wanted) return;
    // Signals sent to the process belong to the program's own threads.
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGPIPE}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const auto start = [](void* pool) -> void* { static_cast<Pool*>(pool)->serve(); };
    for (pthread_t thread{}; threads_ < wanted; ++threads_) {
      if (pthread_create(&thread, nullptr, start, this) != 0) break;
      pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  // Each thread that joins wakes two more, so that the caller does not pay for waking them all.
  void wake_two() {
    has_work_.notify_one();
    has_work_.notify_one();
  }

  [[nodiscard]] Team* team_with_room() const {
    const auto found = std::ranges::find_if(hiring_, [](const Team* team) {
      return team->outermost->helpers < team->outermost->most_helpers;
    });
    return found != hiring_.end() ? *found : nullptr;
  }

  [[noreturn]] void serve() {
    pthread_setname_np(pthread_self(), "manylane");
    Affinity affinity = Affinity::of_this_thread();
    std::unique_lock lock(mutex_);
    while (true) {
      has_work_.wait(lock, [&] { return team_with_room() != nullptr; });
      Team& team = *team_with_room();
      const size_t index = team.joined++;
      ++team.running;
      ++team.outermost->helpers;
      if (team.joined == team.size) std::erase(hiring_, &team);
      const bool more_wanted = team_with_room() != nullptr;
      lock.unlock();
      if (more_wanted) wake_two();
      // Or it would stay for ever on the cores of whichever caller happened to start it.
      affinity.follow(team.affinity);
      std::exception_ptr failure = work_in(team, index);
      lock.lock();
      --team.outermost->helpers;
      if (!team.failure) team.failure = std::move(failure);
      if (--team.running == 0) team.all_done.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::vector<Team*> hiring_;
  size_t threads_ = 0;
};

std::atomic<Pool*> current_pool = nullptr;
Pool* abandoned_pool = nullptr;  // keeps a parent's pool reachable, for leak checkers

void abandon_pool() {
  if (Pool* pool = current_pool.exchange(nullptr)) {
    pool->inherited = abandoned_pool;
    abandoned_pool = pool;
  }
}

// No lock and no guarded static, since another thread may fork while one is held.
Pool& pool() {
  Pool* existing = current_pool.load();
  if (existing != nullptr) return *existing;
  auto fresh = std::make_unique<Pool>();
  if (pthread_atfork(nullptr, nullptr, abandon_pool) != 0) throw std::bad_alloc();
  return current_pool.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

size_t affinity_cores() {
  const size_t cores = Affinity::of_this_thread().cores();
  return cores != 0 ? cores : std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L);
}

}  // namespace

size_t default_threads() {
  static constinit Cached<size_t> cached_quota;
  const size_t quota = cached_quota.get([] { return cgroup_cores(); });
  return std::min({affinity_cores(), quota != 0 ? quota : kMaxThreads, kMaxThreads});
}

void run_workers(size_t threads, FunctionRef<void(size_t)> worker, Progress* progress) {
  if (threads <= 1) return worker(0);
  Team team{worker, std::min(threads, kMaxThreads)};
  pool().run(team, progress);
}

void parallel_for(size_t count, size_t threads, FunctionRef<void(size_t)> task,
                  Progress* progress) {
  std::atomic<size_t> next = 0;
  const auto take_tasks = [&](size_t /*worker*/) {
    try {
      for (size_t index = next++; index < count; index = next++) task(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  run_workers(std::min(count, threads), take_tasks, progress);
}

}  // namespace manylane::engine
