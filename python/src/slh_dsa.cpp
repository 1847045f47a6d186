#include <manylane/slh_dsa.h>

#include "batch.hpp"
#include "bindings.hpp"
#include "bytes.hpp"

namespace manylane::python {
namespace {

// It keeps its arguments alive.
class Signing {
 public:
  Signing(nb::handle context, nb::handle prehash, bool hashed, bool deterministic)
      : arguments_(nb::make_tuple(context, prehash)),
        context_(context, "context"),
        signing_{context_.span(), given(prehash) ? text_argument(prehash, "prehash") : nullptr,
                 hashed, deterministic} {}

  const manylane_signing* get() const { return &signing_; }

 private:
  nb::tuple arguments_;
  Bytes context_;
  manylane_signing signing_;
};

class PublicKey {
 public:
  using Handle = Owned<manylane_public_key, manylane_public_key_free>;

  explicit PublicKey(Handle handle) : handle_(std::move(handle)) {}

  static PublicKey from_bytes(nb::handle name, nb::handle raw) {
    const Bytes bytes(raw, "raw");
    return PublicKey(make_handle<Handle>(manylane_public_key_from_bytes,
                                         text_argument(name, "name"), bytes.data(), bytes.size()));
  }

  static PublicKey from_pem(nb::handle text) {
    const Bytes bytes(text, "text");
    return PublicKey(make_handle<Handle>(manylane_public_key_from_pem, bytes.data(), bytes.size()));
  }

  const manylane_public_key* get() const { return handle_.get(); }
  const char* name() const { return manylane_public_key_name(get()); }
  size_t signature_size() const { return manylane_public_key_signature_size(get()); }

  void verify(const Signing& signing, nb::handle signature, nb::handle message,
              const Options& options) const {
    const Bytes given(signature, "signature"), text(message, "message");
    run([&] {
      return manylane_slh_dsa_verify(get(), signing.get(), text.data(), text.size(), given.data(),
                                     given.size(), options.get());
    });
  }

  void verify_batch(const Signing& signing, Batch& signatures, Batch& messages,
                    const Array& verdicts, const Options& options) const {
    const manylane_batch given = signatures.whole(), texts = messages.whole();
    uint8_t* output = checked_verdicts(verdicts, messages);
    run([&] {
      return manylane_slh_dsa_verify_batch(get(), signing.get(), &texts, &given, output,
                                           options.get());
    });
  }

  static void verify_with_keys(nb::handle name, Batch& keys, const Signing& signing,
                               Batch& signatures, Batch& messages, const Array& verdicts,
                               const Options& options) {
    const char* set = text_argument(name, "name");
    const manylane_batch each_key = keys.whole(), given = signatures.whole(),
                         texts = messages.whole();
    uint8_t* output = checked_verdicts(verdicts, messages);
    run([&] {
      return manylane_slh_dsa_verify_batch_with_keys(set, &each_key, signing.get(), &texts, &given,
                                                     output, options.get());
    });
  }

 private:
  static uint8_t* checked_verdicts(const Array& verdicts, const Batch& messages) {
    if (verdicts.size() != messages.count) fail(PyExc_ValueError, "each row needs one verdict");
    return verdicts.bytes();
  }

  Handle handle_;
};

class PrivateKey {
 public:
  static PrivateKey generate(nb::handle name, nb::handle seed, const Options& options) {
    const Bytes bytes = Bytes::optional(seed, "seed");
    return make(manylane_private_key_generate, text_argument(name, "name"), bytes.data(),
                bytes.size(), options.get());
  }

  static PrivateKey from_bytes(nb::handle name, nb::handle raw, const Options& options) {
    const Bytes bytes(raw, "raw");
    return make(manylane_private_key_from_bytes, text_argument(name, "name"), bytes.data(),
                bytes.size(), options.get());
  }

  static PrivateKey from_pem(nb::handle text, const Options& options) {
    const Bytes bytes(text, "text");
    return make(manylane_private_key_from_pem, bytes.data(), bytes.size(), options.get());
  }

  const manylane_private_key* get() const { return handle_.get(); }

  PublicKey public_key() const {
    return PublicKey(make_handle<PublicKey::Handle>(manylane_private_key_public_key, get()));
  }

