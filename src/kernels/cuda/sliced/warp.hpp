// Code that the 32 threads of a warp run together, in a form that the host can run too.
//
// A plain variable has the same value in every thread, and decides every branch. What differs is a
// PerThread, and is worked on in each_thread, which on the host is a loop.
#pragma once

#include <algorithm>
#include <utility>

#include "kernels/cuda/blocks.hpp"

// The host's compiler is left to choose: there, each operation is a loop.
#ifdef __CUDACC__
#define MANYLANE_WARP __device__ __forceinline__
#else
#define MANYLANE_WARP inline
#endif

namespace manylane::gpu {

#ifdef __CUDACC__

template <class T>
struct PerThread {
  T own;
  MANYLANE_WARP T& operator[](unsigned /*thread*/) { return own; }
  MANYLANE_WARP const T& operator[](unsigned /*thread*/) const { return own; }
};

template <class Body>
MANYLANE_WARP void each_thread(Body body) {
  body(threadIdx.x % kWarpSize);
}

template <class T, class Make>
MANYLANE_WARP PerThread<T> per_thread(Make make) {
  return {make(threadIdx.x % kWarpSize)};
}

// Goes between one thread's write to shared memory and another's read or write.
MANYLANE_WARP void synchronize_warp() { __syncwarp(); }

// A bit for each thread for which `test` holds.
template <class Test>
MANYLANE_WARP uint32_t ballot(Test test) {
  return __ballot_sync(kWholeWarp, test(threadIdx.x % kWarpSize));
}

// Thread t gets the value of thread source(t) % 32.
template <class Source>
MANYLANE_WARP PerThread<uint32_t> shuffle(const PerThread<uint32_t>& x, Source source) {
  return {__shfl_sync(kWholeWarp, x.own, source(threadIdx.x % kWarpSize))};
}

// Thread t gets the value of thread t ^ bit.
MANYLANE_WARP PerThread<uint32_t> butterfly(const PerThread<uint32_t>& x, unsigned bit) {
  return {__shfl_xor_sync(kWholeWarp, x.own, bit)};
}

MANYLANE_WARP uintptr_t value_in(unsigned thread, const PerThread<uintptr_t>& x) {
  return __shfl_sync(kWholeWarp, x.own, thread);
}

MANYLANE_WARP unsigned first_thread(uint32_t threads) { return __ffs(threads) - 1; }

MANYLANE_WARP int greatest_of(const PerThread<int>& x) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(kWholeWarp, x.own);
#else
  int most = x.own;
  unrolled<5>(
      [&]<int stage>() { most = max(most, __shfl_xor_sync(kWholeWarp, most, 1 << stage)); });
  return most;
#endif
}

#else

template <class T>
struct PerThread {
  T all[kWarpSize];
  T& operator[](unsigned thread) { return all[thread]; }
  const T& operator[](unsigned thread) const { return all[thread]; }
};

template <class Body>
void each_thread(Body body) {
  for (unsigned t = 0; t < kWarpSize; ++t) body(t);
}

template <class T, class Make, unsigned... t>
PerThread<T> gather(Make make, std::integer_sequence<unsigned, t...> /*threads*/) {
  return {{make(t)...}};
}

template <class T, class Make>
PerThread<T> per_thread(Make make) {
  return gather<T>(make, std::make_integer_sequence<unsigned, kWarpSize>());
}

inline void synchronize_warp() {}

template <class Test>
uint32_t ballot(Test test) {
  uint32_t threads = 0;
  each_thread([&](unsigned t) { threads |= uint32_t{test(t)} << t; });
  return threads;
}

template <class Source>
PerThread<uint32_t> shuffle(const PerThread<uint32_t>& x, Source source) {
  PerThread<uint32_t> moved;
  each_thread([&](unsigned t) { moved[t] = x[source(t) % kWarpSize]; });
  return moved;
}

inline PerThread<uint32_t> butterfly(const PerThread<uint32_t>& x, unsigned bit) {
  return shuffle(x, [&](unsigned t) { return t ^ bit; });
}

inline uintptr_t value_in(unsigned thread, const PerThread<uintptr_t>& x) { return x[thread]; }

inline unsigned first_thread(uint32_t threads) { return __builtin_ctz(threads); }

inline int greatest_of(const PerThread<int>& x) { return std::ranges::max(x.all); }

#endif

}  // namespace manylane::gpu
