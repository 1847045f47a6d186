// Runs the programs of the docs, which CMakeLists.txt cuts out of their pages.
#include <filesystem>

#include "tests/support/testing.hpp"

struct DocExample {
  int (*run)();
  const char* output;
};

#include "doc_examples.inc"

namespace manylane::test {
namespace {

class DocExamples : public ::testing::TestWithParam<size_t> {};

TEST_P(DocExamples, PrintWhatThePageShows) {
  const DocExample& example = kDocExamples[GetParam()];
  const TemporaryFolder folder;
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  ::testing::internal::CaptureStdout();
  const int status = example.run();
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), example.output);
  EXPECT_EQ(status, 0) << manylane_last_error();
  std::filesystem::current_path(before);
}

INSTANTIATE_TEST_SUITE_P(, DocExamples, ::testing::Range(size_t{0}, std::size(kDocExamples)));

}  // namespace
}  // namespace manylane::test
