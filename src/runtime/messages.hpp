// Measuring batches in host memory, and moving them to a GPU.
#pragma once

#include "runtime/work.hpp"

namespace manylane::runtime {

// From the start of the first message to the end of the first piece of the last. Not for spans.
Bytes extent(const Messages& messages);

size_t total_size(const Messages& messages);
size_t longest_size(const Messages& messages);

// How many of the first messages fit in `size` bytes on a device, with `extra` bytes more for each.
size_t count_that_fits(const Messages& messages, size_t extra, size_t size);

// The same messages in device memory, without the gaps between them. Takes up to two buffers.
Messages upload(const Messages& messages, Transfer& transfer);

// Copies `size` bytes of message i, from its byte `offset` on.
void read_message(const Messages& messages, size_t i, size_t offset, uint8_t* to, size_t size);

}  // namespace manylane::runtime
