#include <manylane/rows.h>

#include <deque>

#include "algorithm.hpp"
#include "array.hpp"
#include "arrow_abi.hpp"
#include "bindings.hpp"

namespace manylane::python {
namespace {

// What a manylane_arrow_column points at.
struct HeldColumn {
  std::shared_ptr<ArrowSchema> schema;
  ArrowChunks chunks;
  std::vector<const ArrowArray*> pointers;
};

// `named_columns` has a pair for each column: its name as bytes, and an object that exports it.
Array hash_rows(const Algorithm& algorithm, nb::handle prefix, const nb::list& named_columns,
                const Options& options) {
  const Bytes salt = Bytes::optional(prefix, "prefix");
  std::deque<HeldColumn> held;
  std::vector<manylane_arrow_column> columns;
  const auto call = [&](const Array& digests) {
    return manylane_hash_rows(algorithm.get(), salt.span(), columns.data(), columns.size(),
                              digests.data, digests.size(), options.get());
  };
  for (const nb::handle pair : named_columns) {
    const char* const name = nb::cast<nb::bytes>(pair[0]).c_str();
    HeldColumn& column = held.emplace_back();
    column.chunks = read_chunks(pair[1], name, [&](const auto& schema) { column.schema = schema; });
    for (const auto& chunk : column.chunks) column.pointers.push_back(chunk.get());
    columns.push_back({name, column.schema.get(), column.pointers.data(), 0});
  }
  // Without their chunks, the columns can be refused only for their types.
  const manylane_status status = call(Array::scratch(0, algorithm.digest_size()));
  if (status == MANYLANE_ERROR_ARGUMENT) fail(PyExc_TypeError, "%s", manylane_last_error());
  check(status);

  for (size_t i = 0; i < columns.size(); ++i) columns[i].chunk_count = held[i].chunks.size();
  size_t count = 0;
  for (const auto& chunk : held.front().chunks) count += static_cast<size_t>(chunk->length);
  Array digests = Array::scratch(count, algorithm.digest_size());
  run([&] { return call(digests); });
  return digests;
}

}  // namespace

void bind_rows(nb::module_& module) {
  module.def("hash_rows", &hash_rows, nb::arg("algorithm"), any("prefix"), nb::arg("columns"),
             nb::arg("options"));
}

}  // namespace manylane::python
