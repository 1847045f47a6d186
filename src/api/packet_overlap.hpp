// Finds results and verdicts of a batch of packets that would land on what the call still needs.
#pragma once

#include "kernels/pipo/contract.hpp"
#include "runtime/options.hpp"

namespace manylane::api {

// The job has at least one packet. Offsets in GPU memory are fetched if their buffers overlap.
void refuse_overlaps(const PipoPacketJob& job, const runtime::Options& options);

}  // namespace manylane::api
