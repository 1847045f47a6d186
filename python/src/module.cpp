// manylane._core: the C API, for the package's Python code. Only `new` and `Hash` are public.
#include <manylane/hash.h>

#include "bindings.hpp"
#include "bytes.hpp"

namespace manylane::python {
namespace {

template <auto name_at>
nb::list all_names() {
  nb::list names;
  for (size_t index = 0; name_at(index) != nullptr; ++index) names.append(name_at(index));
  return names;
}

void check_backend(nb::handle name) {
  const char* text = text_argument(name, "backend");
  run([&] { return manylane_backend_check(text); });
}

nb::list gpus() {
  nb::list found;
  for (size_t index = 0;; ++index) {
    const manylane_gpu* gpu = nullptr;
    run([&] { return manylane_gpu_info(index, &gpu); });
    if (gpu == nullptr) return found;
    found.append(nb::make_tuple(gpu->device, gpu->name,
                                nb::make_tuple(gpu->compute_major, gpu->compute_minor),
                                gpu->multiprocessors, gpu->memory_size));
  }
}

bool equal(nb::handle a, nb::handle b) {
  const Bytes first(a, "a"), second(b, "b");
  return first.size() == second.size() &&
         manylane_equal(first.data(), second.data(), first.size()) == 1;
}

template <auto call>
void run_with(const Options& options) {
  run([&] { return call(options.get()); });
}

void bind_core(nb::module_& module) {
  module.attr("HOST") = MANYLANE_HOST;
  module.attr("VERSION") = manylane_version();
  module.attr("FORCE") = unsigned{MANYLANE_FORCE};
  module.attr("CACHED") = unsigned{MANYLANE_CACHED};
  module.attr("LINKS_KEEP") = unsigned{MANYLANE_LINKS_KEEP};
  module.attr("LINKS_FOLLOW") = unsigned{MANYLANE_LINKS_FOLLOW};
  module.attr("UNCHECKED_NONCES") = unsigned{MANYLANE_UNCHECKED_NONCES};
  nb::class_<Options>(module, "Options")
      .def(nb::init<nb::handle, nb::handle, nb::handle, int, uintptr_t, unsigned>(), any("backend"),
           any("threads"), any("gpu_budget") = nb::none(), nb::arg("device") = MANYLANE_HOST,
           nb::arg("stream") = 0, nb::arg("flags") = 0);
  module.def("algorithm_names", &all_names<manylane_algorithm_list>);
  module.def("slh_dsa_names", &all_names<manylane_slh_dsa_list>);
  module.def("backend_names", &all_names<manylane_backend_list>);
  module.def("check_backend", &check_backend, any("name"));
  module.def("gpus", &gpus);
  module.def("gpu_trim", [] {
    const WithoutGil released;
    manylane_gpu_trim();
  });
  module.def("gpu_wait", &run_with<manylane_gpu_wait>);
  module.def("selftest", &run_with<manylane_selftest>);
  module.def("equal", &equal, any("a"), any("b"));
}

void bind_all(nb::module_& module) {
  nb::set_leak_warnings(false);  // the algorithms that new() remembers are kept until the exit
  bind_core(module);
  bind_array(module);
  bind_batch(module);
  bind_arrow_export(module);
  bind_hashing(module);
  bind_hash_object(module);
  bind_files(module);
  bind_seal(module);
  bind_checkpoints(module);
  bind_kdf(module);
  bind_merkle(module);
  bind_rows(module);
  bind_pipo(module);
  bind_slh_dsa(module);
}

}  // namespace
}  // namespace manylane::python

NB_MODULE(_core, module) { manylane::python::bind_all(module); }
