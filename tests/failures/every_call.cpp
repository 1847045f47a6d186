// Each kind of call meets a failure at each of its allocations, thread creations, reads and
// writes. It must give the right result or the right status, and leave nothing half done.
// Under AddressSanitizer, a leak fails the program too.
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "tests/failures/calls.hpp"
#include "tests/failures/injector.hpp"

namespace manylane::test {
namespace {

ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

class InjectedFailure : public ::testing::TestWithParam<Call> {
 protected:
  void SetUp() override {
    ASSERT_OK(GetParam().run(scene_));
    expected_ = scene_.result();
  }

  // False if the call never got as far as the failure.
  bool attempt(Resource resource, size_t successes, Failure failure, manylane_status allowed) {
    SCOPED_TRACE("after " + std::to_string(successes) + " successes, in manner " +
                 std::to_string(static_cast<int>(failure)));
    scene_.reset();
    const std::vector<std::string> files = scene_.folder.list();
    const ptrdiff_t descriptors = open_descriptors();

    start_failing(resource, successes, failure);
    const manylane_status status = GetParam().run(scene_);
    const bool injected = stop_failing();

    EXPECT_EQ(open_descriptors(), descriptors);
    EXPECT_EQ(scene_.folder.list(), files);
    if (status == MANYLANE_OK) {
      EXPECT_TRUE(scene_.result() == expected_);
    } else {
      EXPECT_STATUS(status, injected ? allowed : MANYLANE_OK);
      EXPECT_TRUE(scene_.is_untouched_or_zeroed());
    }
    return injected;
  }

  // Every one of the first uses, and then ever fewer.
  void sweep(Resource resource, manylane_status allowed) {
    const size_t thinning = GetParam().crowd == 0 ? 128 : 12;
    for (const Failure failure : {Failure::once, Failure::for_good}) {
      for (size_t n = 0; !HasFailure() && attempt(resource, n, failure, allowed);)
        n += 1 + n / thinning;
    }
  }

  Scene scene_{GetParam().crowd};
  Data expected_;
};

INSTANTIATE_TEST_SUITE_P(, InjectedFailure, ::testing::ValuesIn(kCalls),
                         [](const auto& test) { return test.param.name; });

TEST_P(InjectedFailure, OfAllocation) { sweep(Resource::memory, MANYLANE_ERROR_MEMORY); }

TEST_P(InjectedFailure, OfReadsAndWrites) {
  for (const Resource resource : {Resource::reads, Resource::writes}) {
    sweep(resource, MANYLANE_ERROR_IO);
    attempt(resource, 0, Failure::interrupted, MANYLANE_OK);
  }
}

// The pool keeps its threads, so each attempt is made in a child, where it starts afresh.
TEST_P(InjectedFailure, OfThreadCreationCostsOnlyTime) {
  ASSERT_OK(manylane_options_set_threads(scene_.options, 4));
  for (const size_t successes : {0, 1}) {
    EXPECT_TRUE(passes_in_a_child([&] {
      const bool injected = attempt(Resource::threads, successes, Failure::for_good, MANYLANE_OK);
      EXPECT_TRUE(injected || GetParam().crowd == 0);
    }));
  }
}

// On the scene's data, many calls never ask for a thread.
TEST(InjectedFailureOfThreadCreation, CostsLargeWorkOnlyTime) {
  const Data data = random_bytes(6 * kMiB);
  const Data key = random_bytes(32);
  TemporaryFolder folder;
  const std::string paths[] = {folder.write("plain", data), folder.path("secret"),
                               folder.path("back")};
  const manylane_endpoint plain = {paths[0].c_str()};
  const manylane_endpoint secret = {paths[1].c_str()};
  const manylane_endpoint back = {paths[2].c_str()};
  const TestAlgorithm kt128("kt128");
  const std::function<Data(const TestOptions&)> calls[] = {
      [&](const TestOptions& options) { return kt128.hash(data, options); },
      [&](const TestOptions& options) {
        Data digest(32);
        EXPECT_OK(manylane_hash_file(kt128, paths[0].c_str(), digest.data(), 32, options));
        return digest;
      },
      [&](const TestOptions& options) {
        const manylane_batch rows = manylane_batch_strided(data.data(), 16, 16, 128);
        Data keys(rows.count * 32);
        EXPECT_OK(manylane_pbkdf2_batch(TestAlgorithm("lsh-256-256"), &rows, &rows, 200,
                                        keys.data(), keys.size(), options));
        return keys;
      },
      [&](const TestOptions& options) {
        const manylane_pipo_parameters ctr = {
            MANYLANE_PIPO_CTR, MANYLANE_ENCRYPT, {key.data(), 16}, {key.data(), 8}};
        Data text(data.size());
        EXPECT_OK(manylane_pipo_crypt(&ctr, data.data(), data.size(), text.data(), text.size(),
                                      nullptr, options));
        return text;
      },
      [&](const TestOptions& options) {
        EXPECT_OK(manylane_options_set_flags(options, MANYLANE_FORCE));
        EXPECT_OK(manylane_encrypt_file(key.data(), key.size(), &plain, &secret, options));
        EXPECT_OK(manylane_decrypt_file(key.data(), key.size(), &secret, &back, options));
        return read_file(paths[2]);
      }};
  for (const auto& call : calls) {
    SCOPED_TRACE(&call - calls);
    const Data expected = call(TestOptions("cpu", 1));
    EXPECT_TRUE(passes_in_a_child([&] {
      start_failing(Resource::threads, 0, Failure::for_good);
      EXPECT_TRUE(call(TestOptions("cpu", 4)) == expected);
      EXPECT_TRUE(stop_failing());
    }));
  }
}

// The sweeps would pass in silence if the library found a way round the injector.
TEST(Injector, ReachesMemoryReadsAndWrites) {
  Scene scene;
  for (const Resource resource : {Resource::memory, Resource::reads, Resource::writes}) {
    start_failing(resource, 0, Failure::for_good);
    const manylane_status status = seal(scene);
    EXPECT_TRUE(stop_failing());
    EXPECT_NE(status, MANYLANE_OK);
  }
}

}  // namespace
}  // namespace manylane::test
