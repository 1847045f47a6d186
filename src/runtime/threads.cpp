#include "runtime/threads.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "os/affinity.hpp"
#include "os/cpu_quota.hpp"
#include "os/thread.hpp"
#include "runtime/progress.hpp"
#include "support/cached.hpp"

namespace manylane::runtime {
namespace {

// One call of run_workers. The pool's mutex guards it.
struct Team {
  FunctionRef<void(size_t)> worker;
  size_t size;
  os::Affinity affinity = os::Affinity::for_helpers();
  size_t joined = 1;
  size_t running = 0;
  std::exception_ptr failure;
  std::condition_variable all_done;
  // Nested teams count their helpers here, so that together they are no larger than the largest.
  Team* outermost = this;
  size_t helpers = 0;
  size_t most_helpers = 0;
  bool is_waiting = false;  // its caller has no more to do, and so leaves room for another helper

  [[nodiscard]] size_t helper_limit() const { return most_helpers + (is_waiting ? 1 : 0); }
};

thread_local Team* current_team = nullptr;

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
      grow(team.outermost->helper_limit());
    }
    wake_two();
    std::exception_ptr failure = work_in(team, 0);

    std::unique_lock lock(mutex_);
    std::erase(hiring_, &team);
    if (!team.failure) team.failure = std::move(failure);
    team.is_waiting = true;
    if (std::ranges::count(hiring_, &team, &Team::outermost) != 0) {
      grow(team.helper_limit());
      has_work_.notify_one();
    }
    const auto is_over = [&] { return team.running == 0; };
    while (progress != nullptr && progress->has_callback() && !team.failure &&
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
    const auto start = [](void* pool) -> void* { static_cast<Pool*>(pool)->serve(); };
    while (threads_ < wanted && os::start_thread(start, this)) ++threads_;
  }

  // Each thread that joins wakes two more, so that the caller does not pay for waking them all.
  void wake_two() {
    has_work_.notify_one();
    has_work_.notify_one();
  }

  [[nodiscard]] Team* team_with_room() const {
    const auto found = std::ranges::find_if(hiring_, [](const Team* team) {
      return team->outermost->helpers < team->outermost->helper_limit();
    });
    return found != hiring_.end() ? *found : nullptr;
  }

  [[noreturn]] void serve() {
    os::name_this_thread("manylane");
    os::Affinity affinity = os::Affinity::of_this_thread();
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
      affinity.change_to(team.affinity);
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
  os::on_fork_in_child(abandon_pool);
  return current_pool.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

}  // namespace

std::exception_ptr attempt(FunctionRef<void()> action) noexcept {
  try {
    action();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

size_t default_threads() {
  static constinit Cached<size_t> cached_quota;
  const size_t quota = cached_quota.get([] { return os::cgroup_cores(); });
  return std::min(
      {os::Affinity::for_helpers().cores(), quota != 0 ? quota : kMaxThreads, kMaxThreads});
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

}  // namespace manylane::runtime
