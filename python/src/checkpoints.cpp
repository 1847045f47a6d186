#include <manylane/arrays.h>

#include <deque>

#include "algorithm.hpp"
#include "array.hpp"
#include "bindings.hpp"

namespace manylane::python {
namespace {

// Each entry is a tuple of a name, a type, a shape, an Array and the Options of its place.
nb::object hash_arrays(const Algorithm& algorithm, const nb::list& entries,
                       const Options& options) {
  std::deque<std::vector<uint64_t>> shapes;
  std::vector<manylane_array> arrays;
  for (const nb::handle entry : entries) {
    std::vector<uint64_t>& shape = shapes.emplace_back();
    for (const nb::handle length : entry[2]) shape.push_back(size_argument(length, "a length"));
    const auto& view = nb::cast<const Array&>(entry[3]);
    arrays.push_back({Bytes(entry[0], "a name").span(),
                      text_argument(entry[1], "a type"),
                      shape.data(),
                      shape.size(),
                      {view.bytes(), view.size()},
                      nb::cast<const Options&>(entry[4]).get()});
  }
  const size_t size = algorithm.digest_size();
  nb::object digest = blank_bytes(size);
  uint8_t* output = contents(digest);
  run([&] {
    return manylane_hash_arrays(algorithm.get(), arrays.data(), arrays.size(), output, size,
                                options.get());
  });
  return digest;
}

}  // namespace

void bind_checkpoints(nb::module_& module) {
  module.def("array_type_size", &manylane_array_type_size);
  module.def("hash_arrays", &hash_arrays);
}

}  // namespace manylane::python
