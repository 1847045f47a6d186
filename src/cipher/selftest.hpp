#pragma once

#include "runtime/options.hpp"

namespace manylane::cipher {

// Checks both ciphers in every lane of each PIPO kernel, on host memory.
// Throws MANYLANE_ERROR_SELFTEST.
void pipo_selftest(const runtime::Options& options);

}  // namespace manylane::cipher
