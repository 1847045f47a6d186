// A quick check of kernels that have only ever run in an emulator, before they are trusted.
#pragma once

#include "kernels/cpu.hpp"

namespace manylane::runtime {

// Holds every primitive, alone and in every lane, against the portable kernels.
bool agrees_with_portable(const CpuBackend& row);

// For a usable row of cpu_backends(). The check runs once, and only if the row needs it.
bool is_trusted(const CpuBackend& row);

}  // namespace manylane::runtime
