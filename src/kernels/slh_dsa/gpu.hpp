// What the GPU back end supplies for SLH-DSA, on the terms of kernels/gpu.hpp.
#pragma once

#include "kernels/gpu.hpp"
#include "kernels/slh_dsa/steps.hpp"

namespace manylane::gpu {

void launch(const slh_dsa::HashStep& step, Stream stream);
void launch(const slh_dsa::CopyStep& step, Stream stream);

}  // namespace manylane::gpu
