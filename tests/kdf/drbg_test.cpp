// Hash_DRBG and HMAC_DRBG.
#include "hash/drbg.hpp"

#include <set>
#include <sstream>
#include <thread>

#include "support/error.hpp"
#include "tests/kdf/drbgs.hpp"
#include "tests/kdf/hashes.hpp"
#include "tests/support/remains.hpp"

namespace manylane::test {
namespace {

constexpr manylane_drbg_kind kDrbgKinds[] = {MANYLANE_HASH_DRBG, MANYLANE_HMAC_DRBG};
constexpr size_t kRequest = MANYLANE_DRBG_REQUEST_SIZE;

std::vector<std::string> quoted_items(const std::string& list) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string gap, item; std::getline(stream, gap, '"') && std::getline(stream, item, '"');) {
    items.push_back(item);
  }
  return items;
}

template <class Drbg>
Data run_steps(Drbg&& drbg, const Vector& line) {
  const auto steps = quoted_items(line.text("steps"));
  const auto entropies = quoted_items(line.text("entropies"));
  const auto extras = quoted_items(line.text("extras"));
  Data last;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i] == "reseed") {
      drbg.reseed(from_hex(entropies.at(i)), from_hex(extras.at(i)));
    } else {
      last = drbg.generate(line.size("out"), from_hex(extras.at(i)));
    }
  }
  return last;
}

TEST(DrbgVectors, TheLibraryAndItsReferencePass) {
  SKIP_WITHOUT_VECTORS();
  for (const manylane_drbg_kind kind : kDrbgKinds) {
    const bool is_hmac = kind == MANYLANE_HMAC_DRBG;
    for (const std::string name : kHmacHashes) {
      for (const Vector& line : read_vectors((is_hmac ? "hmac-drbg-" : "hash-drbg-") + name)) {
        const Data entropy = line.bytes("entropy"), nonce = line.bytes("nonce");
        const Data personal = line.bytes("personal");
        const manylane_drbg_seed seed{span_of(entropy), span_of(nonce), span_of(personal)};
        EXPECT_EQ(run_steps(Generator(kind, name, seed), line), line.bytes("out")) << line.where;
        EXPECT_EQ(run_steps(reference::Drbg(is_hmac, name, entropy, nonce, personal), line),
                  line.bytes("out"))
            << line.where;
      }
    }
  }
}

MANYLANE_BACKEND_SUITE(DrbgHistories);

