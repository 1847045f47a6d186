// Reading the files of a sealed folder: each one's digest, and those of its pieces.
#pragma once

#include "files/reading.hpp"

namespace manylane::files {

// The pieces' digests come free with one algorithm only.
bool needs_second_pass(std::string_view algorithm);

// It follows no link, and calls `check` on each entry as soon as that is complete. An entry may
// come with the digest that it is expected to have: if it has it, its pieces may be left out.
// Returns the bytes that its progress counted.
uint64_t read_contents(int folder, const modes::Algorithm& algorithm, Entries entries,
                       FunctionRef<void(const Entry&)> check, const engine::Options& options);

}  // namespace manylane::files
