#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

TEST(BackendNames, AreKnownInAnyCaseOrRefusedWithTheChoices) {
  for (const char* name : {"auto", "CPU", "Portable", manylane_cpu_backend()}) {
    EXPECT_OK(manylane_backend_check(name));
  }
  for (const char* name :
       {"", "avx", "cuda:", "cuda:-1", "cuda:0x", "cuda:99999999999", "hybrid:0"}) {
    EXPECT_STATUS(manylane_backend_check(name), MANYLANE_ERROR_BACKEND, "choose auto, cpu") << name;
  }
  EXPECT_STATUS(manylane_backend_check(nullptr), MANYLANE_ERROR_ARGUMENT, "name is NULL");
}

TEST(BackendNames, OfAnotherProcessorAreUnavailableNotUnknown) {
  const char* const foreign = manylane_backend_check("neon") == MANYLANE_OK ? "sse2" : "neon";
  EXPECT_STATUS(manylane_options_set_backend(TestOptions("cpu"), foreign),
                MANYLANE_ERROR_UNAVAILABLE, std::string(foreign) + " cannot run here");
}

TEST(OptionLimits, AreStated) {
  const TestOptions options("cpu");
  EXPECT_STATUS(manylane_options_set_threads(options, 1025), MANYLANE_ERROR_LIMIT, "1024");
  EXPECT_STATUS(manylane_options_set_gpu_budget(options, 1000), MANYLANE_ERROR_ARGUMENT, "1 MiB");
  EXPECT_STATUS(manylane_options_set_threads(nullptr, 1), MANYLANE_ERROR_ARGUMENT, "options");
  EXPECT_STATUS(manylane_options_set_device(options, -2, nullptr), MANYLANE_ERROR_ARGUMENT, "-2");
}

TEST(BufferSizes, ThatWereNegativeAreRefused) {
  const int32_t offsets[] = {0, 1};
  const manylane_batch batch = manylane_batch_offsets32("a", SIZE_MAX, offsets, 1);
  Data digest(32);
  EXPECT_STATUS(manylane_hash_batch(TestAlgorithm("sha3-256"), &batch, digest.data(), 32, nullptr),
                MANYLANE_ERROR_ARGUMENT, "more than memory can hold");
}

TEST(LastError, IsOneLineWithoutControlCharacters) {
  EXPECT_STATUS(manylane_backend_check("a\nb\x1b[0m"), MANYLANE_ERROR_BACKEND, "'a?b?[0m'");
}

TEST(LastError, KeepsBothEndsOfAnOverlongMessage) {
  manylane_bytes* key = nullptr;
  EXPECT_STATUS(manylane_key_file_read(("first" + std::string(20'000, 'x')).c_str(), &key),
                MANYLANE_ERROR_IO, "xxx...xxx");
  EXPECT_TRUE(std::string_view(manylane_last_error()).starts_with("first"));
  EXPECT_TRUE(std::string_view(manylane_last_error()).ends_with("name too long"));
}

TEST(StatusNames, AreThoseOfTheHeader) {
  EXPECT_STREQ(manylane_status_name(MANYLANE_ERROR_OFFSETS), "MANYLANE_ERROR_OFFSETS");
  for (int status = MANYLANE_OK; status <= MANYLANE_ERROR_INTERNAL; ++status) {
    EXPECT_STRNE(manylane_status_name(static_cast<manylane_status>(status)), "unknown status");
  }
}

}  // namespace
}  // namespace manylane::test
