#include "api/batches.hpp"

#include "runtime/placement.hpp"

namespace manylane::api {
namespace {

using std::to_string;

bool batch_overlaps(const Messages& batch, Bytes output, const runtime::Options& options) {
  if (batch.count == 0) return false;
  if (batch.layout == Layout::strided) return overlap({batch.data, batch.size}, output);
  if (batch.layout == Layout::spans) {
    bool any = false;
    for (size_t i = 0; i < batch.count; ++i) any |= overlap(batch[i], output);
    return any;
  }
  const size_t offset_size = batch.layout == Layout::offsets32 ? sizeof(int32_t) : sizeof(int64_t);
  const Bytes offsets{static_cast<const uint8_t*>(batch.index), (batch.count + 1) * offset_size};
  if (overlap(offsets, output)) return true;
  if (!overlap({batch.data, batch.size}, output)) return false;
  // Only the first and the last offset say how much of the data is in use.
  const auto message = [&](size_t i) {
    std::vector<int64_t> storage;
    return runtime::indexed_on_host(batch.slice(i, i + 1), storage, options)[0];
  };
  const Bytes first = message(0);
  const Bytes last = message(batch.count - 1);
  return overlap({first.data, static_cast<size_t>(last.data - first.data) + last.size}, output);
}

}  // namespace

void require_apart(const Messages& batch, const char* name, Bytes output,
                   const runtime::Options& options) {
  if (!batch_overlaps(batch, output, options)) return;
  refuse_argument(std::string("the output overlaps the ") + name + ": give it a buffer of its own");
}

void require_pairs(const Messages& a, const char* a_name, const Messages& b, const char* b_name) {
  if (a.count == b.count) return;
  refuse_argument("there are " + to_string(a.count) + " " + a_name + " for " + to_string(b.count) +
                  " " + b_name);
}

Bytes checked_results(const char* what, size_t count, size_t each, const void* output, size_t size,
                      const runtime::Options& options) {
  size_t needed = 0;
  const bool too_many = __builtin_mul_overflow(count, each, &needed) || needed > PTRDIFF_MAX;
  if (too_many || size != needed) {
    refuse_argument(to_string(count) + " " + what + " of " + to_string(each) + " bytes need " +
                    (too_many
                         ? "more than memory can hold"
                         : to_string(needed) + " bytes, but the output has " + to_string(size)));
  }
  return checked_bytes(output, size, "the output", options);
}

}  // namespace manylane::api
