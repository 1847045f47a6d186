#include "runtime/split.hpp"

#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

using Groups = std::vector<std::vector<uint64_t>>;

Groups split_at_ten(const std::vector<uint64_t>& weights) {
  Groups groups;
  for (const runtime::Range range :
       runtime::split_by_weight(weights.size(), 10, [&](size_t i) { return weights[i]; })) {
    groups.emplace_back(&weights[range.begin], &weights[range.begin] + range.size());
  }
  return groups;
}

TEST(SplitByWeight, EndsARangeAtTheLimitAndSetsHeavyItemsApart) {
  EXPECT_EQ(split_at_ten({}), Groups{});
  EXPECT_EQ(split_at_ten({0, 0}), (Groups{{0, 0}}));
  EXPECT_EQ(split_at_ten({4, 6, 9, 9, 1}), (Groups{{4, 6}, {9, 9}, {1}}));
  EXPECT_EQ(split_at_ten({10, 1, 50, 1}), (Groups{{10}, {1}, {50}, {1}}));
}

}  // namespace
}  // namespace manylane::test
