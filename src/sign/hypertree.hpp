// The steps of SLH-DSA's trees, in the order of FIPS 205: WOTS+, XMSS, the hypertree and FORS.
// kernels/slh_dsa has a header for each, which says what the steps' items are.
#pragma once

#include "kernels/slh_dsa/batch.hpp"
#include "runtime/options.hpp"

namespace manylane::sign {

// Does the batch's task. Its inputs and its output lie at options.place.
void run_batch(const slh_dsa::Batch& batch, const runtime::Options& options);

}  // namespace manylane::sign
