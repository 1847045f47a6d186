// What the GPU back end supplies for PIPO, on the terms of gpu.hpp.
#pragma once

#include "kernels/gpu.hpp"
#include "kernels/pipo/nonce_table.hpp"

namespace manylane::gpu {

enum class PipoForm : uint8_t { fastest, byte_sliced };

// Every pointer of a job, those to keys and states included, is into the stream's device.
void launch(const PipoJob& job, Stream stream, PipoForm form = PipoForm::fastest);
void launch(const PipoChainJob& job, Stream stream);
void launch(const PipoPacketJob& job, Stream stream);
void launch(const pipo::NonceSearchJob& job, Stream stream);
void launch(const pipo::CounterSearchJob& job, Stream stream);

}  // namespace manylane::gpu
