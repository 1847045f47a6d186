// Runs a suite wherever a call can run: on the cores, through a GPU, and on data in its memory.
#pragma once

#include <deque>

#include "api/boundary.hpp"
#include "runtime/buffer.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {

// For work that tests the modes alone, and would be slow on emulated vectors.
inline const char* unemulated_cpu() { return is_emulated() ? "portable" : "cpu"; }

class PlaceTest : public ::testing::TestWithParam<std::string> {
 public:
  static auto places() {
    return ::testing::Values("cpu", "cuda", "hybrid", "cuda_on_device", "auto_on_device");
  }

 protected:
  void SetUp() override {
    if (GetParam() != "cpu") skip_unless_usable("cuda");
  }

  [[nodiscard]] static bool on_device() { return GetParam().ends_with("_on_device"); }

  [[nodiscard]] static TestOptions options(size_t threads = 3) {
    TestOptions options(GetParam().substr(0, GetParam().find('_')), threads);
    if (on_device()) {
      require_ok(manylane_options_set_device(options, gpu::devices()[0].device, nullptr));
    }
    return options;
  }

  // Small inputs then take several slices.
  [[nodiscard]] static TestOptions with_least_scratch(size_t threads = 1) {
    TestOptions tight = options(threads);
    require_ok(manylane_options_set_gpu_budget(tight, runtime::kLeastGpuBudget));
    return tight;
  }

  // A copy in the memory that the options name, which lasts until the test ends.
  template <class Range>
  auto* place(const Range& items) {
    using Item = std::ranges::range_value_t<Range>;
    const runtime::Options where = api::resolve(options());
    const runtime::Buffer& buffer = buffers_.emplace_back(items.size() * sizeof(Item), where);
    runtime::copy(buffer.data(), items.data(), buffer.size(), where);
    return buffer.data<Item>();
  }

  template <class Offset = int64_t>
  manylane_batch place_batch(const std::vector<Data>& strings) {
    Data joined(3);  // so that the offsets do not start at 0
    std::vector<Offset> offsets = {3};
    for (const Data& string : strings) {
      append(joined, string);
      offsets.push_back(static_cast<Offset>(joined.size()));
    }
    if constexpr (sizeof(Offset) == 4) {
      return manylane_batch_offsets32(place(joined), joined.size(), place(offsets), strings.size());
    } else {
      return manylane_batch_offsets64(place(joined), joined.size(), place(offsets), strings.size());
    }
  }

  // What call(output, size) writes.
  template <class Call>
  Data output_of(size_t size, Call call) {
    Data output(size, 0xa5);
    uint8_t* const placed = place(output);
    require_ok(call(placed, size));
    runtime::copy(output.data(), placed, size, api::resolve(options()));
    return output;
  }

  Data hash(const TestAlgorithm& algorithm, View message) {
    return output_of(algorithm.digest_size(), [&](uint8_t* digest, size_t size) {
      return manylane_hash(algorithm, place(message), message.size(), digest, size, options());
    });
  }

  Data hash_batch(const TestAlgorithm& algorithm, const manylane_batch& batch,
                  const TestOptions& how = options()) {
    return output_of(batch.count * algorithm.digest_size(), [&](uint8_t* digests, size_t size) {
      return manylane_hash_batch(algorithm, &batch, digests, size, how);
    });
  }

 private:
  std::deque<runtime::Buffer> buffers_;
};

inline std::vector<Data> random_strings(const std::vector<size_t>& sizes, uint64_t seed = 1) {
  Random random(seed);
  std::vector<Data> strings;
  strings.reserve(sizes.size());
  for (const size_t size : sizes) strings.push_back(random.bytes(size));
  return strings;
}

// result(0) to result(count - 1), one after another.
template <class Result>
Data joined(size_t count, Result result) {
  Data all;
  for (size_t i = 0; i < count; ++i) append(all, result(i));
  return all;
}

}  // namespace manylane::test

#define MANYLANE_PLACE_SUITE(Suite)                                        \
  class Suite : public ::manylane::test::PlaceTest {};                     \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::manylane::test::PlaceTest::places(), \
                           [](const auto& test) { return test.param; })
