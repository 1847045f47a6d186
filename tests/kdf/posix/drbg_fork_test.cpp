// The generators across a fork.
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <set>
#include <thread>

#include "os/process_identity.hpp"
#include "tests/kdf/drbgs.hpp"

namespace manylane::test {
namespace {

// Room that a child can write to.
struct Shared {
  Shared()
      : bytes(static_cast<uint8_t*>(
            mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {}
  ~Shared() { munmap(bytes, 4096); }
  uint8_t* bytes;
};

TEST_P(Drbgs, NoTwoProcessesGetTheSameBytes) {
  const Shared shared;
  const auto draw = [&](size_t slot) {
    EXPECT_OK(manylane_drbg_generate(drbg_, nullptr, 0, shared.bytes + 16 * slot, 16));
  };
  EXPECT_TRUE(passes_in_a_child([&] {
    EXPECT_TRUE(passes_in_a_child([&] { draw(0); }));
    draw(1);
    EXPECT_TRUE(passes_in_a_child([&] { draw(2); }));
    draw(3);
  }));
  for (const size_t slot : {4, 5}) {
    EXPECT_TRUE(passes_in_a_child([&] {
      drbg_.reseed(entropy_, {});
      draw(slot);
    }));
  }
  draw(6);
  std::set<std::string> seen;
  for (size_t slot = 0; slot < 7; ++slot) seen.insert(hex(shared.bytes + 16 * slot, 16));
  EXPECT_EQ(seen.size(), 7U);
  EXPECT_EQ(hex(shared.bytes + 16 * 6, 16), hex(model_.generate(16)));

  // One that is made in the child is its own.
  const Data first = Generator(GetParam(), kName, seed_).generate(16);
  EXPECT_TRUE(passes_in_a_child(
      [&] { EXPECT_EQ(Generator(GetParam(), kName, seed_).generate(16), first); }));
}

// Either half of an identity tells a child from its parent, so neither a process id that is used
// again nor a fork without handlers goes unseen.
TEST(DrbgForks, AnIdentityHasTheCountOfForksAndTheProcessId) {
  const uint64_t parent = os::process_identity();
  EXPECT_EQ(os::process_identity(), parent);
  EXPECT_TRUE(passes_in_a_child([&] {
    EXPECT_GT(os::process_identity() >> 32, parent >> 32);
    EXPECT_EQ(static_cast<pid_t>(os::process_identity()), getpid());
  }));
}

TEST_P(Drbgs, AChildIsNotHeldUpByAThreadOfItsParent) {
  if (std::getenv("MANYLANE_SANITIZER") != nullptr) {
    GTEST_SKIP() << "a sanitizer's allocator may stay locked in the child";
  }
  std::atomic<bool> is_over = false;
  const std::jthread busy([&] {
    while (!is_over) drbg_.generate(MANYLANE_DRBG_REQUEST_SIZE);
  });
  for (int i = 0; i < 20; ++i) {
    EXPECT_TRUE(passes_in_a_child([&] { EXPECT_NE(drbg_.generate(16), drbg_.generate(16)); }));
  }
  is_over = true;
}

}  // namespace
}  // namespace manylane::test
