// Checks of how a call's batches and its output fit together.
#pragma once

#include "api/boundary.hpp"

namespace manylane::api {

// Results are written while later items are still to be read.
void require_apart(const Messages& batch, const char* name, Bytes output,
                   const runtime::Options& options);

void require_pairs(const Messages& a, const char* a_name, const Messages& b, const char* b_name);

// An output of `size` bytes, for `count` results of `each` bytes. `what` names them.
Bytes checked_results(const char* what, size_t count, size_t each, const void* output, size_t size,
                      const runtime::Options& options);

}  // namespace manylane::api
