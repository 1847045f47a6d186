// The ways of writing a 64-bit word's operations that the experiments compare.
#pragma once

#include "kernels/cuda/lane.hpp"

namespace manylane::bench {

// Shifts and XORs in C++, left to the compiler.
using InC = Scalar<uint64_t>;

// The library's: funnel shifts and lop3 on the two halves.
using Fused = gpu::Thread<uint64_t>;

// Choi, Choi and Seo's: PTX's 64-bit add, shl, shr and or.
struct InPaperPtx : LaneOps<InPaperPtx, uint64_t> {
  static __device__ __forceinline__ uint64_t add(uint64_t a, uint64_t b) {
    asm("add.u64 %0, %0, %1;" : "+l"(a) : "l"(b));
    return a;
  }

  template <int bits>
  static __device__ __forceinline__ uint64_t rotl(uint64_t x) {
    if constexpr (bits != 0) {
      asm("{ .reg .b64 t; shl.b64 t, %0, %1; shr.b64 %0, %0, %2; or.b64 %0, %0, t; }"
          : "+l"(x)
          : "n"(bits), "n"(64 - bits));
    }
    return x;
  }
};

}  // namespace manylane::bench
