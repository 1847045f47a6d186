#include "kernels/cpu_features.hpp"

#include "os/arm_features.hpp"
#include "support/cached.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace manylane {
namespace {

// Bit positions from Intel's Software Developer's Manual (CPUID) and AMD's Programmer's Manual.
constexpr uint32_t kSse2 = 1U << 26;                                     // leaf 1, EDX
constexpr uint32_t kSse3AndSsse3 = 1U << 0 | 1U << 9;                    // leaf 1, ECX
constexpr uint32_t kSse4AndPopcnt = 1U << 19 | 1U << 20 | 1U << 23;      // leaf 1, ECX
constexpr uint32_t kOsxsave = 1U << 27;                                  // leaf 1, ECX
constexpr uint32_t kAvx = 1U << 28;                                      // leaf 1, ECX
constexpr uint32_t kAvx2AndBmi = 1U << 3 | 1U << 5 | 1U << 8;            // leaf 7, EBX
constexpr uint32_t kAvx512 = 1U << 16 | 1U << 17 | 1U << 30 | 1U << 31;  // leaf 7, EBX: F DQ BW VL
constexpr uint32_t kVbmiAndGfni = 1U << 1 | 1U << 8;                     // leaf 7, ECX
constexpr uint32_t kXop = 1U << 11;                                      // leaf 0x80000001, ECX
constexpr uint64_t kYmmState = 0x06;                                     // XCR0
constexpr uint64_t kZmmState = 0xe0;                                     // XCR0

constexpr bool has(uint64_t value, uint64_t bits) { return (value & bits) == bits; }

#if defined(__x86_64__)

// A hypervisor traps each CPUID, for tens of microseconds, so this reads three leaves or four.
X86Registers read_registers() {
  X86Registers registers;
  uint32_t last_leaf = 0;
  uint32_t vendor = 0;
  uint32_t eax = 0;
  uint32_t ebx = 0;
  uint32_t ecx = 0;
  uint32_t edx = 0;
  __cpuid(0, last_leaf, vendor, ecx, edx);
  __cpuid(1, eax, ebx, registers.leaf1_ecx, registers.leaf1_edx);
  if (!has(registers.leaf1_ecx, kOsxsave | kAvx)) return registers;

  asm volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
  registers.xcr0 = uint64_t{edx} << 32 | eax;
  if (last_leaf >= 7) __cpuid_count(7, 0, eax, registers.leaf7_ebx, registers.leaf7_ecx, edx);
  // Only AMD made XOP. Every x86-64 processor has this leaf, which reports long mode.
  if (vendor == signature_AMD_ebx) __cpuid(0x80000001, eax, ebx, registers.extended1_ecx, edx);
  return registers;
}

CpuFeatures detect() { return x86_features(read_registers()); }

#elif defined(__aarch64__)

CpuFeatures detect() { return {.neon = true, .neonsha3 = os::has_arm_sha3()}; }

#else

CpuFeatures detect() { return {}; }

#endif

}  // namespace

// A compiler flag such as -mavx2 enables the older extensions too, so each level needs them all.
CpuFeatures x86_features(const X86Registers& registers) {
  CpuFeatures features;
  features.sse2 = has(registers.leaf1_edx, kSse2);
  features.ssse3 = features.sse2 && has(registers.leaf1_ecx, kSse3AndSsse3);
  const bool avx = features.ssse3 && has(registers.leaf1_ecx, kSse4AndPopcnt | kOsxsave | kAvx) &&
                   has(registers.xcr0, kYmmState);
  features.xop = avx && has(registers.extended1_ecx, kXop);
  features.avx2 = avx && has(registers.leaf7_ebx, kAvx2AndBmi);
  features.avx512 =
      features.avx2 && has(registers.leaf7_ebx, kAvx512) && has(registers.xcr0, kZmmState);
  features.avx512gfni = features.avx512 && has(registers.leaf7_ecx, kVbmiAndGfni);
  return features;
}

CpuFeatures cpu_features() {
  static constinit Cached<CpuFeatures> features;
  return features.get(detect);
}

}  // namespace manylane
