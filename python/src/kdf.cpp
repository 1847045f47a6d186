#include <manylane/kdf.h>

#include "algorithm.hpp"
#include "batch.hpp"
#include "bindings.hpp"

namespace manylane::python {
namespace {

// A function with the length of its keys. Each row has a key, a salt, and an info or context.
class Kdf {
 public:
  enum class Kind : uint8_t { hkdf, hkdf_expand, kbkdf };

  static Kdf hkdf(nb::handle name, nb::handle length, bool expand_only) {
    return {expand_only ? Kind::hkdf_expand : Kind::hkdf, name, length, {}};
  }

  static Kdf kbkdf(nb::handle name, nb::handle length, nb::handle label, nb::handle counter_size,
                   nb::handle length_size, bool raw) {
    Kdf kdf(Kind::kbkdf, name, length,
            {.counter_size = size_argument(counter_size, "counter_size", 1),
             .length_size = size_argument(length_size, "length_size", 1),
             .raw = raw ? 1 : 0});
    kdf.label_owner_ = nb::borrow(label);
    kdf.label_ = Bytes(label, "label");
    kdf.parameters_.label = kdf.label_.span();
    return kdf;
  }

  size_t length() const { return length_; }

  nb::object derive_one(nb::handle key, nb::handle salt, nb::handle info,
                        const Options& options) const {
    const Bytes secret(key, "key"), salt_bytes(salt, "salt");
    const Bytes info_bytes(info, kind_ == Kind::kbkdf ? "context" : "info");
    const auto one = [](const Bytes& bytes) {
      return manylane_batch_strided(bytes.data(), bytes.size(), 0, 1);
    };
    nb::object result = blank_bytes(length_);
    uint8_t* output = contents(result);
    run_sized(length_ + secret.size() + salt_bytes.size() + info_bytes.size() + label_.size(), [&] {
      return call(one(secret), one(salt_bytes), one(info_bytes), output, length_, options.get());
    });
    return result;
  }

  void derive(Batch& keys, Batch& salts, Batch& infos, const Array& results,
              const Options& options) const {
    const manylane_batch each_key = keys.whole(), each_salt = salts.whole();
    const manylane_batch each_info = infos.whole();
    uint8_t* output = results.bytes();
    run([&] {
      return call(each_key, each_salt, each_info, output, results.size(), options.get());
    });
  }

 private:
  Kdf(Kind kind, nb::handle name, nb::handle length, const manylane_kbkdf_parameters& parameters)
      : kind_(kind),
        hash_owner_(find_algorithm(name, {}, {}, {})),
        hash_(nb::cast<const Algorithm&>(hash_owner_).get()),
        length_(size_argument(length, "length", 1)),
        parameters_(parameters) {
    // An empty batch refuses a length past the limit, before any memory is set aside for it.
    check(call({}, {}, {}, nullptr, 0, nullptr));
  }

  manylane_status call(manylane_batch keys, manylane_batch salts, manylane_batch infos,
                       uint8_t* output, size_t size, const manylane_options* options) const {
    switch (kind_) {
      case Kind::hkdf:
        return manylane_hkdf_batch(hash_, &keys, &salts, &infos, length_, output, size, options);
      case Kind::hkdf_expand:
        return manylane_hkdf_expand_batch(hash_, &keys, &infos, length_, output, size, options);
      default:
        return manylane_kbkdf_batch(hash_, &parameters_, &keys, &infos, length_, output, size,
                                    options);
    }
  }

  Kind kind_;
  nb::object hash_owner_;
  const manylane_algorithm* hash_;
  size_t length_;
  manylane_kbkdf_parameters parameters_;
  nb::object label_owner_;
  Bytes label_;
};

// The library locks it, and never waits for the GIL under that lock.
class Drbg {
 public:
  Drbg(bool is_hmac, nb::handle name, nb::handle entropy, nb::handle nonce, nb::handle personal,
       const Options& options) {
    const Algorithm hash(name);
    const Bytes secret = Bytes::optional(entropy, "entropy");
    const Bytes once = Bytes::optional(nonce, "nonce"), own(personal, "personal");
    const manylane_drbg_seed seed{secret.span(), once.span(), own.span()};
    handle_ = run_for_handle<decltype(handle_)>([&](manylane_drbg** handle) {
      return manylane_drbg_new(is_hmac ? MANYLANE_HMAC_DRBG : MANYLANE_HASH_DRBG, hash.get(), &seed,
                               options.get(), handle);
    });
  }

  void reseed(nb::handle entropy, nb::handle extra) {
    const Bytes secret = Bytes::optional(entropy, "entropy"), more(extra, "extra");
    run([&] {
      return manylane_drbg_reseed(handle_.get(), secret.data(), secret.size(), more.data(),
                                  more.size());
    });
  }

  nb::object generate(nb::handle length, nb::handle extra) {
    const Bytes more(extra, "extra");
    const size_t size = size_argument(length, "length");
    nb::object result = blank_bytes(size);
    uint8_t* output = contents(result);
    run_sized(size + more.size(), [&] {
      return manylane_drbg_generate(handle_.get(), more.data(), more.size(), output, size);
    });
    return result;
  }

 private:
  Owned<manylane_drbg, manylane_drbg_free> handle_;
};

}  // namespace

void bind_kdf(nb::module_& module) {
  nb::class_<Kdf>(module, "Kdf")
      .def_static("hkdf", &Kdf::hkdf, any("name"), any("length"), nb::arg("expand_only"))
      .def_static("kbkdf", &Kdf::kbkdf, any("name"), any("length"), any("label"),
                  any("counter_size"), any("length_size"), nb::arg("raw"))
      .def_prop_ro("length", &Kdf::length)
      .def("derive_one", &Kdf::derive_one, any("key"), any("salt"), any("info"), nb::arg("options"))
      .def("derive", &Kdf::derive);
  nb::class_<Drbg>(module, "Drbg")
      .def(nb::init<bool, nb::handle, nb::handle, nb::handle, nb::handle, const Options&>(),
           nb::arg("is_hmac"), any("name"), any("entropy"), any("nonce"), any("personal"),
           nb::arg("options"))
      .def("reseed", &Drbg::reseed, any("entropy"), any("extra"))
      .def("generate", &Drbg::generate, any("length"), any("extra"));
}

}  // namespace manylane::python
