// New files that may be missing ones, moved and changed. Taking such a file for an unrelated one
// would seal its damage under the new name.
#pragma once

#include "archive/state/state.hpp"

namespace manylane::archive {

struct Relatives {
  const Entry* missing;
  const Entry* added;
};

// A pair shares a piece, or two of its name, its size and its recorded time. Each file that has
// relatives is in a pair, though not with all of them: a series of scans may have thousands.
std::vector<Relatives> find_relatives(std::span<const Entry* const> missing,
                                      std::span<const Entry* const> added, const State& state);

}  // namespace manylane::archive
