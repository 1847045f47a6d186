#include "runtime/messages.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/message/serial.hpp"

namespace manylane::runtime {
namespace {

// A ragged message's offset, and its place in the order by length.
constexpr size_t kRaggedOverhead = sizeof(int64_t) + sizeof(uint32_t);

bool has_offsets(const Messages& messages) {
  return messages.layout == Layout::offsets32 || messages.layout == Layout::offsets64;
}

Messages upload_with_offsets(Messages messages, Transfer& transfer) {
  const Bytes bytes = extent(messages);
  const size_t skipped = bytes.data - messages.data;
  const size_t width = messages.layout == Layout::offsets32 ? sizeof(int32_t) : sizeof(int64_t);
  messages.index = transfer.upload(messages.index, (messages.count + 1) * width);
  // The offsets stay as they are, so the base lies before the bytes that were sent.
  const auto start = reinterpret_cast<uintptr_t>(transfer.upload(bytes.data, bytes.size));
  messages.data = reinterpret_cast<const uint8_t*>(start - skipped);  // NOLINT(*-int-to-ptr)
  messages.size = skipped + bytes.size;
  return messages;
}

// Packs the messages end to end, and gives them offsets.
Messages upload_spans(const Messages& messages, Transfer& transfer) {
  const size_t size = total_size(messages);
  const size_t index_size = (messages.count + 1) * sizeof(int64_t);
  const Transfer::Staged index = transfer.stage(index_size);
  const Transfer::Staged packed = transfer.stage(size);
  store<int64_t>(index.host, 0);
  for (size_t i = 0, offset = 0; i < messages.count; ++i) {
    const Bytes message = messages[i];
    if (message.size != 0) std::memcpy(packed.host + offset, message.data, message.size);
    offset += message.size;
    store(index.host + (i + 1) * sizeof(int64_t), static_cast<int64_t>(offset));
  }
  transfer.send(index, index_size);
  transfer.send(packed, size);
  return {.layout = Layout::offsets64,
          .count = messages.count,
          .data = packed.device,
          .size = size,
          .index = index.device};
}

Messages upload_strided(Messages messages, Transfer& transfer) {
  Bytes bytes = extent(messages);
  if (messages.stride > messages.length) {
    bytes.size = total_size(messages);
    bytes.data = transfer.upload_rows(bytes.data, messages.stride, messages.length, bytes.size);
    messages.stride = messages.length;
  } else {
    bytes.data = transfer.upload(bytes.data, bytes.size);
  }
  messages.data = bytes.data;
  messages.size = bytes.size;
  return messages;
}

Messages upload_interleaved(Messages messages, Transfer& transfer) {
  const size_t width = (messages.count - 1) * messages.stride + messages.length;
  const size_t size =
      messages.size / messages.period * width + std::min(messages.size % messages.period, width);
  messages.data = transfer.upload_rows(messages.data, messages.period, width, size);
  messages.size = size;
  messages.period = width;
  return messages;
}

}  // namespace

Bytes extent(const Messages& messages) {
  const Bytes last = messages[messages.count - 1];
  const uint8_t* const start = messages[0].data;
  return {start, static_cast<size_t>(last.data - start) + last.size};
}

size_t total_size(const Messages& messages) {
  if (messages.count == 0) return 0;
  if (has_offsets(messages)) return extent(messages).size;
  if (messages.layout == Layout::interleaved) {
    const size_t row = messages.count * messages.length;
    return messages.size / messages.period * row + std::min(messages.size % messages.period, row);
  }
  if (messages.layout == Layout::strided && messages[messages.count - 1].size == messages.length) {
    return messages.count * messages.length;
  }
  size_t total = 0;
  for (size_t i = 0; i < messages.count; ++i) total += messages[i].size;
  return total;
}

size_t longest_size(const Messages& messages) {
  const bool first_is_longest =
      messages.layout == Layout::strided || messages.layout == Layout::interleaved;
  const size_t candidates = first_is_longest ? std::min<size_t>(messages.count, 1) : messages.count;
  size_t longest = 0;
  for (size_t i = 0; i < candidates; ++i) longest = std::max(longest, messages.size_of(i));
  return longest;
}

size_t count_that_fits(const Messages& messages, size_t extra, size_t size) {
  if (messages.layout == Layout::strided || messages.layout == Layout::interleaved) {
    const size_t each = messages.layout == Layout::strided
                            ? messages.length
                            : divide_up(messages.size, messages.period) *
                                  std::max(messages.length, messages.stride);
    return std::min(messages.count, size / std::max<size_t>(each + extra, 1));
  }
  size -= std::min(size, sizeof(int64_t));
  extra += kRaggedOverhead;
  if (has_offsets(messages)) {
    // The first count that does not fit lies in (low, high].
    size_t low = 0;
    for (size_t high = std::min(messages.count, size / extra) + 1; high - low > 1;) {
      const size_t middle = low + (high - low) / 2;
      (total_size(messages.slice(0, middle)) <= size - middle * extra ? low : high) = middle;
    }
    return low;
  }
  size_t count = 0;
  for (; count < messages.count && messages[count].size + extra <= size; ++count) {
    size -= messages[count].size + extra;
  }
  return count;
}

Messages upload(const Messages& messages, Transfer& transfer) {
  switch (messages.layout) {
    case Layout::strided: return upload_strided(messages, transfer);
    case Layout::interleaved: return upload_interleaved(messages, transfer);
    case Layout::spans: return upload_spans(messages, transfer);
    default: return upload_with_offsets(messages, transfer);
  }
}

void read_message(const Messages& messages, size_t i, size_t offset, uint8_t* to, size_t size) {
  if (messages.layout == Layout::interleaved) return serial::gather(messages, i, offset, size, to);
  if (size != 0) std::memcpy(to, messages[i].data + offset, size);
}

}  // namespace manylane::runtime
