#include <manylane/files.h>
#include <manylane/pipo.h>

#include <string>
#include <vector>

#include "algorithm.hpp"
#include "bindings.hpp"

namespace manylane::python {
namespace {

// A path, or a descriptor given as an int.
class Endpoint {
 public:
  explicit Endpoint(nb::handle file) {
    if (PyLong_Check(file.ptr()) && !PyBool_Check(file.ptr())) {
      endpoint_.descriptor = PyObject_AsFileDescriptor(file.ptr());
      if (endpoint_.descriptor < 0) throw nb::python_error();
    } else {
      path_ = path_argument(file);
      endpoint_.path = PyBytes_AsString(path_.ptr());
    }
  }

  const manylane_endpoint* get() const { return &endpoint_; }

 private:
  nb::object path_;
  manylane_endpoint endpoint_{};
};

nb::object hash_file(const Algorithm& algorithm, nb::handle file, const Options& options,
                     nb::handle progress) {
  const Endpoint source(file);
  const size_t size = algorithm.digest_size();
  nb::object digest = blank_bytes(size);
  uint8_t* output = contents(digest);
  run(
      [&] {
        const manylane_endpoint& at = *source.get();
        return at.path != nullptr
                   ? manylane_hash_file(algorithm.get(), at.path, output, size, options.get())
                   : manylane_hash_descriptor(algorithm.get(), at.descriptor, output, size,
                                              options.get());
      },
      progress);
  return digest;
}

// Gathers results without the GIL, up to the first failure.
struct FileResults {
  static int add(void* user, const manylane_file_result* result) {
    auto& results = *static_cast<FileResults*>(user);
    if (result->status == MANYLANE_OK) {
      results.paths.emplace_back(result->path);
      results.digests.insert(results.digests.end(), result->digest,
                             result->digest + result->digest_size);
      return 0;
    }
    results.message = result->message;
    results.os_error = result->os_error;
    results.status = result->status;
    return 1;
  }

  std::vector<std::string> paths;
  std::vector<uint8_t> digests;
  manylane_status status = MANYLANE_OK;
  std::string message;
  int os_error = 0;
};

nb::dict hash_files(const Algorithm& algorithm, const nb::list& files, bool recursive,
                    const Options& options, nb::handle progress) {
  std::vector<nb::bytes> encoded;
  std::vector<const char*> paths;
  for (const nb::handle file : files) {
    paths.push_back(encoded.emplace_back(path_argument(file)).c_str());
  }
  FileResults results;
  run(
      [&] {
        const manylane_status status = manylane_hash_files(
            algorithm.get(), paths.data(), paths.size(), recursive ? MANYLANE_FILES_RECURSIVE : 0,
            FileResults::add, &results, options.get());
        return results.status == MANYLANE_OK ? status : MANYLANE_OK;
      },
      progress);
  if (results.status != MANYLANE_OK) {
    fail(results.status, results.message.c_str(), results.os_error);
  }
  nb::dict digests;
  const size_t size = algorithm.digest_size();
  for (size_t i = 0; i < results.paths.size(); ++i) {
    digests[path_string(results.paths[i].c_str())] = nb::bytes(&results.digests[i * size], size);
  }
  return digests;
}

nb::bytes read_key_file(nb::handle file) {
  const nb::bytes path = path_argument(file);
  const char* name = path.c_str();
  return copy_of(run_for_handle<LibraryBytes>(
      [&](manylane_bytes** key) { return manylane_key_file_read(name, key); }));
}

void generate_key_file(nb::handle file, size_t key_size) {
  const nb::bytes path = path_argument(file);
  const char* name = path.c_str();
  run([&] { return manylane_key_file_generate(name, key_size); });
}

template <auto crypt>
void crypt_file(nb::handle key, nb::handle source, nb::handle target, const Options& options,
                nb::handle progress) {
  const Bytes secret(key, "key");
  const Endpoint input(source), output(target);
  run([&] { return crypt(secret.data(), secret.size(), input.get(), output.get(), options.get()); },
      progress);
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("hash_file", &hash_file, nb::arg("algorithm"), any("file"), nb::arg("options"),
             any("progress"));
  module.def("hash_files", &hash_files, nb::arg("algorithm"), nb::arg("files"),
             nb::arg("recursive"), nb::arg("options"), any("progress"));
  module.def("read_key_file", &read_key_file, any("file"));
  module.def("generate_key_file", &generate_key_file, any("file"), nb::arg("key_size"));
  for (const auto& [name, function] :
       {std::pair{"encrypt_file", &crypt_file<manylane_encrypt_file>},
        std::pair{"decrypt_file", &crypt_file<manylane_decrypt_file>}}) {
    module.def(name, function, any("key"), any("source"), any("target"), nb::arg("options"),
               any("progress"));
  }
}

}  // namespace manylane::python
