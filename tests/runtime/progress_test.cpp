#include <latch>

#include "runtime/progress.hpp"
#include "runtime/threads.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

// So many zeros that a call on them ends only by being cancelled.
class EndlessInput : public ::testing::Test {
 protected:
  static constexpr size_t kSize = size_t{1} << 38;

  void SetUp() override { ASSERT_NE(zeros_, nullptr); }

  TestOptions cancelling(const char* backend) {
    TestOptions options(backend, 2);
    const auto cancel = [](void* seen, const manylane_progress* progress) {
      *static_cast<manylane_progress*>(seen) = *progress;
      return 1;
    };
    require_ok(manylane_options_set_progress(options, cancel, &seen_));
    return options;
  }

  void expect_a_huge_message_is_cancelled(const char* backend) {
    for (const size_t huge : {0, 1}) {
      manylane_span spans[2] = {{zeros_, 10}, {zeros_, 10}};
      spans[huge].size = kSize;
      const manylane_batch batch = manylane_batch_spans(spans, 2);
      Data digests(64);
      EXPECT_STATUS(manylane_hash_batch(TestAlgorithm("lsh-256-256"), &batch, digests.data(),
                                        digests.size(), cancelling(backend)),
                    MANYLANE_ERROR_CANCELLED);
      EXPECT_EQ(seen_.bytes_total, kSize + 10);
    }
  }

  const std::shared_ptr<void> mapping_ = map_zeros(kSize);
  void* const zeros_ = mapping_.get();
  manylane_progress seen_{};
};

TEST_F(EndlessInput, AHugeMessageCanBeCancelledWhicheverThreadHasIt) {
  expect_a_huge_message_is_cancelled("cpu");
}

TEST_F(EndlessInput, ATallTreeReportsWithinItsFirstRound) {
  const TestAlgorithm tree("keccak-li-h9");
  Data digest(tree.digest_size());
  EXPECT_STATUS(
      manylane_hash(tree, zeros_, kSize, digest.data(), digest.size(), cancelling("portable")),
      MANYLANE_ERROR_CANCELLED);
  EXPECT_LT(seen_.bytes_done, uint64_t{8} << 30);
}

TEST_F(EndlessInput, Pbkdf2CountsItsIterationsRatherThanItsFirstPart) {
  const manylane_batch passwords = manylane_batch_strided(zeros_, 8, 8, 32);
  Data keys(passwords.count * 32);
  EXPECT_STATUS(manylane_pbkdf2_batch(TestAlgorithm("lsh-256-256"), &passwords, &passwords, kSize,
                                      keys.data(), keys.size(), cancelling("portable")),
                MANYLANE_ERROR_CANCELLED);
  EXPECT_EQ(seen_.bytes_done, 0U);
}

class EndlessInputOnGpu : public EndlessInput {
 protected:
  void SetUp() override {
    EndlessInput::SetUp();
    skip_unless_usable("cuda");
  }
};

TEST_F(EndlessInputOnGpu, AMessageLargerThanAStagingBufferCanBeCancelled) {
  expect_a_huge_message_is_cancelled("cuda");
}

class HugeBatchProgress : public ::testing::Test {};

TEST_F(HugeBatchProgress, LongMessagesDoneInStepsGiveTheSameDigests) {
  const Data data = random_bytes(size_t{100} << 20);
  const size_t step = 8192 * 72;
  const std::vector<View> messages = {View(data).first(5),        View(data).subspan(1),
                                      View(data).first(3 * step), View(data).first(0),
                                      View(data).first(step + 9), View(data).first(step - 1)};
  const TestAlgorithm hmac("hmac-sha3-512", {.key = Data(3, 7)});
  const TestOptions options("portable", 2);
  const auto check_counts = [](void* /*user*/, const manylane_progress* progress) {
    EXPECT_LE(progress->bytes_done, progress->bytes_total);
    return 0;
  };
  ASSERT_OK(manylane_options_set_progress(options, check_counts, nullptr));
  EXPECT_EQ(hmac.hash_batch(messages, options), hmac.hash_batch(messages, TestOptions("cpu")));
}

TEST(Progress, StopsEveryThreadWithTheCauseOfItsAbandonment) {
  runtime::Progress progress({});
  std::latch all_at_work(3);
  const auto work_for_ever = [&](size_t worker) {
    all_at_work.arrive_and_wait();
    if (worker == 0) return progress.abandon(std::make_exception_ptr(std::range_error("cause")));
    for (;;) progress.advance(1);
  };
  EXPECT_THROW(runtime::run_workers(3, work_for_ever), std::range_error);
}

}  // namespace
}  // namespace manylane::test
