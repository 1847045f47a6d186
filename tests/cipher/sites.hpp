// Runs a suite wherever PIPO can run: on each row of the CPU table, on the GPU with host data, and
// on the GPU with data in its own memory.
#pragma once

#include <manylane/pipo.h>

#include "kernels/gpu.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {

// Bytes where the test's calls expect them. They start `shift` bytes past an aligned address.
class SiteBuffer {
 public:
  SiteBuffer(View contents, gpu::Stream place, size_t shift = 0)
      : place_(place), size_(contents.size()), shift_(shift) {
    if (place.device == MANYLANE_HOST) {
      host_.resize(shift);
      append(host_, contents);
      base_ = host_.data();
      return;
    }
    base_ = static_cast<uint8_t*>(gpu::allocate(shift + size_ + 1, place));
    if (size_ != 0) gpu::copy(data(), contents.data(), size_, place);
  }
  SiteBuffer(const SiteBuffer&) = delete;
  SiteBuffer& operator=(const SiteBuffer&) = delete;
  ~SiteBuffer() {
    if (place_.device != MANYLANE_HOST) gpu::release(base_, place_);
  }

  [[nodiscard]] uint8_t* data() const { return base_ + shift_; }
  [[nodiscard]] size_t size() const { return size_; }

  [[nodiscard]] Data read() const { return read(size_); }
  [[nodiscard]] Data read(size_t size) const {
    if (place_.device == MANYLANE_HOST) return {data(), data() + size};
    Data bytes(size);
    if (size != 0) gpu::copy(bytes.data(), data(), size, place_);
    gpu::synchronize(place_);
    return bytes;
  }

 private:
  gpu::Stream place_;
  size_t size_;
  size_t shift_;
  Data host_;
  uint8_t* base_;
};

class SiteTest : public ::testing::TestWithParam<size_t> {
 public:
  static size_t site_count() { return cpu_backends().size() + 2; }

  static std::string label(size_t site) {
    if (site < cpu_backends().size()) return row_label(site);
    return site + 1 == site_count() ? "cuda_memory" : "cuda";
  }

 protected:
  void SetUp() override {
    if (!on_gpu()) return skip_unless_usable(GetParam());
    skip_unless_usable("cuda");
    if (on_device() && !IsSkipped() && !HasFailure()) {
      place_ = gpu::create_stream(gpu::devices()[0].device);
    }
  }

  void TearDown() override {
    if (place_.device == MANYLANE_HOST) return;
    gpu::synchronize(place_);
    gpu::destroy_stream(place_);
  }

  [[nodiscard]] static bool on_gpu() { return GetParam() >= cpu_backends().size(); }
  [[nodiscard]] static bool on_device() { return GetParam() + 1 == site_count(); }

  [[nodiscard]] TestOptions options(size_t threads = 0) const {
    if (!on_gpu()) return TestOptions(cpu_backends()[GetParam()], threads);
    TestOptions options("cuda", threads);
    require_ok(manylane_options_set_gpu_budget(options, size_t{1} << 20));
    require_ok(manylane_options_set_device(options, place_.device, place_.handle));
    return options;
  }

  [[nodiscard]] SiteBuffer buffer(View contents, size_t shift = 0) const {
    return {contents, place_, shift};
  }

  [[nodiscard]] gpu::Stream place() const { return place_; }

 private:
  gpu::Stream place_;
};

inline manylane_pipo_parameters pipo_parameters(manylane_pipo_mode mode,
                                                manylane_direction direction, View key,
                                                View iv = {}) {
  if (mode == MANYLANE_PIPO_ECB) iv = {};
  return {mode, direction, {key.data(), key.size()}, {iv.data(), iv.size()}};
}

inline Data counter_block(uint64_t number) {
  Data block(8);
  store(block.data(), __builtin_bswap64(number));
  return block;
}

inline Data reference_encrypt(manylane_pipo_mode mode, View key, View iv, View plaintext) {
  switch (mode) {
    case MANYLANE_PIPO_ECB: return reference::pipo_ecb_encrypt(key, plaintext);
    case MANYLANE_PIPO_CTR: return reference::pipo_ctr(key, iv, plaintext);
    case MANYLANE_PIPO_CBC: return reference::pipo_cbc_encrypt(key, iv, plaintext);
    default: return reference::pipo_cbc_encrypt(key, iv, reference::pkcs7_pad(plaintext));
  }
}

// For long strings, which GoogleTest would print in full.
inline ::testing::AssertionResult same_bytes(View actual, View expected) {
  size_t i = 0;
  while (i < actual.size() && i < expected.size() && actual[i] == expected[i]) ++i;
  if (i == actual.size() && i == expected.size()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << actual.size() << " bytes for " << expected.size() << ", which first differ at " << i;
}

}  // namespace manylane::test

#define MANYLANE_SITE_SUITE(Suite)                                                    \
  INSTANTIATE_TEST_SUITE_P(                                                           \
      , Suite, ::testing::Range(size_t{0}, ::manylane::test::SiteTest::site_count()), \
      [](const auto& test) { return ::manylane::test::SiteTest::label(test.param); })
