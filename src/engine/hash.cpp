#include "engine/hash.hpp"

#include <string>

#include "engine/buffer.hpp"
#include "engine/hash_interleaved.hpp"
#include "engine/hash_on_device.hpp"
#include "engine/hash_work.hpp"
#include "support/error.hpp"

namespace manylane::engine {
namespace {

template <class Offset>
size_t first_bad_offset(const Messages& messages) {
  const auto* const offsets = static_cast<const Offset*>(messages.index);
  // No early exit, so that the usual case vectorises.
  Offset disorder = offsets[0] < 0 ? 1 : 0;
  for (size_t i = 0; i < messages.count; ++i) disorder |= offsets[i + 1] < offsets[i] ? 1 : 0;
  if (disorder == 0 && static_cast<size_t>(offsets[messages.count]) <= messages.size) {
    return gpu::Survey::kNone;
  }
  size_t i = 0;
  while (i + 1 < messages.count && offsets_are_sound(offsets + i, messages.size)) ++i;
  return i;
}

template <class Offset>
void check_offsets_of(const Messages& messages, const char* what, const Options& options) {
  const size_t bad = options.on_device()
                         ? gpu::survey(messages, gpu::Survey::kNone, 0, options.place).first_bad
                         : first_bad_offset<Offset>(messages);
  if (bad == gpu::Survey::kNone) return;
  Offset pair[2];
  copy(pair, static_cast<const Offset*>(messages.index) + bad, sizeof pair, options);
  const std::string fault = pair[1] < pair[0]
                                ? "offsets must not decrease"
                                : "the data has " + std::to_string(messages.size) + " bytes";
  throw Error(MANYLANE_ERROR_OFFSETS, std::string(what) + ": item " + std::to_string(bad) +
                                          " runs from offset " + std::to_string(pair[0]) + " to " +
                                          std::to_string(pair[1]) + ", but " + fault);
}

void absorb_on_gpu(const Scheme& scheme, State& state, const uint8_t* data, size_t blocks,
                   const Options& options) {
  const Buffer end(sizeof(State), options);
  const KeyedJob job{{.scheme = scheme,
                      .start = state,
                      .messages = Messages::one(data, blocks * scheme.block_size),
                      .ends = end.data<State>()}};
  run(job, options);
  copy(&state, end.data(), sizeof(State), options);
}

}  // namespace

void check_offsets(const Messages& messages, const char* what, const Options& options) {
  if (messages.count == 0) return;
  if (messages.layout == Layout::offsets32) check_offsets_of<int32_t>(messages, what, options);
  if (messages.layout == Layout::offsets64) check_offsets_of<int64_t>(messages, what, options);
}

bool uses_gpu(const HashJob& job, const Options& options) {
  if (options.needs_gpu()) return true;
  return job.messages.count != 0 && uses_gpu(HashWork(job).cost(0, job.messages.count), options);
}

void run(const HashJob& job, const Options& options) {
  if (job.messages.count == 0) return;
  if (options.on_device()) return run_on_device(job, options);
  if (job.messages.layout == Layout::interleaved) return run_interleaved(job, options);
  run(HashWork(job), options);
}

void absorb(const Scheme& scheme, State& state, const uint8_t* data, size_t blocks,
            const Options& options) {
  if (blocks == 0) return;
  if (options.needs_gpu()) return absorb_on_gpu(scheme, state, data, blocks, options);
  options.backend.cpu->single->absorb(scheme, state, data, blocks);
}

}  // namespace manylane::engine
