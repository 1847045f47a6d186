#pragma once

#include <manylane/hash.h>

#include "bytes.hpp"

namespace manylane::python {

class Algorithm {
 public:
  explicit Algorithm(nb::handle name, nb::handle key = {}, nb::handle custom = {},
                     nb::handle length = {}, nb::handle function_name = {}) {
    const Bytes key_bytes = Bytes::optional(key, "key");
    const Bytes custom_bytes = Bytes::optional(custom, "custom");
    const Bytes function_bytes = Bytes::optional(function_name, "function_name");
    const manylane_parameters parameters{
        .length = given(length) ? size_argument(length, "length", 1) : 0,
        .key = key_bytes.span(),
        .custom = custom_bytes.span(),
        .function_name = function_bytes.span()};
    handle_ = make_handle<decltype(handle_)>(
        manylane_algorithm_new, text_argument(name, "the algorithm's name"), &parameters);
  }

  explicit Algorithm(const manylane_hasher* hasher)
      : handle_(make_handle<decltype(handle_)>(manylane_hasher_algorithm, hasher)) {}

  const manylane_algorithm* get() const { return handle_.get(); }
  const char* name() const { return manylane_algorithm_name(get()); }
  size_t digest_size() const { return manylane_algorithm_digest_size(get()); }
  size_t block_size() const { return manylane_algorithm_block_size(get()); }
  bool has(unsigned trait) const { return (manylane_algorithm_traits(get()) & trait) != 0; }

 private:
  Owned<manylane_algorithm, manylane_algorithm_free> handle_;
};

// An Algorithm as a Python object. Those that have no parameter but their name are remembered.
nb::object find_algorithm(nb::handle name, nb::handle key, nb::handle custom, nb::handle length,
                          nb::handle function_name = {});

}  // namespace manylane::python
