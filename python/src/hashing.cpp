#include "algorithm.hpp"
#include "batch.hpp"
#include "bindings.hpp"

namespace manylane::python {
namespace {

PyObject* plain_algorithms = nullptr;  // a dict, which lives as long as the process

// Roughly the bytes that hashing the part takes in and puts out. A long part is not worth counting.
size_t work_size(const manylane_batch& part, size_t digest_size) {
  constexpr size_t most_rows = 64;
  if (part.count > most_rows) return SIZE_MAX;
  size_t size = 0;
  for (size_t row = 0; row < part.count; ++row) size += row_of(part, row).size + digest_size;
  return size;
}

void hash_batch(const Algorithm& algorithm, Batch& messages, const Array& digests,
                const Options& options) {
  const size_t size = algorithm.digest_size();
  if (digests.size() != messages.count * size) fail(PyExc_ValueError, "each row needs one digest");
  // Joining is serial work for every row, but a short chunk cannot keep all lanes and cores busy.
  constexpr size_t long_chunk = 16384;
  if (messages.count <= long_chunk * messages.parts.size() || messages.dictionary) messages.whole();
  uint8_t* output = digests.bytes();
  for (const manylane_batch& part : messages.parts) {
    run_sized(digests.device == MANYLANE_HOST ? work_size(part, size) : SIZE_MAX, [&] {
      return manylane_hash_batch(algorithm.get(), &part, output, part.count * size, options.get());
    });
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    output += part.count * size;
  }
}

// All of manylane.hash_batch for a list: a few short rows take less time than a few Python calls.
nb::object hash_list(const Algorithm& algorithm, nb::handle messages, const Options& options,
                     bool hex) {
  Batch batch = Batch::of_items(messages, "messages", false);
  const Array digests = Array::scratch(batch.count, algorithm.digest_size());
  hash_batch(algorithm, batch, digests, options);
  return split_rows(digests, batch, hex);
}

// The same for the rows of an array. The caller has checked that `digests` is writable and dense.
void hash_table(const Algorithm& algorithm, nb::handle table, nb::handle digests,
                const Options& options) {
  Batch batch = Batch::of_rows(Array::of_buffer(table, "messages"));
  hash_batch(algorithm, batch, Array::of_buffer(digests, "out"), options);
}

void hash_prefixed(const Algorithm& algorithm, Batch& prefixes, Batch& messages,
                   const Array& digests, const Options& options) {
  const manylane_batch each_prefix = prefixes.whole(), each_message = messages.whole();
  uint8_t* output = digests.bytes();
  run([&] {
    return manylane_hash_batch_prefixed(algorithm.get(), &each_prefix, &each_message, output,
                                        digests.size(), options.get());
  });
}

void mac_batch(const Algorithm& algorithm, Batch& keys, Batch* prefixes, Batch& messages,
               const Array& tags, const Options& options) {
  const manylane_batch each_key = keys.whole(), each_message = messages.whole();
  const manylane_batch each_prefix =
      prefixes != nullptr ? prefixes->whole() : manylane_batch_strided(nullptr, 0, 0, 1);
  uint8_t* output = tags.bytes();
  run([&] {
    return manylane_mac_batch_prefixed(algorithm.get(), &each_key, &each_prefix, &each_message,
                                       output, tags.size(), options.get());
  });
}

nb::object pbkdf2(const Algorithm& hash, nb::handle password, nb::handle salt, size_t iterations,
                  size_t length, const Options& options) {
  const Bytes password_bytes(password, "password"), salt_bytes(salt, "salt");
  nb::object key = blank_bytes(length);
  uint8_t* output = contents(key);
  run([&] {
    return manylane_pbkdf2(hash.get(), password_bytes.data(), password_bytes.size(),
                           salt_bytes.data(), salt_bytes.size(), iterations, output, length,
                           options.get());
  });
  return key;
}

void pbkdf2_batch(const Algorithm& hash, Batch& passwords, Batch& salts, size_t iterations,
                  const Array& keys, const Options& options) {
  const manylane_batch each_password = passwords.whole(), each_salt = salts.whole();
  uint8_t* output = keys.bytes();
  run([&] {
    return manylane_pbkdf2_batch(hash.get(), &each_password, &each_salt, iterations, output,
                                 keys.size(), options.get());
  });
}

}  // namespace

nb::object find_algorithm(nb::handle name, nb::handle key, nb::handle custom, nb::handle length,
                          nb::handle function_name) {
  if (given(key) || given(custom) || given(length) || given(function_name) ||
      !PyUnicode_CheckExact(name.ptr())) {
    return nb::cast(Algorithm(name, key, custom, length, function_name));
  }
  if (PyObject* known = PyDict_GetItem(plain_algorithms, name.ptr())) return nb::borrow(known);
  nb::object algorithm = nb::cast(Algorithm(name));
  constexpr Py_ssize_t most_remembered = 256;
  if (PyDict_Size(plain_algorithms) >= most_remembered) PyDict_Clear(plain_algorithms);
  nb::handle{plain_algorithms}[name] = algorithm;
  return algorithm;
}

void bind_hashing(nb::module_& module) {
  plain_algorithms = nb::dict().release().ptr();
  module.def(
      "find_algorithm",
      [](nb::handle name, nb::handle key, nb::handle custom, nb::handle length) {
        return find_algorithm(name, key, custom, length);
      },
      any("name"), any("key"), any("custom"), any("length"));
  module.def("hash_list", &hash_list);
  module.def("hash_table", &hash_table);
  nb::class_<Algorithm>(module, "Algorithm")
      .def(nb::init<nb::handle, nb::handle, nb::handle, nb::handle>(), any("name"),
           any("key") = nb::none(), any("custom") = nb::none(), any("length") = nb::none())
      .def_prop_ro("digest_size", &Algorithm::digest_size);
  module.def("size_argument", &size_argument, any("value"), nb::arg("name"), nb::arg("minimum"));
  module.def("hash_batch", &hash_batch);
  module.def("hash_prefixed", &hash_prefixed);
  module.def("mac_batch", &mac_batch, nb::arg("algorithm"), nb::arg("keys"), any("prefixes"),
             nb::arg("messages"), nb::arg("tags"), nb::arg("options"));
  module.def("pbkdf2", &pbkdf2, nb::arg("hash"), any("password"), any("salt"),
             nb::arg("iterations"), nb::arg("length"), nb::arg("options"));
  module.def("pbkdf2_batch", &pbkdf2_batch);
}

}  // namespace manylane::python
