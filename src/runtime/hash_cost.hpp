// Rough times of one block, for choosing between processors. A factor of two does no harm.
#pragma once

#include "kernels/contract.hpp"

namespace manylane::runtime {

struct BlockSeconds {
  double cpu;         // in full lanes of 256 bits
  double cpu_serial;  // of one message
  double gpu;         // on a full GPU
  double gpu_serial;
};

inline BlockSeconds block_seconds(const Scheme& scheme) {
  if (scheme.primitive == Primitive::lsh256) return {70e-9, 130e-9, 0.09e-9, 1.6e-6};
  if (scheme.primitive == Primitive::lsh512) return {125e-9, 160e-9, 0.3e-9, 4.5e-6};
  const double part = scheme.rounds / 24.0;
  return {115e-9 * part, 320e-9 * part, 0.26e-9 * part, 4.4e-6 * part};
}

}  // namespace manylane::runtime
