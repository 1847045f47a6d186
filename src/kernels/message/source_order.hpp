#pragma once

// The one-message kernels are bound by latency, and list their operations in the order in which
// they become ready. GCC 12 regroups them by expression, which costs Zen 3 up to 12%.
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__clang__)
#define MANYLANE_IN_SOURCE_ORDER \
  __attribute__((optimize("no-tree-reassoc", "no-tree-ter", "no-schedule-insns2")))
#else
#define MANYLANE_IN_SOURCE_ORDER
#endif
