// Listing everything below a folder.
#pragma once

#include "engine/progress.hpp"
#include "files/entry.hpp"

namespace manylane::files {

// A name that a walk leaves out. Its folder is known by identity, since many paths may lead there.
struct Omission {
  dev_t device;
  ino_t inode;
  std::string name;
};

// Omits `path`, and what it leads to if it is a link.
std::vector<Omission> omissions_for(const std::string& path);

// Spares a caller the entries that it has already. It is asked on several threads, perhaps twice
// for one entry, and never about a folder or a failure.
using IsKnown = FunctionRef<bool(const Entry&)>;
inline constexpr auto kNoneKnown = [](const Entry& /*entry*/) { return false; };

// Gives the path and type of each name, and each link's target, sorted by path. A folder is
// there only if it is empty, or has a failure. If `folder` itself cannot be listed, this throws
// under `name`. It follows no link and opens only folders.
std::vector<Entry> walk(int folder, std::string_view name, std::span<const Omission> omissions,
                        engine::Progress& progress, const engine::Options& options,
                        IsKnown is_known = kNoneKnown);

}  // namespace manylane::files
