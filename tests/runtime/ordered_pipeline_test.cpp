#include <atomic>
#include <numeric>
#include <thread>

#include "runtime/pipeline.hpp"
#include "support/error.hpp"
#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

using runtime::Pipeline;

TEST(OrderedPipeline, ConsumesInOrderWithinItsWindow) {
  for (const bool consumes_on_caller : {false, true}) {
    for (const auto& [threads, window] :
         {std::pair<size_t, size_t>{1, 1}, {2, 1}, {2, 2}, {7, 3}, {4, 9}}) {
      for (const size_t count : {1, 2, 300, 301}) {
        const bool produces_at_once = count == 301;
        runtime::Progress progress({});
        const std::thread::id caller = std::this_thread::get_id();
        size_t next = 0;
        std::atomic<size_t> in_flight = 0;
        std::vector<size_t> seen;
        const size_t most_threads = threads;
        const size_t most_in_flight = window;
        Pipeline{threads, window, progress, consumes_on_caller, produces_at_once}.run<size_t>(
            [&](size_t& item) {
              EXPECT_LE(++in_flight, most_in_flight);
              item = next++;
              return next < count;
            },
            [&](size_t& item, size_t thread) {
              EXPECT_LT(thread, most_threads);
              if (item % 37 == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
              item += 1000;
            },
            [&](size_t& item) {
              EXPECT_TRUE(!consumes_on_caller || std::this_thread::get_id() == caller);
              seen.push_back(item);
              --in_flight;
            });
        std::vector<size_t> expected(count);
        std::iota(expected.begin(), expected.end(), 1000);
        EXPECT_EQ(seen, expected);
      }
    }
  }
}

TEST(OrderedPipeline, ThrowsTheEarliestFailureAfterConsumingAllBeforeIt) {
  runtime::Progress progress({});
  size_t next = 0;
  size_t consumed = 0;
  try {
    Pipeline{4, 8, progress}.run<size_t>(
        [&](size_t& item) {
          item = next++;
          return true;
        },
        [](size_t& item, size_t /*thread*/) {
          if (item == 20) std::this_thread::sleep_for(std::chrono::milliseconds(20));
          if (item >= 20) throw Error(MANYLANE_ERROR_IO, std::to_string(item));
        },
        [&](size_t& /*item*/) { ++consumed; });
    FAIL() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "20");
  }
  EXPECT_EQ(consumed, 20);
}

TEST(OrderedPipeline, AFailureStopsAProducerThatWaits) {
  runtime::Progress progress({});
  size_t next = 0;
  const auto produce = [&](size_t& /*item*/) {
    if (next++ == 0) return true;
    for (;;) progress.advance(0);
  };
  const auto consume = [](size_t& /*item*/) { throw Error(MANYLANE_ERROR_IO, "full"); };
  EXPECT_THROW((Pipeline{2, 2, progress}.run<size_t>(produce, consume)), Error);
}

}  // namespace
}  // namespace manylane::test
