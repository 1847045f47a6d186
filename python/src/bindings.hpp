// The parts of manylane._core, whose signatures are in manylane/_core.pyi.
#pragma once

#include "call.hpp"

namespace manylane::python {

void bind_array(nb::module_& module);
void bind_batch(nb::module_& module);
void bind_arrow_export(nb::module_& module);
void bind_hashing(nb::module_& module);
void bind_hash_object(nb::module_& module);
void bind_checkpoints(nb::module_& module);
void bind_kdf(nb::module_& module);
void bind_merkle(nb::module_& module);
void bind_rows(nb::module_& module);
void bind_pipo(nb::module_& module);
void bind_files(nb::module_& module);
void bind_seal(nb::module_& module);
void bind_slh_dsa(nb::module_& module);

// A parameter that takes any object, None included, and is checked by name where it is used.
inline auto any(const char* name) { return nb::arg(name).none(); }

}  // namespace manylane::python
