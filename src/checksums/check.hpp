// Checking files against a checksum list.
#pragma once

#include <manylane/files.h>

#include "runtime/options.hpp"
#include "support/function_ref.hpp"

namespace manylane::checksums {

using OnResult = FunctionRef<void(const manylane_check_result&)>;

// See manylane_list_check.
void check_list(const char* list, const char* algorithm, manylane_parameters parameters,
                unsigned flags, OnResult report, const runtime::Options& options);

}  // namespace manylane::checksums
