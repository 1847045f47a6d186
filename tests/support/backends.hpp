// Runs a suite on every back end. One that cannot run here is a named skip, or a failure if
// $MANYLANE_EXPECT_BACKENDS (names between commas or spaces) lists it.
//
//   MANYLANE_BACKEND_SUITE(Sha3);
//   TEST_P(Sha3, HashesNothing) { EXPECT_OK(manylane_hash(..., options())); }
#pragma once

#include <gtest/gtest.h>
#include <manylane/core.h>

#include <memory>
#include <string>
#include <vector>

#include "kernels/cpu.hpp"

namespace manylane::test {

// True in the program with emulated kernels and a simulated GPU.
bool is_emulated();

// "portable" to "cuda".
std::vector<std::string> all_backends();

// Those that run here. This loads the GPU driver, so call it inside a test.
std::vector<std::string> usable_backends();

std::vector<std::string> expected_backends();

// For a fixture's SetUp.
void skip_unless_usable(const std::string& backend);
void skip_unless_usable(size_t row);

// Converts to the C handle, so that the setters apply to it.
class TestOptions {
 public:
  explicit TestOptions(const std::string& backend, size_t threads = 0);
  explicit TestOptions(const CpuBackend& row, size_t threads = 0);

  operator manylane_options*() const { return options_.get(); }

 private:
  std::shared_ptr<manylane_options> options_;
};

class BackendTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { skip_unless_usable(GetParam()); }

  [[nodiscard]] static const std::string& backend() { return GetParam(); }
  [[nodiscard]] static bool on_gpu() { return backend() == "cuda"; }
  [[nodiscard]] static TestOptions options(size_t threads = 0) {
    return TestOptions(backend(), threads);
  }
};

// Rows of the CPU table. Unlike names, they reach a row that a better one of the same name hides.
class RowTest : public ::testing::TestWithParam<size_t> {
 protected:
  void SetUp() override { skip_unless_usable(GetParam()); }

  [[nodiscard]] static const CpuBackend& row() { return cpu_backends()[GetParam()]; }
  [[nodiscard]] static TestOptions options(size_t threads = 0) {
    return TestOptions(row(), threads);
  }
};

// "avx2" for the first row of that name, then "avx2_2".
std::string row_label(size_t index);

}  // namespace manylane::test

#define MANYLANE_BACKEND_SUITE(Suite)                                                      \
  class Suite : public ::manylane::test::BackendTest {};                                   \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::ValuesIn(::manylane::test::all_backends()), \
                           [](const auto& test) { return test.param; })

#define MANYLANE_ROW_SUITE(Suite)                                              \
  class Suite : public ::manylane::test::RowTest {};                           \
  INSTANTIATE_TEST_SUITE_P(                                                    \
      , Suite, ::testing::Range(size_t{0}, ::manylane::cpu_backends().size()), \
      [](const auto& test) { return ::manylane::test::row_label(test.param); })
