#pragma once

#include "engine/options.hpp"

namespace manylane::engine {

// Long interleaved messages in host memory advance together, in rounds of some periods each, with
// their states in between.
void run_interleaved(const HashJob& job, const Options& options);

}  // namespace manylane::engine
