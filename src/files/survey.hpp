// Asking the file system about many entries at once, within the limit on descriptors.
#pragma once

#include "engine/progress.hpp"
#include "files/entry.hpp"

namespace manylane::files {

// Makes room to open them side by side. It is cheap only before the first thread starts.
void prepare_to_open(size_t files, const engine::Options& options);

// Shares jobs that each hold a folder open between threads. One that returns false lacked a
// descriptor, and gets a last try with the others' closed.
void share_opening(size_t jobs, engine::Progress& progress, const engine::Options& options,
                   FunctionRef<bool(size_t job, bool is_last_try)> attempt);

// A thread takes this many entries at a time to ask for their status.
inline constexpr size_t kStatusGroup = 256;

// Fills in the type, the size and the stamp, or else the failure, of each entry that has none yet.
void survey(Entries entries, Root root, engine::Progress& progress, const engine::Options& options);

}  // namespace manylane::files
