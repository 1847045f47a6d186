// A child that is forked while another thread is in the middle of a first call.
#include <unistd.h>

#include <latch>
#include <thread>

#include "os/gpu_process.hpp"
#include "support/cached.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

template <class Check>
bool holds_in_a_child(Check check) {
  return passes_in_a_child([&] { _exit(check() ? 0 : 1); });
}

TEST(ForkInAFirstCall, TheChildWorksOutACachedValueForItself) {
  Cached<int> cached;
  std::latch begun(1);
  std::latch forked(1);
  std::jthread first([&] {
    cached.get([&] {
      begun.count_down();
      forked.wait();
      return 1;
    });
  });
  begun.wait();
  EXPECT_TRUE(holds_in_a_child([&] { return cached.get([] { return 2; }) == 2; }));
  forked.count_down();
  first.join();
  EXPECT_EQ(cached.get([] { return 3; }), 1);
}

TEST(ForkInAFirstCall, TheChildKeepsOffADriverThatWasLoading) {
  {
    const gpu::Starting starting;
    EXPECT_TRUE(holds_in_a_child(gpu::forked));
  }
  EXPECT_EQ(holds_in_a_child(gpu::forked), gpu::started());
}

}  // namespace
}  // namespace manylane::test
