// Masks that a caller sets, and OMP_PROC_BIND, under which loading libgomp binds the loading thread
// to one core.
#include "os/affinity.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <latch>
#include <thread>

#include "runtime/threads.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

using os::Affinity;

void pin_to_one_core() {
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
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
    runtime::run_workers(4, [&](size_t worker) {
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

class BoundByOpenMp : public ::testing::Test {
 protected:
  void SetUp() override {
    if (manylane_default_threads() < 2) GTEST_SKIP() << "there is only one core";
    if (!passes_in_a_child([] { _exit(load_libgomp() ? 0 : 1); })) {
      GTEST_SKIP() << "libgomp is not installed";
    }
  }

  static bool load_libgomp() {
    setenv("OMP_PROC_BIND", "true", 1);  // NOLINT(concurrency-mt-unsafe): in a child
    return dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL) != nullptr;
  }

  static void move_to_last_core_of(const cpu_set_t& allowed) {
    int last = CPU_SETSIZE - 1;
    while (!CPU_ISSET(last, &allowed)) --last;
    cpu_set_t one{};
    CPU_SET(last, &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  }
};

TEST_F(BoundByOpenMp, HelpersStillUseTheCoresOfTheProcess) {
  EXPECT_TRUE(passes_in_a_child([] {
    const Affinity whole = Affinity::of_this_thread();
    const size_t threads = manylane_default_threads();
    load_libgomp();
    EXPECT_EQ(manylane_default_threads(), threads);
    std::latch both(2);
    runtime::run_workers(2, [&](size_t worker) {
      both.arrive_and_wait();
      EXPECT_EQ(Affinity::of_this_thread().cores(), worker == 0 ? 1 : whole.cores());
    });
  }));
}

TEST_F(BoundByOpenMp, AMaskThatWasSetBeforeOrAfterStillHolds) {
  for (const bool before : {true, false}) {
    EXPECT_TRUE(passes_in_a_child([&] {
      cpu_set_t allowed{};
      sched_getaffinity(0, sizeof allowed, &allowed);
      if (before) move_to_last_core_of(allowed);
      load_libgomp();
      if (!before) move_to_last_core_of(allowed);
      EXPECT_EQ(manylane_default_threads(), 1U);
    }));
  }
}

}  // namespace
}  // namespace manylane::test
