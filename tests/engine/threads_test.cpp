#include "engine/threads.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <map>
#include <thread>

#include "engine/cpu_quota.hpp"
#include "engine/progress.hpp"
#include "support/error.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

// Returns only if that many threads run at once.
void meet(size_t threads) {
  std::latch everyone(static_cast<ptrdiff_t>(threads));
  engine::run_workers(threads, [&](size_t /*worker*/) { everyone.arrive_and_wait(); });
}

void pin_to_one_core() {
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
}

TEST(ThreadPool, ACallerThatOnlyWaitsCanStillCancel) {
  engine::Options options;
  options.progress = [](void* /*user*/, const manylane_progress* /*progress*/) { return 1; };
  engine::Progress progress(options);
  std::latch both(2);
  const auto work = [&](size_t worker) {
    both.arrive_and_wait();
    if (worker == 0) return;
    while (true) progress.advance(0);
  };
  EXPECT_THROW(engine::run_workers(2, work, &progress), Error);
}

TEST(ThreadPool, RunsEachTaskOnceWhenCallsNestAndRace) {
  std::vector<std::atomic<int>> runs(4 * 10 * 50);
  {
    std::vector<std::jthread> callers;
    for (size_t caller = 0; caller < 4; ++caller) {
      callers.emplace_back([&, caller] {
        engine::parallel_for(10, 3, [&](size_t outer) {
          engine::parallel_for(50, 5,
                               [&](size_t inner) { ++runs[(caller * 10 + outer) * 50 + inner]; });
        });
      });
    }
  }
  EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), std::ssize(runs));
}

TEST(ThreadPool, NestedCallsShareOneLimitHoweverLargeThePool) {
  engine::run_workers(12, [](size_t /*worker*/) {});
  std::atomic<int> at_work = 0;
  std::atomic<int> too_many = 0;
  engine::parallel_for(3, 3, [&](size_t /*outer*/) {
    engine::parallel_for(10, 4, [&](size_t /*inner*/) {
      if (++at_work > 4) ++too_many;
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      --at_work;
    });
  });
  EXPECT_EQ(too_many, 0);
}

TEST(ThreadPool, HandsAWorkersExceptionToTheCaller) {
  std::latch both(2);
  const auto fail_elsewhere = [&](size_t worker) {
    both.arrive_and_wait();
    if (worker != 0) throw std::range_error("from a worker");
  };
  EXPECT_THROW(engine::run_workers(2, fail_elsewhere), std::range_error);
}

TEST(ThreadPool, StartsAfreshInAForkedChild) {
  meet(4);
  EXPECT_TRUE(passes_in_a_child([&] { meet(4); }));
}

TEST(ThreadPool, FollowsTheAffinityMask) {
  std::jthread([] {
    pin_to_one_core();
    EXPECT_EQ(manylane_default_threads(), 1U);
  }).join();
}

TEST(ThreadPool, WorkersRunOnTheCoresOfTheirPresentCaller) {
  const auto expect_own_cores = [] {
    cpu_set_t callers{};
    ASSERT_EQ(sched_getaffinity(0, sizeof callers, &callers), 0);
    std::latch everyone(4);
    engine::run_workers(4, [&](size_t worker) {
      everyone.arrive_and_wait();
      cpu_set_t own{};
      sched_getaffinity(0, sizeof own, &own);
      EXPECT_TRUE(CPU_EQUAL(&own, &callers)) << "worker " << worker;
    });
  };
  expect_own_cores();
  std::jthread([&] {
    pin_to_one_core();
    expect_own_cores();
  }).join();
  expect_own_cores();
}

size_t cores_given(const std::map<std::string, std::string>& files) {
  TemporaryFolder root;
  for (const auto& [name, text] : files) root.write(name.substr(1), text);
  return engine::cgroup_cores(root.path());
}

TEST(CpuQuota, IsTheTightestOnTheWayUpRoundedUp) {
  EXPECT_EQ(cores_given({{"/proc/self/cgroup", "0::/pod/app\n"},
                         {"/sys/fs/cgroup/pod/app/cpu.max", "800000 100000\n"},
                         {"/sys/fs/cgroup/pod/cpu.max", "250000 100000\n"},
                         {"/sys/fs/cgroup/cpu.max", "max 100000\n"}}),
            3U);
}

TEST(CpuQuota, IsFoundInAVersion1ContainerThatSeesTheHostsPath) {
  EXPECT_EQ(cores_given({{"/proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/1f\n"},
                         {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n"},
                         {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            1U);
}

TEST(CpuQuota, IsAbsentWhenUnlimitedOrUnreadable) {
  EXPECT_EQ(cores_given({}), 0U);
  EXPECT_EQ(cores_given({{"/proc/self/cgroup", "rubbish\n4:cpu:/\n"},
                         {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                         {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            0U);
}

}  // namespace
}  // namespace manylane::test
