#pragma once

#include "runtime/options.hpp"

namespace manylane::sign {

// Generates a known key, which takes chains and nodes through every lane, on host memory.
// Throws MANYLANE_ERROR_SELFTEST.
void selftest(const runtime::Options& options);

}  // namespace manylane::sign
