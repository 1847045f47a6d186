// A handler stays for good, so each test runs in a child.
#include "os/mapping.hpp"

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <numeric>

#include "os/reader.hpp"
#include "tests/support/system.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

using Handler = void (*)(int);

Handler bus_handler() {
  struct sigaction now {};
  sigaction(SIGBUS, nullptr, &now);
  return now.sa_handler;
}

// The mapping of a file that has since lost all but its first page.
os::Mapping map_and_truncate(TemporaryFolder& folder) {
  const std::string path = folder.write("f", Data(kMiB, 1));
  const os::Mapping mapping = os::map_file(os::open_input(path.c_str()), 0, kMiB);
  std::filesystem::resize_file(path, 1);
  return mapping;
}

TEST(Mapping, AFileThatShrinksFailsTheReadAndNoMore) {
  TemporaryFolder folder;
  EXPECT_TRUE(passes_in_a_child([&] {
    ASSERT_TRUE(os::can_map_files());
    const os::Mapping mapping = map_and_truncate(folder);
    const uint8_t* pages = mapping.get();
    int sum = -1;
    const auto add_up = [&] { sum = std::accumulate(pages, pages + kMiB, 0); };
    EXPECT_FALSE(os::guard_mapped_read(pages, kMiB, add_up));
    EXPECT_EQ(sum, 1);
  }));
}

TEST(Mapping, AnotherBusErrorGoesWhereItWouldHave) {
  TemporaryFolder folder;
  const auto touch_unguarded = [&] {
    ASSERT_TRUE(os::can_map_files());
    EXPECT_EQ(map_and_truncate(folder).get()[kMiB - 1], 0);
  };
  EXPECT_TRUE(passes_in_a_child([&] {
    std::signal(SIGBUS, [](int /*number*/) { _exit(0); });
    touch_unguarded();
    ADD_FAILURE() << "the program's own handler did not run";
  }));
  EXPECT_FALSE(passes_in_a_child([&] {
    std::signal(SIGBUS, SIG_DFL);
    touch_unguarded();
  }));
}

TEST(Mapping, IsNotUsedOnceTheSignalIsBlockedOrTakenOver) {
  EXPECT_TRUE(passes_in_a_child([] {
    ASSERT_TRUE(os::can_map_files());
    sigset_t bus;
    sigemptyset(&bus);
    sigaddset(&bus, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &bus, nullptr);
    EXPECT_FALSE(os::can_map_files());
    pthread_sigmask(SIG_UNBLOCK, &bus, nullptr);
    std::signal(SIGBUS, SIG_DFL);
    EXPECT_FALSE(os::can_map_files());
  }));
}

TEST(Mapping, ChangesNoDigestAndInstallsAHandlerOnlyIfAsked) {
  TemporaryFolder folder;
  EXPECT_TRUE(passes_in_a_child([&] {
    const Handler before = bus_handler();
    const TestOptions options("cpu", 3);
    for (const unsigned flags : {0U, unsigned{MANYLANE_MAP_FILES}}) {
      ASSERT_OK(manylane_options_set_flags(options, flags));
      for (const size_t size : {2 * kMiB, 8 * kMiB, 9 * kMiB - 1, 18 * kMiB + 1}) {
        const Data data = random_bytes(size);
        const std::string path = folder.write("f", data);
        for (const char* name : {"kt128", "parallelhash128"}) {
          const TestAlgorithm algorithm(name);
          Data digest(32);
          ASSERT_OK(manylane_hash_file(algorithm, path.c_str(), digest.data(), 32, options));
          EXPECT_EQ(digest, algorithm.hash(data, options)) << name << " of " << size;
        }
      }
      EXPECT_EQ(bus_handler() != before, flags != 0);
    }
  }));
}

}  // namespace
}  // namespace manylane::test
