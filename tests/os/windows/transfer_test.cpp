#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>

#include "os/windows/windows.hpp"

namespace manylane::os {
namespace {

// A thread that outlived the call could still run our code after FreeLibrary, or as the process
// ends.
class Transfer : public testing::Test {
 protected:
  void SetUp() override { has_ended = false; }

  static void make_this_thread_slow_to_end() {
    struct Linger {
      ~Linger() {
        Sleep(100);
        has_ended = true;
      }
    };
    thread_local const Linger linger;
  }

  static inline std::atomic<bool> has_ended;
};

void ignore_tick(uint64_t /*bytes*/) {}

TEST_F(Transfer, LeavesNoThreadWhenItIsDone) {
  transfer(File(), ignore_tick, [] { return make_this_thread_slow_to_end(), false; });
  EXPECT_TRUE(has_ended);
}

TEST_F(Transfer, LeavesNoThreadWhenItFails) {
  const auto step = []() -> bool {
    make_this_thread_slow_to_end();
    throw std::runtime_error("failed");
  };
  EXPECT_THROW(transfer(File(), ignore_tick, step), std::runtime_error);
  EXPECT_TRUE(has_ended);
}

TEST_F(Transfer, LeavesNoThreadWhenItIsCancelled) {
  std::atomic<bool> has_begun = false;
  const auto cancel = [&](uint64_t /*bytes*/) {
    if (has_begun) throw std::runtime_error("cancelled");
  };
  const auto step = [&] {
    make_this_thread_slow_to_end();
    has_begun = true;
    return Sleep(1), true;
  };
  EXPECT_THROW(transfer(File(), cancel, step), std::runtime_error);
  EXPECT_TRUE(has_ended);
}

}  // namespace
}  // namespace manylane::os
