// A part of a file, mapped into memory so that it can be hashed with no copy.
#pragma once

#include <memory>

#include "os/file.hpp"
#include "support/function_ref.hpp"

namespace manylane::os {

// The first byte. The last owner unmaps it.
using Mapping = std::shared_ptr<const uint8_t>;

// A page that cannot be read raises SIGBUS, so the first call installs a handler, which passes all
// other such signals on. False if the program has since replaced it, or this thread blocks it.
bool can_map_files();

// Whether mapping the bytes before `end` is faster than copying them: they are in the page cache,
// and this kernel keeps such files in large folios. With 4 KiB pages, as on tmpfs, copying wins by
// a third.
bool is_worth_mapping(const File& file, uint64_t end);

// Null if the system refuses, as it does unless `offset` is a multiple of the page size.
Mapping map_file(const File& file, uint64_t offset, size_t size);

// Calls `read`, which reads these whole pages of a mapping on this thread. False if the file has
// shrunk or has a bad sector, so that zeros stood in for its bytes.
bool guard_mapped_read(const uint8_t* pages, size_t size, FunctionRef<void()> read);

}  // namespace manylane::os
