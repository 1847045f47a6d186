// The Python classes that own these handles let one thread at a time use them.
#include <manylane/pipo.h>

#include <string_view>
#include <vector>

#include "batch.hpp"
#include "bindings.hpp"
#include "bytes.hpp"

namespace manylane::python {
namespace {

// A key and a mode, from which any number of streams start. The key is wiped with it.
class Cipher {
 public:
  Cipher(int mode, nb::handle key, nb::handle iv) : mode_(static_cast<manylane_pipo_mode>(mode)) {
    copy(Bytes::optional(iv, "iv"), iv_);
    copy(Bytes(key, "key"), key_);
  }
  Cipher(const Cipher&) = delete;
  Cipher& operator=(const Cipher&) = delete;
  ~Cipher() { manylane_wipe(key_.data(), key_.size()); }

  manylane_pipo_parameters parameters(bool encrypt) const {
    return {.mode = mode_,
            .direction = encrypt ? MANYLANE_ENCRYPT : MANYLANE_DECRYPT,
            .key = {key_.data(), key_.size()},
            .iv = {iv_.data(), iv_.size()}};
  }

  size_t whole_message(bool encrypt, const Array& input, const Array& output,
                       const Options& options) const {
    const manylane_pipo_parameters chosen = parameters(encrypt);
    uint8_t *from = input.bytes(), *to = output.bytes();
    size_t written = 0;
    run([&] {
      return manylane_pipo_crypt(&chosen, from, input.size(), to, output.size(), &written,
                                 options.get());
    });
    return written;
  }

 private:
  static void copy(const Bytes& bytes, std::vector<uint8_t>& to) {
    const auto* start = static_cast<const uint8_t*>(bytes.data());
    to.assign(start, start + bytes.size());
  }

  manylane_pipo_mode mode_;
  std::vector<uint8_t> iv_, key_;
};

class CipherStream {
 public:
  CipherStream(const Cipher& cipher, bool encrypt, const Options& options) {
    const manylane_pipo_parameters parameters = cipher.parameters(encrypt);
    handle_ = make_handle<decltype(handle_)>(manylane_pipo_new, &parameters, options.get());
  }

  void seek(uint64_t offset) { check(manylane_pipo_seek(handle_.get(), offset)); }

  void update(const Array& input, const Array& output) {
    uint8_t *from = input.bytes(), *to = output.bytes();
    run_sized(input.size(), [&] {
      return manylane_pipo_update(handle_.get(), from, input.size(), to, output.size(), nullptr);
    });
  }

 private:
  Owned<manylane_pipo, manylane_pipo_free> handle_;
};

class Cmac {
 public:
  Cmac(nb::handle key, const Options& options) {
    const Bytes secret(key, "key");
    handle_ = make_handle<decltype(handle_)>(manylane_cmac_new, secret.data(), secret.size(),
                                             options.get());
  }
  Cmac(const Cmac& other)
      : handle_(make_handle<decltype(handle_)>(manylane_cmac_copy, other.handle_.get())) {}

  void update(nb::handle data) {
    const Bytes bytes(data, "data");
    run_sized(bytes.size(),
              [&] { return manylane_cmac_update(handle_.get(), bytes.data(), bytes.size()); });
  }

  nb::object finish(size_t tag_size) const {
    nb::object tag = blank_bytes(tag_size);
    check(manylane_cmac_finish(handle_.get(), contents(tag), tag_size));
    return tag;
  }

 private:
  Owned<manylane_cmac, manylane_cmac_free> handle_;
};

class Eax {
 public:
  Eax(nb::handle key, nb::handle nonce, const Options& options) {
    const Bytes secret(key, "key"), once(nonce, "nonce");
    handle_ = make_handle<decltype(handle_)>(manylane_eax_new, secret.data(), secret.size(),
                                             once.data(), once.size(), options.get());
  }

  void associate(nb::handle data) {
    const Bytes bytes(data, "the associated data");
    run_sized(bytes.size(),
              [&] { return manylane_eax_associate(handle_.get(), bytes.data(), bytes.size()); });
  }

  void encrypt(const Array& input, const Array& output) {
    transform(manylane_eax_encrypt, input, output);
  }

  void decrypt_unverified(const Array& input, const Array& output) {
    transform(manylane_eax_decrypt_unverified, input, output);
  }

  void verify(const Array& input, const Array& output, nb::handle tag) {
    const Bytes expected(tag, "tag");
    transform(manylane_eax_verify, input, output, expected.data(), expected.size());
  }

  nb::object finish(size_t tag_size) {
    nb::object tag = blank_bytes(tag_size);
    check(manylane_eax_finish(handle_.get(), contents(tag), tag_size));
    return tag;
  }

 private:
  template <class Call, class... More>
  void transform(Call call, const Array& input, const Array& output, More... more) {
    if (output.size() < input.size()) fail(PyExc_ValueError, "the output is too short");
    uint8_t *from = input.bytes(), *to = output.bytes();
    run_sized(input.size(), [&] { return call(handle_.get(), from, input.size(), to, more...); });
  }

