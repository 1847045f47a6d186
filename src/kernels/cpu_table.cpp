#include "kernels/cpu.hpp"
#include "kernels/cpu_features.hpp"
#include "kernels/tables.hpp"

namespace manylane {
namespace {

bool always() { return true; }

template <bool CpuFeatures::*feature>
bool has() {
  return cpu_features().*feature;
}

// For the kernels that the tests also build through SIMDe, on top of AVX2.
template <bool CpuFeatures::*feature>
bool has_or_emulates() {
#ifdef MANYLANE_EMULATED
  return cpu_features().avx2;
#else
  return has<feature>();
#endif
}

[[maybe_unused]] constexpr bool kOnlyEmulated = true;

constexpr CpuBackend kBackends[] = {
    {"portable", "nothing", always,  //
     &portable::kLaneKernels, &portable::kMessageKernels, &portable::kPipoKernels},
#if defined(__x86_64__)
    {"sse2", "SSE2", has<&CpuFeatures::sse2>,  //
     &sse2::kLaneKernels, &sse2::kMessageKernels, &sse2::kPipoKernels},
    {"ssse3", "SSSE3", has<&CpuFeatures::ssse3>,  //
     &ssse3::kLaneKernels, &ssse3::kMessageKernels, &sse2::kPipoKernels},
    {"xop", "AMD's XOP", has_or_emulates<&CpuFeatures::xop>,  //
     &xop::kLaneKernels, &xop::kMessageKernels, &xop::kPipoKernels, kOnlyEmulated},
    {"avx2", "AVX2, BMI1 and BMI2", has<&CpuFeatures::avx2>,  //
     &avx2::kLaneKernels, &avx2::kMessageKernels, &avx2::kPipoKernels},
    {"avx512", "AVX-512 F, VL, BW and DQ", has_or_emulates<&CpuFeatures::avx512>,
     &avx512::kLaneKernels, &avx512::kMessageKernels, &avx512::kPipoKernels},
    {"avx512", "AVX-512 F, VL, BW, DQ and VBMI, and GFNI",
     has_or_emulates<&CpuFeatures::avx512gfni>,  //
     &avx512::kLaneKernels, &avx512::kMessageKernels, &avx512gfni::kPipoKernels},
#elif defined(__aarch64__)
    {"neon", "NEON", has<&CpuFeatures::neon>,  //
     &neon::kLaneKernels, &neon::kMessageKernels, &neon::kPipoKernels, kOnlyEmulated},
    {"neon", "NEON and the Armv8.2 SHA-3 instructions", has<&CpuFeatures::neonsha3>,
     &neonsha3::kLaneKernels, &neonsha3::kMessageKernels, &neon::kPipoKernels, kOnlyEmulated},
#endif
};

}  // namespace

std::span<const CpuBackend> cpu_backends() { return kBackends; }

}  // namespace manylane
