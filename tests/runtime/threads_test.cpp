#include "runtime/threads.hpp"

#include <algorithm>
#include <atomic>
#include <latch>
#include <thread>

#include "runtime/progress.hpp"
#include "support/error.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

// Returns only if that many threads run at once.
void meet(size_t threads) {
  std::latch everyone(static_cast<ptrdiff_t>(threads));
  runtime::run_workers(threads, [&](size_t /*worker*/) { everyone.arrive_and_wait(); });
}

TEST(ThreadPool, ACallerThatOnlyWaitsCanStillCancel) {
  runtime::Options options;
  options.progress = [](void* /*user*/, const manylane_progress* /*progress*/) { return 1; };
  runtime::Progress progress(options);
  std::latch both(2);
  const auto work = [&](size_t worker) {
    both.arrive_and_wait();
    if (worker == 0) return;
    while (true) progress.advance(0);
  };
  EXPECT_THROW(runtime::run_workers(2, work, &progress), Error);
}

TEST(ProgressCount, CanBeReportedBeforeItIsDue) {
  runtime::Options options;
  options.progress = [](void* /*user*/, const manylane_progress* /*progress*/) { return 1; };
  EXPECT_THROW(runtime::Progress(options).report(), Error);
}

TEST(ThreadPool, RunsEachTaskOnceWhenCallsNestAndRace) {
  std::vector<std::atomic<int>> runs(4 * 10 * 50);
  {
    std::vector<std::jthread> callers;
    for (size_t caller = 0; caller < 4; ++caller) {
      callers.emplace_back([&, caller] {
        runtime::parallel_for(10, 3, [&](size_t outer) {
          runtime::parallel_for(50, 5,
                                [&](size_t inner) { ++runs[(caller * 10 + outer) * 50 + inner]; });
        });
      });
    }
  }
  EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), std::ssize(runs));
}

TEST(ThreadPool, NestedCallsShareOneLimitHoweverLargeThePool) {
  runtime::run_workers(12, [](size_t /*worker*/) {});
  std::atomic<int> at_work = 0;
  std::atomic<int> too_many = 0;
  runtime::parallel_for(3, 3, [&](size_t /*outer*/) {
    runtime::parallel_for(10, 4, [&](size_t /*inner*/) {
      if (++at_work > 4) ++too_many;
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      --at_work;
    });
  });
  EXPECT_EQ(too_many, 0);
}

TEST(ThreadPool, ACallerThatOnlyWaitsLeavesItsPlaceToANestedCall) {
  // In a child, whose pool has no spare threads. The nested call starts before or during the wait.
  for (const size_t late_worker : {0, 1}) {
    EXPECT_TRUE(passes_in_a_child([&] {
      std::latch both(2);
      runtime::run_workers(2, [&](size_t worker) {
        both.arrive_and_wait();
        if (worker == late_worker) std::this_thread::sleep_for(std::chrono::milliseconds(20));
        if (worker == 1) meet(2);
      });
    }));
  }
}

TEST(ThreadPool, HandsAWorkersExceptionToTheCaller) {
  std::latch both(2);
  const auto fail_elsewhere = [&](size_t worker) {
    both.arrive_and_wait();
    if (worker != 0) throw std::range_error("from a worker");
  };
  EXPECT_THROW(runtime::run_workers(2, fail_elsewhere), std::range_error);
}

TEST(ThreadPool, StartsAfreshInAForkedChild) {
  meet(4);
  EXPECT_TRUE(passes_in_a_child([&] { meet(4); }));
}

}  // namespace
}  // namespace manylane::test
