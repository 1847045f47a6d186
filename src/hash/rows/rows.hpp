// A digest for each row of a table in host memory.
#pragma once

#include "hash/algorithm.hpp"
#include "hash/rows/column.hpp"

namespace manylane::rows {

// There is at least one column, and all have as many rows. A MAC must have its key.
void hash_rows(const hash::Algorithm& algorithm, Bytes prefix, std::span<const Column> table,
               uint8_t* digests, const runtime::Options& options);

}  // namespace manylane::rows