  Owned<manylane_eax, manylane_eax_free> handle_;
};

auto packet_call(std::string_view operation) {
  if (operation == "eax encrypt") return manylane_pipo_encrypt_batch;
  if (operation == "eax decrypt") return manylane_pipo_decrypt_batch;
  if (operation == "ctr encrypt") return manylane_pipo_ctr_encrypt_batch;
  if (operation == "ctr decrypt") return manylane_pipo_ctr_decrypt_batch;
  return manylane_pipo_cmac_batch;
}

// With `tags`, CMAC checks them.
void run_packets(const char* operation, Batch& keys, const Array* key_indices, Batch* nonces,
                 Batch* associated, Batch& inputs, Batch* outputs, Batch* tags, size_t tag_size,
                 const Array& verdicts, const Options& options) {
  const auto whole = [](Batch* batch) {
    return batch != nullptr ? batch->whole() : manylane_batch{};
  };
  const size_t count = inputs.count;
  if (key_indices != nullptr && key_indices->size() != count * sizeof(uint32_t)) {
    fail(PyExc_ValueError, "key_indices must have one entry for each of the %zu packets", count);
  }
  if (verdicts.size() != count) fail(PyExc_ValueError, "each packet needs one verdict");
  const void* indices = key_indices != nullptr ? key_indices->bytes() : nullptr;
  const manylane_packets packets{.keys = keys.whole(),
                                 .key_indices = static_cast<const uint32_t*>(indices),
                                 .nonces = whole(nonces),
                                 .associated = whole(associated),
                                 .inputs = inputs.whole(),
                                 .outputs = whole(outputs),
                                 .tag_size = tag_size};
  uint8_t* output = verdicts.bytes();
  const manylane_batch each_tag = whole(tags);
  run([&] {
    return tags != nullptr
               ? manylane_pipo_cmac_verify_batch(&packets, &each_tag, output, options.get())
               : packet_call(operation)(&packets, output, options.get());
  });
}

template <auto crypt, auto result_size>
nb::object crypt_bytes(nb::handle key, nb::handle data, const Options& options) {
  const Bytes secret(key, "key"), input(data, "data");
  const size_t size = result_size(input.size());
  nb::object result = blank_bytes(size);
  uint8_t* output = contents(result);
  run([&] {
    return crypt(secret.data(), secret.size(), input.data(), input.size(), output, size,
                 options.get());
  });
  return result;
}

}  // namespace

void bind_pipo(nb::module_& module) {
  module.attr("ECB") = static_cast<int>(MANYLANE_PIPO_ECB);
  module.attr("CTR") = static_cast<int>(MANYLANE_PIPO_CTR);
  module.attr("CBC") = static_cast<int>(MANYLANE_PIPO_CBC);
  module.attr("CBC_PKCS7") = static_cast<int>(MANYLANE_PIPO_CBC_PKCS7);
  module.attr("BLOCK_SIZE") = MANYLANE_PIPO_BLOCK_SIZE;
  module.attr("TAG_SIZE") = MANYLANE_PIPO_TAG_SIZE;
  module.attr("DATA_LIMIT") = MANYLANE_PIPO_DATA_LIMIT;
  nb::class_<Cipher>(module, "Cipher")
      .def(nb::init<int, nb::handle, nb::handle>(), nb::arg("mode"), any("key"), any("iv"))
      .def("whole_message", &Cipher::whole_message);
  nb::class_<CipherStream>(module, "CipherStream")
      .def(nb::init<const Cipher&, bool, const Options&>())
      .def("seek", &CipherStream::seek)
      .def("update", &CipherStream::update);
  nb::class_<Cmac>(module, "Cmac")
      .def(nb::init<nb::handle, const Options&>(), any("key"), nb::arg("options"))
      .def(nb::init<const Cmac&>())
      .def("update", &Cmac::update, any("data"))
      .def("finish", &Cmac::finish);
  nb::class_<Eax>(module, "Eax")
      .def(nb::init<nb::handle, nb::handle, const Options&>(), any("key"), any("nonce"),
           nb::arg("options"))
      .def("associate", &Eax::associate, any("data"))
      .def("encrypt", &Eax::encrypt)
      .def("decrypt_unverified", &Eax::decrypt_unverified)
      .def("verify", &Eax::verify, nb::arg("input"), nb::arg("output"), any("tag"))
      .def("finish", &Eax::finish);
  module.def("run_packets", &run_packets, nb::arg("operation"), nb::arg("keys"), any("key_indices"),
             any("nonces"), any("associated"), nb::arg("inputs"), any("outputs"), any("tags"),
             nb::arg("tag_size"), nb::arg("verdicts"), nb::arg("options"));
  module.def("encrypt", &crypt_bytes<manylane_encrypt, manylane_encrypted_size>, any("key"),
             any("data"), nb::arg("options"));
  module.def("decrypt", &crypt_bytes<manylane_decrypt, manylane_decrypted_size>, any("key"),
             any("data"), nb::arg("options"));
}

}  // namespace manylane::python
