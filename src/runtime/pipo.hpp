// Runs PIPO jobs on the back end that the options pick. Their buffers lie at options.place, except
// that the key of a PipoJob and the key and state of a PipoChainJob always lie on the host.
// Whatever is staged on the way is wiped.
#pragma once

#include <optional>

#include "kernels/pipo/contract.hpp"
#include "runtime/options.hpp"
#include "runtime/progress.hpp"

namespace manylane::runtime {

void run(const PipoJob& job, const Options& options);

// Waits for the stream, since the state comes back.
void run(const PipoChainJob& job, const Options& options);

// Takes one packet, which has a key and room for a tag, through the mode in pieces, and returns its
// verdict. A cancellation must leave its input as it was.
using RunLongPacket = bool (*)(const PipoPacketJob& job, size_t packet, const CpuBackend& cpu,
                               Progress& progress);

// If it throws, a packet in host memory that is done in place has either its result and the
// verdict 1, or its input and the verdict 0. The other verdicts and results are zero.
void run(const PipoPacketJob& job, RunLongPacket run_long, const Options& options);

// The first packet with the key and nonce of an earlier one. Keys are compared by value. In GPU
// memory, this waits for the stream.
//
// For CTR, it is some packet that would use a counter of an earlier one with its key. That search
// runs on the host, wherever the packets lie. On a device, their keys and counters are strided.
std::optional<size_t> first_repeated_nonce(const PipoPacketJob& job, const Options& options);

}  // namespace manylane::runtime
