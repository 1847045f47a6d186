// Runs SLH-DSA's batches and their steps on the back end that the options pick.
#pragma once

#include "kernels/slh_dsa/steps.hpp"
#include "runtime/options.hpp"
#include "support/function_ref.hpp"

namespace manylane::runtime {

using BatchSteps = FunctionRef<void(const slh_dsa::Batch& slice, const Options& options)>;

// Cuts a batch that has no scratch yet into slices for the cores and GPUs, and has `steps` take
// each through. Its inputs and its output lie at options.place.
void run(const slh_dsa::Batch& batch, BatchSteps steps, const Options& options);

// For `steps` to call, with the options that it is given.
void run(const slh_dsa::HashStep& step, const Options& options);
void run(const slh_dsa::CopyStep& step, const Options& options);

}  // namespace manylane::runtime
