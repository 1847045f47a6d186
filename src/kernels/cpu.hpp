// The table of CPU back ends.
#pragma once

#include <span>

#include "kernels/contract.hpp"

namespace manylane {

struct CpuBackend {
  const char* name;
  const char* needs;  // for a message: "AVX-512 F, VL, BW and DQ"
  bool (*usable)();
  const LaneKernels* lanes;
  const MessageKernels* single;
  const PipoKernels* pipo;
  bool only_emulated = false;  // never yet run on its hardware, so checked at first use

  [[nodiscard]] size_t lanes_for(Primitive primitive) const {
    return lanes->lanes[static_cast<size_t>(primitive)];
  }

  // Of 64 bits. Keccak has more lanes than this where it is bit-sliced.
  [[nodiscard]] size_t words_in_register() const { return lanes_for(Primitive::lsh512); }
};

// The rows of this build, from the slowest to the fastest. Rows may share a name, as with and
// without GFNI: the name then stands for the last usable one.
std::span<const CpuBackend> cpu_backends();

}  // namespace manylane
