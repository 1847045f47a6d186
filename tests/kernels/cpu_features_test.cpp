// Detection as a function of CPUID and XCR0, for machines that the tests cannot run on.
#include "kernels/cpu_features.hpp"

#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

std::string names(const CpuFeatures& features) {
  std::string list;
  for (const auto& [present, name] : {std::pair{features.sse2, "sse2"},
                                      {features.ssse3, "ssse3"},
                                      {features.xop, "xop"},
                                      {features.avx2, "avx2"},
                                      {features.avx512, "avx512"},
                                      {features.avx512gfni, "avx512gfni"}}) {
    if (present) list += (list.empty() ? "" : " ") + std::string(name);
  }
  return list;
}

// Bit numbers from the manuals.
enum Leaf1Ecx {
  kSse3 = 0,
  kSsse3 = 9,
  kSse41 = 19,
  kSse42 = 20,
  kPopcnt = 23,
  kOsxsave = 27,
  kAvx = 28
};
enum Leaf1Edx { kSse2 = 26 };
enum Leaf7Ebx { kBmi1 = 3, kAvx2 = 5, kBmi2 = 8, kF = 16, kDq = 17, kCd = 28, kBw = 30, kVl = 31 };
enum Leaf7Ecx { kVbmi = 1, kGfni = 8 };
enum Extended1Ecx { kXop = 11 };

constexpr uint32_t bits(auto... numbers) { return ((1U << numbers) | ...); }

constexpr uint32_t kNehalem = bits(kSse3, kSsse3, kSse41, kSse42, kPopcnt);
constexpr uint32_t kSandyBridge = kNehalem | bits(kOsxsave, kAvx);
constexpr uint32_t kHaswell = bits(kBmi1, kAvx2, kBmi2);
constexpr uint32_t kSkylakeX = kHaswell | bits(kF, kDq, kCd, kBw, kVl);
constexpr uint32_t kEdx = bits(kSse2);
constexpr uint32_t kIceLake = bits(kVbmi, kGfni);

TEST(CpuFeatures, FollowTheProcessorAndItsOperatingSystem) {
  const struct {
    const char* machine;
    X86Registers registers;
    const char* features;
  } cases[] = {
      {"no SSE2", {}, ""},
      {"K10", {bits(kSse3, kPopcnt), kEdx}, "sse2"},
      {"Core 2", {bits(kSse3, kSsse3), kEdx}, "sse2 ssse3"},
      {"Tremont: GFNI without AVX",
       {kNehalem | bits(kOsxsave), kEdx, 0, bits(kGfni), 0, 3},
       "sse2 ssse3"},
      {"Sandy Bridge", {kSandyBridge, kEdx, 0, 0, 0, 7}, "sse2 ssse3"},
      {"Bulldozer", {kSandyBridge, kEdx, 0, 0, bits(kXop), 7}, "sse2 ssse3 xop"},
      {"Bulldozer, no YMM state", {kSandyBridge, kEdx, 0, 0, bits(kXop), 3}, "sse2 ssse3"},
      {"Excavator", {kSandyBridge, kEdx, kHaswell, 0, bits(kXop), 7}, "sse2 ssse3 xop avx2"},
      {"Haswell", {kSandyBridge, kEdx, kHaswell, 0, 0, 7}, "sse2 ssse3 avx2"},
      {"Haswell, no XSAVE", {kNehalem | bits(kAvx), kEdx, kHaswell}, "sse2 ssse3"},
      {"Alder Lake", {kSandyBridge, kEdx, kHaswell, bits(kGfni), 0, 7}, "sse2 ssse3 avx2"},
      {"Knights Landing",
       {kSandyBridge, kEdx, kHaswell | bits(kF, kCd), 0, 0, 0xe7},
       "sse2 ssse3 avx2"},
      {"Skylake-X", {kSandyBridge, kEdx, kSkylakeX, 0, 0, 0xe7}, "sse2 ssse3 avx2 avx512"},
      {"Cannon Lake",
       {kSandyBridge, kEdx, kSkylakeX, bits(kVbmi), 0, 0xe7},
       "sse2 ssse3 avx2 avx512"},
      {"Ice Lake",
       {kSandyBridge, kEdx, kSkylakeX, kIceLake, 0, 0xe7},
       "sse2 ssse3 avx2 avx512 avx512gfni"},
      {"Ice Lake, no ZMM state",
       {kSandyBridge, kEdx, kSkylakeX, kIceLake, 0, 7},
       "sse2 ssse3 avx2"},
  };
  for (const auto& [machine, registers, features] : cases) {
    EXPECT_EQ(names(x86_features(registers)), features) << machine;
  }
}

// A hypervisor can hide any one bit.
TEST(CpuFeatures, NeedEveryBitThatTheirKernelsUse) {
  constexpr X86Registers kAll = {kSandyBridge, kEdx, kSkylakeX, kIceLake, bits(kXop), 0xe7};
  const auto expect_without = [&](auto field, const std::vector<int>& numbers,
                                  const char* features) {
    for (const int number : numbers) {
      X86Registers registers = kAll;
      registers.*field &= ~bits(number);
      EXPECT_EQ(names(x86_features(registers)), features) << "without bit " << number;
    }
  };
  using R = X86Registers;
  expect_without(&R::leaf1_edx, {kSse2}, "");
  expect_without(&R::leaf1_ecx, {kSse3, kSsse3}, "sse2");
  expect_without(&R::leaf1_ecx, {kSse41, kSse42, kPopcnt, kOsxsave, kAvx}, "sse2 ssse3");
  expect_without(&R::xcr0, {1, 2}, "sse2 ssse3");
  expect_without(&R::leaf7_ebx, {kBmi1, kAvx2, kBmi2}, "sse2 ssse3 xop");
  expect_without(&R::leaf7_ebx, {kF, kDq, kBw, kVl}, "sse2 ssse3 xop avx2");
  expect_without(&R::xcr0, {5, 6, 7}, "sse2 ssse3 xop avx2");
  expect_without(&R::leaf7_ecx, {kVbmi, kGfni}, "sse2 ssse3 xop avx2 avx512");
  expect_without(&R::extended1_ecx, {kXop}, "sse2 ssse3 avx2 avx512 avx512gfni");
}

#ifdef __x86_64__
TEST(CpuFeatures, AgreeWithTheCompilersDetection) {
  if (__builtin_cpu_supports("sse2") == 0) GTEST_SKIP() << "zig's runtime detects no feature";
  const CpuFeatures features = cpu_features();
  EXPECT_EQ(features.ssse3, __builtin_cpu_supports("ssse3") != 0);
  EXPECT_EQ(features.xop, __builtin_cpu_supports("xop") != 0);
  EXPECT_EQ(features.avx2, __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"));
  EXPECT_EQ(features.avx512, __builtin_cpu_supports("avx512vl") != 0);
  EXPECT_EQ(features.avx512gfni, features.avx512 && __builtin_cpu_supports("gfni"));
}
#endif

}  // namespace
}  // namespace manylane::test