TEST_P(DrbgHistories, MatchTheReference) {
  Random random(1);
  for (const manylane_drbg_kind kind : kDrbgKinds) {
    for (const char* name : {"lsh-256-224", "lsh-512-256", "lsh-512-384", "sha3-256", "sha3-512"}) {
      const Data entropy = random.bytes(32), nonce = random.bytes(16);
      const Data personal = random.bytes(random.below(200));
      const Generator drbg(kind, name, {span_of(entropy), span_of(nonce), span_of(personal)},
                           options());
      reference::Drbg model(kind == MANYLANE_HMAC_DRBG, name, entropy, nonce, personal);
      for (const size_t length : {0, 1, 28, 64, 65, 700, 32, 5}) {
        const Data extra = random.bytes(random.below(2) * random.below(300));
        if (random.below(4) == 0) {
          const Data more = random.bytes(32 + random.below(100));
          drbg.reseed(more, extra);
          model.reseed(more, extra);
        }
        ASSERT_EQ(drbg.generate(length, extra), model.generate(length, extra)) << name;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Drbgs, ::testing::ValuesIn(kDrbgKinds), [](const auto& test) {
  return test.param == MANYLANE_HASH_DRBG ? "hash" : "hmac";
});

TEST_P(Drbgs, ALongOutputIsCutIntoFullRequestsAndARest) {
  const Data extra = {1, 2};
  Data expected = model_.generate(kRequest, extra);
  append(expected, model_.generate(1, extra));
  EXPECT_TRUE(drbg_.generate(kRequest + 1, extra) == expected);
  EXPECT_TRUE(drbg_.generate(kRequest) == model_.generate(kRequest));
  EXPECT_EQ(drbg_.generate(16), model_.generate(16));
}

TEST_P(Drbgs, TheSystemSeedsAndReseeds) {
  std::set<Data> seen{model_.generate(16)};
  for (int i = 0; i < 2; ++i) {
    seen.insert(Generator(GetParam(), kName, {}).generate(16));
    const Generator known(GetParam(), kName, seed_);
    ASSERT_OK(manylane_drbg_reseed(known, nullptr, 0, nullptr, 0));
    seen.insert(known.generate(16));
  }
  EXPECT_EQ(seen.size(), 5U);
}

TEST_P(Drbgs, ThreadsShareOneSequence) {
  constexpr size_t kEach = 300;
  std::vector<Data> outputs(3 * kEach);
  {
    std::vector<std::jthread> threads;
    for (size_t first = 0; first < outputs.size(); first += kEach) {
      threads.emplace_back([&, first] {
        for (size_t i = 0; i < kEach; ++i) outputs[first + i] = drbg_.generate(16);
      });
    }
  }
  std::set<Data> expected;
  while (expected.size() < outputs.size()) expected.insert(model_.generate(16));
  EXPECT_TRUE(std::set(outputs.begin(), outputs.end()) == expected);
}

TEST_P(Drbgs, TheCallbackMayUseTheGeneratorAndCancel) {
  const TestOptions options("portable");
  manylane_drbg* handle = nullptr;
  const auto draw_and_cancel = [](void* user, const manylane_progress* /*progress*/) {
    uint8_t byte = 0;
    EXPECT_OK(manylane_drbg_generate(*static_cast<manylane_drbg**>(user), nullptr, 0, &byte, 1));
    return 1;
  };
  ASSERT_OK(manylane_options_set_progress(options, draw_and_cancel, &handle));
  const Generator drbg(GetParam(), "sha3-224", seed_, options);
  handle = drbg;
  Data output(64 * kMiB);
  EXPECT_STATUS(manylane_drbg_generate(drbg, nullptr, 0, output.data(), output.size()),
                MANYLANE_ERROR_CANCELLED);
  EXPECT_EQ(Data(output.begin(), output.begin() + 64), Data(64));
  EXPECT_NE(drbg.generate(16), Data(16));
}

TEST_P(Drbgs, InputsOutsideTheLimitsAreRefusedAndChangeNothing) {
  const auto start = [&](const char* name, const manylane_drbg_seed& seed) {
    manylane_drbg* drbg = nullptr;
    const manylane_status status =
        manylane_drbg_new(GetParam(), TestAlgorithm(name), &seed, nullptr, &drbg);
    EXPECT_EQ(drbg != nullptr, status == MANYLANE_OK);
    manylane_drbg_free(drbg);
    return status;
  };
  const auto bytes = [&](size_t size) { return manylane_span{entropy_.data(), size}; };
  constexpr size_t kTooLong = (size_t{1} << 32) + 1;
  EXPECT_OK(start("sha3-224", {bytes(24), bytes(1)}));
  EXPECT_OK(start("sha3-224", {bytes(36)}));
  EXPECT_STATUS(start("sha3-224", {bytes(23), bytes(16)}), MANYLANE_ERROR_ARGUMENT, "at least 24");
  EXPECT_STATUS(start(kName, {bytes(31), bytes(16)}), MANYLANE_ERROR_ARGUMENT, "at least 32");
  EXPECT_STATUS(start(kName, {bytes(0)}), MANYLANE_ERROR_ARGUMENT, "entropy has 0 bytes");
  EXPECT_STATUS(start(kName, {bytes(47)}), MANYLANE_ERROR_ARGUMENT, "needs a nonce");
  EXPECT_STATUS(start(kName, {{nullptr, 48}}), MANYLANE_ERROR_ARGUMENT, "entropy is NULL");
  EXPECT_STATUS(start("shake256", {}), MANYLANE_ERROR_ARGUMENT, "an LSH or SHA-3 hash");
  EXPECT_STATUS(start(kName, {bytes(kTooLong)}), MANYLANE_ERROR_LIMIT, "entropy");
  EXPECT_STATUS(start(kName, {{}, bytes(kTooLong)}), MANYLANE_ERROR_LIMIT, "nonce");
  EXPECT_STATUS(start(kName, {{}, {}, bytes(kTooLong)}), MANYLANE_ERROR_LIMIT, "personal");

  Data output(16);
  EXPECT_STATUS(manylane_drbg_reseed(drbg_, entropy_.data(), 31, nullptr, 0),
                MANYLANE_ERROR_ARGUMENT, "at least 32");
  EXPECT_STATUS(manylane_drbg_reseed(drbg_, nullptr, 0, entropy_.data(), kTooLong),
                MANYLANE_ERROR_LIMIT, "extra");
  EXPECT_STATUS(manylane_drbg_generate(drbg_, entropy_.data(), kTooLong, nullptr, 0),
                MANYLANE_ERROR_LIMIT, "extra");
  EXPECT_STATUS(manylane_drbg_generate(drbg_, output.data(), 1, output.data(), 16),
                MANYLANE_ERROR_ARGUMENT, "overlaps");
  EXPECT_EQ(drbg_.generate(16), model_.generate(16));
}

class DrbgInternals : public Drbgs {
 protected:
  const std::shared_ptr<const hash::Algorithm> hash_ = std::make_shared<hash::Algorithm>(kName);
  const hash::Drbg::Seed inner_seed_{{entropy_.data(), entropy_.size()}};
  const runtime::Options options_{.backend = runtime::find_backend("cpu")};
};

INSTANTIATE_TEST_SUITE_P(, DrbgInternals, ::testing::ValuesIn(kDrbgKinds));

TEST_P(DrbgInternals, ARequestPastTheIntervalNeedsAReseed) {
  hash::Drbg drbg(GetParam(), hash_, inner_seed_, options_, 3);
  uint8_t byte = 0;
  for (int seeding = 0; seeding < 2; ++seeding) {
    for (int i = 0; i < 3; ++i) drbg.generate({}, &byte, 1);
    EXPECT_THROW(drbg.generate({}, &byte, 1), Error);
    drbg.reseed({}, {});
  }
}

// The bytes that reseeding changes are the state.
TEST_P(DrbgInternals, TheStateIsWiped) {
  alignas(hash::Drbg) uint8_t storage[sizeof(hash::Drbg)] = {};
  auto* const drbg = new (storage) hash::Drbg(GetParam(), hash_, inner_seed_, options_);
  drbg->generate({}, nullptr, 0);
  const Data before(std::begin(storage), std::end(storage));
  drbg->reseed(inner_seed_.entropy, {});
  std::vector<size_t> changed;
  for (size_t i = 0; i < before.size(); ++i) {
    if (storage[i] != before[i]) changed.push_back(i);
  }
  EXPECT_GE(changed.size(), 60U);
  drbg->~Drbg();
  EXPECT_FALSE(holds(storage, View(entropy_).first(8)));
  for (const size_t i : changed) EXPECT_EQ(storage[i], 0) << i;
}

}  // namespace
}  // namespace manylane::test
