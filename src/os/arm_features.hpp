// On ARM, only the system can say which extensions the processor has.
#pragma once

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace manylane::os {

inline bool has_arm_sha3() {
#if defined(__aarch64__) && defined(__linux__)
  return (getauxval(AT_HWCAP) & HWCAP_SHA3) != 0;
#elif defined(__ARM_FEATURE_SHA3)
  return true;
#else
  return false;
#endif
}

}  // namespace manylane::os
