// Batches that can be hashed from any kind of memory, and held against the CPU.
#pragma once

#include <cmath>

#include "kernels/gpu.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {

inline constexpr gpu::Stream kDefaultStream{0, nullptr};

// Exactly as large as its contents, so that a memory checker sees any access beyond them.
class DeviceData {
 public:
  explicit DeviceData(size_t size, gpu::Stream stream = kDefaultStream)
      : size_(size),
        stream_(stream),
        memory_(static_cast<uint8_t*>(gpu::allocate(std::max<size_t>(size, 1), stream)),
                [stream](uint8_t* memory) { gpu::release(memory, stream); }) {}

  template <class T>
  explicit DeviceData(const std::vector<T>& contents, gpu::Stream stream = kDefaultStream)
      : DeviceData(contents.size() * sizeof(T), stream) {
    gpu::copy(data(), contents.data(), size_, stream_);
  }

  template <class T = uint8_t>
  [[nodiscard]] T* data() const {
    return reinterpret_cast<T*>(memory_.get());
  }

  [[nodiscard]] Data fetch() const {
    Data contents(size_);
    gpu::copy(contents.data(), data(), size_, stream_);
    gpu::synchronize(stream_);
    return contents;
  }

 private:
  size_t size_;
  gpu::Stream stream_;
  std::shared_ptr<uint8_t> memory_;
};

inline std::shared_ptr<uint8_t> pinned_copy(View contents) {
  auto* const memory = static_cast<uint8_t*>(gpu::allocate_pinned(contents.size(), 0));
  std::ranges::copy(contents, memory);
  return {memory, [](uint8_t* pinned) { gpu::release_pinned(pinned, 0); }};
}

inline TestOptions on_device(const std::string& backend, gpu::Stream stream = kDefaultStream) {
  TestOptions options(backend);
  require_ok(manylane_options_set_device(options, stream.device, stream.handle));
  return options;
}

inline TestOptions with_budget(const std::string& backend, size_t budget, size_t threads = 0) {
  TestOptions options(backend, threads);
  require_ok(manylane_options_set_gpu_budget(options, budget));
  return options;
}

struct Rows {
  Data bytes;
  std::vector<int64_t> offsets;
  bool uniform = false;

  // The first row starts at byte `skew`.
  static Rows of_sizes(const std::vector<size_t>& sizes, size_t skew = 0) {
    Rows rows{{}, {static_cast<int64_t>(skew)}};
    for (const size_t size : sizes) rows.offsets.push_back(rows.offsets.back() + size);
    rows.bytes = random_bytes(rows.offsets.back(), sizes.size());
    return rows;
  }

  static Rows equal(size_t count, size_t length, size_t skew = 0) {
    Rows rows = of_sizes(std::vector<size_t>(count, length), skew);
    rows.uniform = true;
    return rows;
  }

  // Sizes from 0 to `longest`, uniform in their logarithm.
  static std::vector<size_t> ragged_sizes(size_t count, size_t longest) {
    Random random(count);
    std::vector<size_t> sizes(count);
    for (size_t& size : sizes) {
      size = static_cast<size_t>(std::pow(longest + 1, random.below(1001) / 1000.0)) - 1;
    }
    return sizes;
  }

  [[nodiscard]] size_t count() const { return offsets.size() - 1; }

  [[nodiscard]] manylane_batch batch(const uint8_t* data, const int64_t* index) const {
    if (!uniform) return manylane_batch_offsets64(data, bytes.size(), index, count());
    const size_t length = offsets[1] - offsets[0];
    return manylane_batch_strided(data + offsets[0], length, length, count());
  }
  [[nodiscard]] manylane_batch batch() const { return batch(bytes.data(), offsets.data()); }
};

inline Data digests_of(const TestAlgorithm& algorithm, const manylane_batch& batch,
                       const manylane_options* options) {
  Data digests(batch.count * algorithm.digest_size());
  require_ok(manylane_hash_batch(algorithm, &batch, digests.data(), digests.size(), options));
  return digests;
}

inline Data cpu_digests(const TestAlgorithm& algorithm, const Rows& rows) {
  return digests_of(algorithm, rows.batch(), TestOptions("cpu"));
}

// The digests are written `skew` bytes into their allocation.
inline Data device_digests(const TestAlgorithm& algorithm, const Rows& rows,
                           const std::string& backend = "cuda", size_t skew = 0) {
  const DeviceData bytes(rows.bytes);
  const DeviceData offsets(rows.offsets);
  const size_t size = rows.count() * algorithm.digest_size();
  const DeviceData digests(skew + size);
  const manylane_batch batch = rows.batch(bytes.data(), offsets.data<int64_t>());
  require_ok(
      manylane_hash_batch(algorithm, &batch, digests.data() + skew, size, on_device(backend)));
  const Data fetched = digests.fetch();
  return {fetched.begin() + static_cast<ptrdiff_t>(skew), fetched.end()};
}

class GpuTest : public ::testing::Test {
 protected:
  void SetUp() override {
    const std::string suite = ::testing::UnitTest::GetInstance()->current_test_suite()->name();
    ASSERT_NE(suite.find("Gpu"), std::string::npos)
        << "suites.cmake picks tests for compute-sanitizer by name";
    skip_unless_usable("cuda");
  }

  // So many Keccak messages get a warp each, two threads each, and one thread each.
  static std::vector<size_t> count_for_each_kernel() {
    if (is_emulated()) return {many()};
    return {7, many() / 2, many()};
  }

  static size_t many() { return is_emulated() ? 35 : 64 * gpu::devices()[0].multiprocessors + 35; }
};

}  // namespace manylane::test
