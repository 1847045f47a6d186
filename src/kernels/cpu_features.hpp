// Which kernels this processor and its operating system can run.
#pragma once

#include <cstdint>

namespace manylane {

// Each stands for everything that the kernels of that name are compiled to use.
struct CpuFeatures {
  bool sse2 = false;
  bool ssse3 = false;
  bool xop = false;
  bool avx2 = false;
  bool avx512 = false;
  bool avx512gfni = false;
  bool neon = false;
  bool neonsha3 = false;
};

// CPUID leaves 1, 7 and 0x80000001, and XCR0. What the processor does not have reads as zero.
struct X86Registers {
  uint32_t leaf1_ecx = 0;
  uint32_t leaf1_edx = 0;
  uint32_t leaf7_ebx = 0;
  uint32_t leaf7_ecx = 0;
  uint32_t extended1_ecx = 0;
  uint64_t xcr0 = 0;
};

CpuFeatures x86_features(const X86Registers& registers);

// Detected on the first call.
CpuFeatures cpu_features();

}  // namespace manylane
