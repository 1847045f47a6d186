// Asking the file system about many entries at once, within the limit on descriptors.
#pragma once

#include "runtime/progress.hpp"
#include "scan/entry.hpp"
#include "support/function_ref.hpp"

namespace manylane::scan {

// Makes room to open them side by side. It is cheap only before the first thread starts.
void prepare_to_open(size_t files, const runtime::Options& options);

// As runtime::parallel_for, for jobs that each hold a folder open. One that returns false lacked a
// descriptor, and is run again once the others have closed theirs.
void for_each_opening(size_t jobs, runtime::Progress& progress, const runtime::Options& options,
                      FunctionRef<bool(size_t job)> attempt);

// Fills in the type, the size and the stamp of each entry that has no failure, or else gives it
// one.
void read_status(Entries entries, const os::Folder& folder, runtime::Progress& progress,
                 const runtime::Options& options);

// Gives a failure to each file that is gone, or has been written since read_status.
void check_unchanged(Entries files, const os::Folder& folder, runtime::Progress& progress,
                     const runtime::Options& options);

}  // namespace manylane::scan
