// Long calls report and can be cancelled. Each call here would take minutes if left alone.
#include <algorithm>
#include <manylane/manylane.hpp>
#include <thread>

#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

constexpr manylane_status kCancelled = MANYLANE_ERROR_CANCELLED;

class HashProgress : public ::testing::Test {
 protected:
  static constexpr size_t kSize = size_t{64} << 30;

  void SetUp() override {
    if (zeros_ == nullptr) GTEST_SKIP() << "no room to map 64 GiB";
    ASSERT_OK(manylane_options_set_progress(options_, report, this));
  }

  // Checks the reports of one call, which the second of them cancelled, and its zeroed output.
  void expect_cancelled(manylane_status status, uint64_t total, size_t output_size) {
    EXPECT_STATUS(status, kCancelled);
    ASSERT_EQ(reports_.size(), 2U);
    EXPECT_LE(reports_[0].bytes_done, reports_[1].bytes_done);
    EXPECT_LE(reports_[1].bytes_done, total);
    EXPECT_EQ(reports_[1].bytes_total, total);
    EXPECT_EQ(std::count(output_.begin(), output_.begin() + output_size, 0), output_size);
    std::ranges::fill(output_, 0xa5);
    reports_.clear();
  }

  static int report(void* user, const manylane_progress* progress) {
    auto& test = *static_cast<HashProgress*>(user);
    EXPECT_EQ(std::this_thread::get_id(), test.caller_);
    test.reports_.push_back(*progress);
    return test.reports_.size() == 2 ? 1 : 0;
  }

  const std::shared_ptr<void> mapping_ = map_zeros(kSize);
  void* const zeros_ = mapping_.get();
  TestOptions options_{"cpu", 2};
  Data output_ = Data(32 << 20, 0xa5);

 private:
  std::thread::id caller_ = std::this_thread::get_id();
  std::vector<manylane_progress> reports_;
};

TEST_F(HashProgress, OneMessage) {
  for (const char* name : {"sha3-256", "hmac-lsh-256-256", "kt128", "keccak-li-h4"}) {
    SCOPED_TRACE(name);
    const TestAlgorithm algorithm(name);
    expect_cancelled(manylane_hash(algorithm, zeros_, kSize, output_.data(), 32, options_), kSize,
                     32);
    const TestHasher hasher = new_hasher(algorithm, options_);
    expect_cancelled(manylane_hasher_update(hasher.get(), zeros_, kSize), kSize, 0);
    EXPECT_STATUS(manylane_hasher_finish(hasher.get(), output_.data(), 32), MANYLANE_ERROR_STATE);
  }
}

TEST_F(HashProgress, Batches) {
  const size_t count = output_.size() / 32;
  const manylane_batch batch = manylane_batch_strided(zeros_, kSize / count, 0, count);
  for (const char* name : {"sha3-256", "hmac-sha3-256", "kt128", "keccak-li"}) {
    SCOPED_TRACE(name);
    expect_cancelled(
        manylane_hash_batch(TestAlgorithm(name), &batch, output_.data(), output_.size(), options_),
        kSize, output_.size());
  }
  const manylane_batch keys = manylane_batch_strided(zeros_, 16, 0, count);
  expect_cancelled(manylane_mac_batch(Algorithm("kmac128").get(), &keys, &batch, output_.data(),
                                      output_.size(), options_),
                   kSize, output_.size());
}

TEST_F(HashProgress, Pbkdf2) {
  expect_cancelled(manylane_pbkdf2(TestAlgorithm("lsh-256-256"), "", 0, "", 0, UINT64_MAX,
                                   output_.data(), 32, options_),
                   32, 32);
}

TEST(HashProgressResult, Pbkdf2InPartsGivesTheSameKey) {
  const Algorithm hash("lsh-256-256");
  Digest whole(40);
  Digest in_parts(40);
  hash.pbkdf2("password", "salt", 50'010, whole, Options().backend("cpu"));
  const auto go_on = [](void*, const manylane_progress*) { return 0; };
  hash.pbkdf2("password", "salt", 50'010, in_parts,
              Options().backend("cpu").progress(go_on, nullptr));
  EXPECT_EQ(in_parts, whole);
}

}  // namespace
}  // namespace manylane::test