  nb::object sign(const Signing& signing, nb::handle message, const Options& options) const {
    const Bytes text(message, "message");
    const size_t size = public_key().signature_size();
    nb::object signature = blank_bytes(size);
    uint8_t* output = contents(signature);
    run([&] {
      return manylane_slh_dsa_sign(get(), signing.get(), text.data(), text.size(), output, size,
                                   options.get());
    });
    return signature;
  }

  void sign_batch(const Signing& signing, Batch& messages, const Array& signatures,
                  const Options& options) const {
    const manylane_batch texts = messages.whole();
    uint8_t* output = signatures.bytes();
    run([&] {
      return manylane_slh_dsa_sign_batch(get(), signing.get(), &texts, output, signatures.size(),
                                         options.get());
    });
  }

  static void sign_with_keys(const nb::tuple& keys, const Signing& signing, Batch& messages,
                             const Array& signatures, const Options& options) {
    if (keys.size() != messages.count) {
      fail(PyExc_ValueError, "there are %zu keys for %zu messages", keys.size(), messages.count);
    }
    std::vector<const manylane_private_key*> handles;
    for (nb::handle key : keys) handles.push_back(nb::cast<const PrivateKey&>(key).get());
    const manylane_batch texts = messages.whole();
    uint8_t* output = signatures.bytes();
    run([&] {
      return manylane_slh_dsa_sign_batch_with_keys(handles.data(), signing.get(), &texts, output,
                                                   signatures.size(), options.get());
    });
  }

 private:
  using Handle = Owned<manylane_private_key, manylane_private_key_free>;

  explicit PrivateKey(Handle handle) : handle_(std::move(handle)) {}

  template <class Make, class... Arguments>
  static PrivateKey make(Make constructor, Arguments... arguments) {
    return PrivateKey(run_for_handle<Handle>(
        [&](manylane_private_key** key) { return constructor(arguments..., key); }));
  }

  Handle handle_;
};

template <auto call, class Key>
nb::bytes export_key(const Key& key) {
  return copy_of(make_handle<LibraryBytes>(call, key.get()));
}

}  // namespace

void bind_slh_dsa(nb::module_& module) {
  nb::class_<Signing>(module, "Signing")
      .def(nb::init<nb::handle, nb::handle, bool, bool>(), any("context"), any("prehash"),
           nb::arg("hashed"), nb::arg("deterministic"));
  nb::class_<PublicKey>(module, "PublicKey")
      .def_static("from_bytes", &PublicKey::from_bytes, any("name"), any("raw"))
      .def_static("from_pem", &PublicKey::from_pem, any("text"))
      .def_prop_ro("name", &PublicKey::name)
      .def_prop_ro("signature_size", &PublicKey::signature_size)
      .def("to_bytes", &export_key<manylane_public_key_to_bytes, PublicKey>)
      .def("to_pem", &export_key<manylane_public_key_to_pem, PublicKey>)
      .def("verify", &PublicKey::verify, nb::arg("signing"), any("signature"), any("message"),
           nb::arg("options"))
      .def("verify_batch", &PublicKey::verify_batch)
      .def_static("verify_with_keys", &PublicKey::verify_with_keys, any("name"), nb::arg("keys"),
                  nb::arg("signing"), nb::arg("signatures"), nb::arg("messages"),
                  nb::arg("verdicts"), nb::arg("options"));
  nb::class_<PrivateKey>(module, "PrivateKey")
      .def_static("generate", &PrivateKey::generate, any("name"), any("seed"), nb::arg("options"))
      .def_static("from_bytes", &PrivateKey::from_bytes, any("name"), any("raw"),
                  nb::arg("options"))
      .def_static("from_pem", &PrivateKey::from_pem, any("text"), nb::arg("options"))
      .def("public_key", &PrivateKey::public_key)
      .def("to_bytes", &export_key<manylane_private_key_to_bytes, PrivateKey>)
      .def("to_pem", &export_key<manylane_private_key_to_pem, PrivateKey>)
      .def("sign", &PrivateKey::sign, nb::arg("signing"), any("message"), nb::arg("options"))
      .def("sign_batch", &PrivateKey::sign_batch)
      .def_static("sign_with_keys", &PrivateKey::sign_with_keys);
}

}  // namespace manylane::python
