// Apache Arrow's C interface, as Python objects hand it over in capsules.
#pragma once

#include <manylane/arrow.h>

#include <functional>
#include <vector>

#include "call.hpp"

namespace manylane::python {

template <class Struct>
inline constexpr const char* capsule_name = "arrow_array_stream";
template <>
inline constexpr const char* capsule_name<ArrowSchema> = "arrow_schema";
template <>
inline constexpr const char* capsule_name<ArrowArray> = "arrow_array";

using ArrowChunks = std::vector<std::shared_ptr<ArrowArray>>;
using SchemaReader = std::function<void(const std::shared_ptr<ArrowSchema>&)>;

// The chunks of a column that are not empty. `read_schema` comes first, and may refuse the column.
ArrowChunks read_chunks(nb::handle column, const char* name, const SchemaReader& read_schema);

// A row of a binary_view or string_view column.
struct ArrowView {
  static constexpr int32_t inline_size = 12;  // up to this, the value itself follows its size

  int32_t size, prefix, buffer, offset;
};

// Frees a structure that was made with `new`, and what it describes unless that has been moved out.
template <class Struct>
void dispose(Struct* item) {
  if (item->release != nullptr) item->release(item);
  delete item;
}

}  // namespace manylane::python
