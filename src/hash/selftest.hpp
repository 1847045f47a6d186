#pragma once

#include "runtime/options.hpp"
#include "support/error.hpp"

namespace manylane::hash {

// Checks every kind of hashing kernel on the one processor that the options name. Throws
// MANYLANE_ERROR_SELFTEST, with the back end, algorithm and lane of the first wrong answer.
void selftest(const runtime::Options& options);

Error wrong_answer(const runtime::Options& options, const std::string& algorithm,
                   const std::string& what);

}  // namespace manylane::hash
