// The x86 intrinsics: the compiler's own, or SIMDe's under the same names for the emulated tests.
// A kernel that must run emulated uses no inline assembly on vectors.
#pragma once

#if defined(MANYLANE_EMULATE_XOP)
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/xop.h>
// SIMDe 0.8 misnames a parameter of this alias.
#undef _mm_roti_epi8
#define _mm_roti_epi8 simde_mm_roti_epi8
#elif defined(MANYLANE_EMULATE_AVX512) || defined(MANYLANE_EMULATE_AVX512GFNI)
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#ifdef MANYLANE_EMULATE_AVX512GFNI
#include <simde/x86/gfni.h>
#endif
#elif defined(__XOP__)
#include <x86intrin.h>
#elif defined(__AVX__)
// GCC 12.2 warns of the undefined vectors in its own AVX-512 headers (GCC bug 105593).
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#elif defined(__SSSE3__)
#include <tmmintrin.h>
#else
#include <emmintrin.h>
#endif
