// Runs hash jobs on the back end that the options pick. Their buffers lie at options.place.
// Work in device memory is queued on its stream. All other work is done when these return.
#pragma once

#include "runtime/options.hpp"
#include "support/secret.hpp"

namespace manylane::runtime {

// A job whose start state may be as good as a key.
struct KeyedJob : HashJob {
  ~KeyedJob() { wipe(&start, sizeof start); }
};

// Throws MANYLANE_ERROR_OFFSETS unless the offsets are in order and in range. `run` assumes that
// they are. `what` names the batch in the message.
void check_offsets(const Messages& messages, const char* what, const Options& options);

void run(const HashJob& job, const Options& options);
void run(const Pbkdf2Job& job, const Options& options);

}  // namespace manylane::runtime
