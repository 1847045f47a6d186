// Runs a batch of packets, whose buffers lie at options.place.
#pragma once

#include "kernels/pipo/contract.hpp"
#include "runtime/options.hpp"

namespace manylane::cipher {

// runtime/pipo.hpp says what a failure leaves behind.
void run_packets(const PipoPacketJob& job, const runtime::Options& options);

}  // namespace manylane::cipher
