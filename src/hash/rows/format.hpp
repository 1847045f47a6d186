// The Arrow types that a row may hold.
#pragma once

#include <manylane/arrow.h>

#include "hash/rows/field.hpp"

namespace manylane::rows {

enum class Storage : uint8_t { nulls, bits, fixed, offsets32, offsets64, views };

struct Format {
  Type type;
  Storage storage = Storage::fixed;
  size_t width = 0;  // fixed
};

// For a dictionary, this is the format of its indices. Throws MANYLANE_ERROR_ARGUMENT, with words
// that are to follow a column's name, if the type is not supported.
Format format_of(const ArrowSchema& schema);

}  // namespace manylane::rows
