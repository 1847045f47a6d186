#include <filesystem>

#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

// Enough files for the steps between the reads to last longer than the time between reports.
class FileProgress : public ::testing::Test {
 protected:
  FileProgress() {
    const auto watch = [](void* user, const manylane_progress* now) {
      manylane_progress& last = *static_cast<manylane_progress*>(user);
      EXPECT_GE(now->files_done, last.files_done);
      EXPECT_GE(now->bytes_done, last.bytes_done);
      last = *now;
      return 0;
    };
    require_ok(manylane_options_set_progress(options_, watch, &last_));
  }

  TemporaryFolder folder_;
  TestOptions options_{"cpu", 1};
  manylane_progress last_{};
};

TEST_F(FileProgress, NeverFallsBetweenTheGroupsOfAList) {
  folder_.write("f", "abc");
  std::string slow_path = folder_.path();
  for (int i = 0; i < 100; ++i) slow_path += "/.";
  const std::string line = std::string(64, '0') + "  " + slow_path + "/f\n";
  std::string list;
  for (int i = 0; i < 66'000; ++i) list += line;
  const auto ignore = [](void* /*user*/, const manylane_check_result* /*result*/) { return 0; };
  EXPECT_OK(manylane_list_check(folder_.write("list", list).c_str(), "sha3-256", nullptr, 0, ignore,
                                nullptr, options_));
  EXPECT_GT(last_.files_done, 0);
}

TEST_F(FileProgress, NeverFallsDuringTheLastChecksOfASeal) {
  const std::string first = folder_.write("d/first", "abc");
  for (int i = 0; i < 40'000; ++i) {
    std::filesystem::create_hard_link(first, first + std::to_string(i));
  }
  manylane_report* report = nullptr;
  EXPECT_OK(manylane_seal(folder_.path("d").c_str(), folder_.path("m").c_str(), "sha3-256", nullptr,
                          0, options_, &report));
  manylane_report_free(report);
  EXPECT_GT(last_.files_done, 0);
}

}  // namespace
}  // namespace manylane::test
