// What is left of a key in an object that was destroyed, and on the stack.
#include <algorithm>
#include <manylane/manylane.hpp>

#include "cipher/block_modes.hpp"
#include "cipher/eax.hpp"
#include "hash/hasher.hpp"
#include "tests/cipher/sites.hpp"
#include "tests/support/remains.hpp"

namespace manylane::test {
namespace {

// The secrets stand in the object after `use`, and not after its end.
template <class Object, class Use, class... Arguments>
void expect_wiped(const std::vector<Data>& secrets, Use use, const Arguments&... arguments) {
  alignas(Object) uint8_t storage[sizeof(Object)] = {};
  const auto is_held = [&](const Data& secret) { return holds(storage, secret); };
  auto* const object = new (storage) Object(arguments...);
  use(*object);
  EXPECT_TRUE(std::ranges::all_of(secrets, is_held));
  object->~Object();
  EXPECT_TRUE(std::ranges::none_of(secrets, is_held));
}

Data front_of(const State& state) {
  const auto* const bytes = reinterpret_cast<const uint8_t*>(&state);
  return {bytes, bytes + 16};
}

class Wiping : public ::testing::Test {
 protected:
  const Data key_ = random_bytes(32);
  const Data text_ = random_bytes(7, 2);
  const Bytes pending_{text_.data(), text_.size()};
  const runtime::Options options_{.backend = runtime::find_backend("cpu")};
};

TEST_F(Wiping, MacsLoseTheirKeyedStatesAndPendingText) {
  const hash::Algorithm hmac("hmac-sha3-256", {.key = Input(key_)});
  const auto leave = [](auto& /*algorithm*/) {};
  const auto update = [&](auto& hasher) { hasher.update(pending_); };
  expect_wiped<hash::Algorithm>({front_of(hmac.start), front_of(hmac.outer)}, leave, hmac);
  expect_wiped<hash::Hasher>({front_of(hmac.start), text_}, update, hmac, options_);
}

TEST_F(Wiping, PipoHandlesLoseTheirKeyAndPendingText) {
  const std::vector<Data> secrets{Data(key_.begin(), key_.begin() + 8),
                                  Data(key_.end() - 8, key_.end()), text_};
  const Bytes key{key_.data(), key_.size()};
  const auto encrypt = [&](auto& cipher) { cipher.update(pending_, nullptr); };
  const auto update = [&](auto& cmac) { cmac.update(pending_); };
  const auto associate = [&](auto& eax) { eax.associate(pending_); };
  expect_wiped<cipher::PipoCipher>(
      secrets, encrypt, pipo_parameters(MANYLANE_PIPO_ECB, MANYLANE_ENCRYPT, key_), options_);
  expect_wiped<cipher::Cmac>(secrets, update, key, options_);
  expect_wiped<cipher::Eax>(secrets, associate, key, Bytes{}, options_);
}

// Neither as it is, nor in one of HMAC's blocks.
void expect_no_key_after(const std::string& what, const Data& key, FunctionRef<void()> call) {
  if (std::getenv("MANYLANE_SANITIZER") != nullptr) GTEST_SKIP() << "a sanitizer moves the frames";
  call();  // the dynamic linker saves registers at a first call
  const Data stack = stack_after(call);
  for (const uint8_t pad : {0x00, 0x36, 0x5c}) {
    Data padded = key;
    for (uint8_t& byte : padded) byte ^= pad;
    EXPECT_FALSE(holds(stack, padded)) << what << ", XORed with " << int{pad};
  }
}

TEST_F(Wiping, SettingUpAMacLeavesNoKeyOnTheStack) {
  const Data key = random_bytes(16);
  for (const char* name : {"hmac-lsh-256-256", "hmac-lsh-512-512", "hmac-sha3-256", "kmac256"}) {
    expect_no_key_after(name, key, [&] { const Algorithm mac(name, {.key = Input(key)}); });
  }
}

class BatchWiping : public BackendTest {};
INSTANTIATE_TEST_SUITE_P(, BatchWiping, ::testing::Values("portable", "sse2", "avx2", "avx512"),
                         [](const auto& test) { return test.param; });

TEST_P(BatchWiping, LeavesNoKeyOnTheStack) {
  if (is_emulated() && backend() == "avx512") GTEST_SKIP() << "SIMDe's frames are far deeper";
  const Data key = random_bytes(16);
  const TestOptions serial = options(1);
  for (const std::string name : {"lsh-256-256", "lsh-512-256", "sha3-256"}) {
    const TestAlgorithm hash(name);
    const Algorithm mac("hmac-" + name);
    for (const size_t count : {1, 3, 40}) {
      const manylane_batch keys = manylane_batch_strided(key.data(), key.size(), 0, count);
      const manylane_batch texts = manylane_batch_strided("text", 4, 0, count);
      Data out(32 * count);
      const std::string batch = " of " + std::to_string(count) + " over " + name;
      expect_no_key_after("HMAC" + batch, key, [&] {
        EXPECT_OK(manylane_mac_batch(mac.get(), &keys, &texts, out.data(), out.size(), serial));
      });
      expect_no_key_after("PBKDF2" + batch, key, [&] {
        EXPECT_OK(manylane_pbkdf2_batch(hash, &keys, &texts, 2, out.data(), out.size(), serial));
      });
      expect_no_key_after("KBKDF" + batch, key, [&] {
        EXPECT_OK(
            manylane_kbkdf_batch(hash, nullptr, &keys, &texts, 32, out.data(), out.size(), serial));
      });
      expect_no_key_after("HKDF" + batch, key, [&] {
        EXPECT_OK(
            manylane_hkdf_batch(hash, &keys, &texts, &texts, 32, out.data(), out.size(), serial));
      });
    }
  }
}

}  // namespace
}  // namespace manylane::test
