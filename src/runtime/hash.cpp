#include "runtime/hash.hpp"

#include <string>

#include "runtime/buffer.hpp"
#include "runtime/hash_work.hpp"
#include "support/error.hpp"

namespace manylane::runtime {
namespace {

template <class Offset>
size_t first_bad_offset(const Messages& messages) {
  const auto* const offsets = static_cast<const Offset*>(messages.index);
  // No early exit, so that the usual case vectorises.
  Offset disorder = offsets[0] < 0 ? 1 : 0;
  for (size_t i = 0; i < messages.count; ++i) disorder |= offsets[i + 1] < offsets[i] ? 1 : 0;
  if (disorder == 0 && static_cast<size_t>(offsets[messages.count]) <= messages.size) {
    return gpu::OffsetReport::kNone;
  }
  size_t i = 0;
  while (i + 1 < messages.count && offsets_are_sound(offsets + i, messages.size)) ++i;
  return i;
}

template <class Offset>
void check_offsets_of(const Messages& messages, const char* what, const Options& options) {
  const size_t bad =
      options.on_device()
          ? gpu::inspect_offsets(messages, gpu::OffsetReport::kNone, 0, options.place).first_bad
          : first_bad_offset<Offset>(messages);
  if (bad == gpu::OffsetReport::kNone) return;
  Offset pair[2];
  copy(pair, static_cast<const Offset*>(messages.index) + bad, sizeof pair, options);
  const std::string fault = pair[1] < pair[0]
                                ? "offsets must not decrease"
                                : "the data has " + std::to_string(messages.size) + " bytes";
  throw Error(MANYLANE_ERROR_OFFSETS, std::string(what) + ": item " + std::to_string(bad) +
                                          " runs from offset " + std::to_string(pair[0]) + " to " +
                                          std::to_string(pair[1]) + ", but " + fault);
}

}  // namespace

void check_offsets(const Messages& messages, const char* what, const Options& options) {
  if (messages.count == 0) return;
  if (messages.layout == Layout::offsets32) check_offsets_of<int32_t>(messages, what, options);
  if (messages.layout == Layout::offsets64) check_offsets_of<int64_t>(messages, what, options);
}

void run(const HashJob& job, const Options& options) {
  if (job.messages.count == 0) return;
  if (options.on_device()) return run_on_device(job, options);
  if (job.messages.layout == Layout::interleaved) return run_interleaved(job, options);
  run(HashWork(job), options);
}

}  // namespace manylane::runtime
