#include <manylane/manylane.hpp>

#include "tests/hash/places.hpp"

namespace manylane::test {
namespace {

Data saved_bytes(const TestHasher& hasher) {
  manylane_bytes* saved = nullptr;
  require_ok(manylane_hasher_save(hasher.get(), &saved));
  Data bytes = bytes_of({manylane_bytes_data(saved), manylane_bytes_size(saved)});
  manylane_bytes_free(saved);
  return bytes;
}

TestHasher resumed(View saved, const manylane_options* options) {
  manylane_hasher* hasher = nullptr;
  require_ok(manylane_hasher_resume(saved.data(), saved.size(), options, &hasher));
  return {hasher, manylane_hasher_free};
}

Data digest_so_far(const TestHasher& hasher, size_t size) {
  Data digest(size);
  require_ok(manylane_hasher_finish(hasher.get(), digest.data(), size));
  return digest;
}

class Saved : public PlaceTest {
 protected:
  // Moves the hasher to the cores and back at each cut. What it saves must be what a hasher saves
  // that took as much in one update.
  void expect_to_resume(const std::string& name, const std::vector<size_t>& cuts) {
    const reference::Parameters parameters{.length = 50, .custom = {1, 2}, .function_name = {3}};
    const TestAlgorithm algorithm(name, parameters);
    const Data message = random_bytes(cuts.back());
    const uint8_t* const placed = place(message);
    const TestOptions cpu(unemulated_cpu(), 1);
    TestHasher hasher = new_hasher(algorithm, options());
    for (size_t done = 0, turn = 0; const size_t cut : cuts) {
      SCOPED_TRACE(name + " at " + std::to_string(cut));
      const uint8_t* const from = turn % 2 == 0 ? placed : message.data();
      ASSERT_OK(manylane_hasher_update(hasher.get(), from + done, cut - done));
      done = cut;
      const Data saved = saved_bytes(hasher);
      const TestHasher at_once = new_hasher(algorithm, cpu);
      ASSERT_OK(manylane_hasher_update(at_once.get(), message.data(), cut));
      ASSERT_TRUE(saved == saved_bytes(at_once));
      hasher = ++turn % 2 == 0 ? resumed(saved, options()) : resumed(saved, cpu);
      ASSERT_EQ(manylane_hasher_message_size(hasher.get()), cut);
      ASSERT_EQ(digest_so_far(hasher, algorithm.digest_size()),
                algorithm.hash(View(message).first(cut), cpu));
    }
    EXPECT_EQ(digest_so_far(hasher, algorithm.digest_size()),
              reference::digest(name, message, parameters));
  }
};

INSTANTIATE_TEST_SUITE_P(, Saved, PlaceTest::places(), [](const auto& test) { return test.param; });

TEST_P(Saved, EveryHashGoesOnElsewhere) {
  for (const std::string& name : all_algorithms()) {
    if (name.find("mac") != std::string::npos || name.starts_with("tuplehash")) continue;
    expect_to_resume(name, {0, 1, 72, 127, 128, 136, 168, 256, 700});
  }
}

TEST_P(Saved, TreesGoOnFromAnyPoint) {
  for (const char* name : {"kt128", "parallelhash256-b1000", "keccak-li-h2-d3-b128",
                           "keccak-li-h2-d2-b200", "keccak-li-h1-d5-b8", "keccak-li-h3-d4-b256"}) {
    expect_to_resume(name, {5, 1000, 1152, 8191, 8192, 8193, 16'384, 20'001});
  }
  expect_to_resume("parallelhashxof128-b1", {0, 1, 5, 6, 40});
}

TEST_P(Saved, LargeUpdatesFollowAnOddCut) {
  for (const char* name : {"kt128", "keccak-li-h2-d2-b200", "parallelhash128-b100000"}) {
    expect_to_resume(name, {90'001, 700'000, 900'003});
  }
}

TEST_P(Saved, OutputGoesOnFromAnyPoint) {
  for (const char* name : {"shake128", "kt256", "tuplehashxof128", "keccak-li-h1-d2-b8"}) {
    TestHasher hasher = new_hasher(TestAlgorithm(name), options());
    ASSERT_OK(manylane_hasher_update(hasher.get(), place(bytes_of("abc")), 3));
    Data output;
    for (const size_t size : {0, 1, 127, 8, 32, 1, 400}) {
      Data more(size);
      ASSERT_OK(manylane_hasher_squeeze(hasher.get(), more.data(), size));
      append(output, more);
      hasher = resumed(saved_bytes(hasher), options());
    }
    EXPECT_EQ(output, reference::digest(name, bytes_of("abc"), {.length = output.size()})) << name;
    EXPECT_STATUS(manylane_hasher_update(hasher.get(), nullptr, 0), MANYLANE_ERROR_STATE);
  }
}

TEST(SavedHashers, ResetStartsTheSavedAlgorithmAnew) {
  const Algorithm kt("kt128", {.length = 20, .custom = Input("c")});
  Hasher hasher = Hasher::resume(Hasher(kt).update("before").save());
  EXPECT_EQ(hasher.update(" after").finish(), kt.hash("before after"));
  hasher.reset();
  EXPECT_EQ(hasher.message_size(), 0U);
  EXPECT_EQ(hasher.update("new").finish(), kt.hash("new"));
}

TEST(SavedHashers, KeyedAndFailedOnesAreRefused) {
  manylane_bytes* saved = nullptr;
  for (const char* name : {"kmac128", "kmacxof256", "hmac-lsh-256-256"}) {
    EXPECT_STATUS(manylane_hasher_save(new_hasher(TestAlgorithm(name), nullptr).get(), &saved),
                  MANYLANE_ERROR_ARGUMENT, "as good as its key");
  }
  const TestHasher failed = new_hasher(TestAlgorithm("sha3-256"), nullptr);
  EXPECT_STATUS(manylane_hasher_update(failed.get(), nullptr, 1), MANYLANE_ERROR_ARGUMENT);
  EXPECT_STATUS(manylane_hasher_save(failed.get(), &saved), MANYLANE_ERROR_STATE, "failed");
  EXPECT_EQ(saved, nullptr);
}

}  // namespace
}  // namespace manylane::test
