#include "api/pipo.hpp"
#include "cipher/block_modes.hpp"
#include "cipher/eax.hpp"

using manylane::Bytes;
using manylane::refuse_argument;
using namespace manylane::api;  // NOLINT(google-build-using-namespace)

struct manylane_pipo : manylane::cipher::PipoCipher {
  using PipoCipher::PipoCipher;
};

struct manylane_cmac : manylane::cipher::Cmac {
  using Cmac::Cmac;
};

struct manylane_eax : manylane::cipher::Eax {
  using Eax::Eax;
};

namespace {

// `needed` bytes of it will be written.
uint8_t* checked_output(void* output, size_t capacity, size_t needed, Bytes input,
                        const manylane::runtime::Options& options) {
  if (capacity < needed) {
    refuse_argument("output: it has room for " + std::to_string(capacity) + " bytes, but needs " +
                    std::to_string(needed));
  }
  if (overlap(checked_bytes(output, needed, "output", options), input) && output != input.data) {
    refuse_argument("output: it overlaps the input without being the input");
  }
  return static_cast<uint8_t*>(output);
}

template <class Body>
manylane_status counting(size_t* written, Body body) {
  size_t size = 0;
  const manylane_status status = guarded([&] { size = body(); });
  if (written != nullptr) *written = size;
  return status;
}

// Calls step(input, output) once they are checked.
template <class Step>
manylane_status eax_step(manylane_eax* eax, const void* input, size_t size, void* output,
                         Step step) {
  return guarded([&] {
    const manylane::runtime::Options& options = required(eax, "eax").options();
    const Bytes bytes = checked_bytes(input, size, "input", options);
    step(bytes, checked_output(output, size, size, bytes, options));
  });
}

}  // namespace

manylane_status manylane_pipo_crypt(const manylane_pipo_parameters* parameters, const void* input,
                                    size_t size, void* output, size_t capacity, size_t* written,
                                    const manylane_options* options) {
  return counting(written, [&] {
    manylane_pipo cipher(checked(parameters), resolve(options));
    const Bytes bytes = checked_bytes(input, size, "input", cipher.options());
    cipher.require_complete(size);
    const size_t needed = cipher.update_size(size) + cipher.finish_size();
    return cipher.whole_message(bytes,
                                checked_output(output, capacity, needed, bytes, cipher.options()));
  });
}

manylane_status manylane_pipo_new(const manylane_pipo_parameters* parameters,
                                  const manylane_options* options, manylane_pipo** cipher) {
  return hand_over(cipher, "cipher",
                   [&] { return manylane_pipo(checked(parameters), resolve(options)); });
}

void manylane_pipo_free(manylane_pipo* cipher) { delete cipher; }

manylane_status manylane_pipo_update(manylane_pipo* cipher, const void* input, size_t size,
                                     void* output, size_t capacity, size_t* written) {
  return counting(written, [&] {
    const manylane::runtime::Options& options = required(cipher, "cipher").options();
    const Bytes bytes = checked_bytes(input, size, "input", options);
    return cipher->update(
        bytes, checked_output(output, capacity, cipher->update_size(size), bytes, options));
  });
}

manylane_status manylane_pipo_finish(manylane_pipo* cipher, void* output, size_t capacity,
                                     size_t* written) {
  return counting(written, [&] {
    const size_t needed = required(cipher, "cipher").finish_size();
    return cipher->finish(checked_output(output, capacity, needed, {}, cipher->options()));
  });
}

manylane_status manylane_pipo_seek(manylane_pipo* cipher, uint64_t offset) {
  return guarded([&] { required(cipher, "cipher").seek(offset); });
}

manylane_status manylane_pipo_cmac(const void* key, size_t key_size, const void* data, size_t size,
                                   void* tag, size_t tag_size, const manylane_options* options) {
  return guarded([&] {
    manylane::cipher::require_pipo_tag_size(tag_size);
    require_buffer(tag, tag_size, "tag");
    manylane_cmac cmac(checked_bytes(key, key_size, "key"), resolve(options));
    cmac.update(checked_bytes(data, size, "data", cmac.options()));
    cmac.finish(static_cast<uint8_t*>(tag), tag_size);
  });
}

manylane_status manylane_cmac_new(const void* key, size_t key_size, const manylane_options* options,
                                  manylane_cmac** cmac) {
  return hand_over(cmac, "cmac", [&] {
    return manylane_cmac(checked_bytes(key, key_size, "key"), resolve(options));
  });
}

manylane_status manylane_cmac_copy(const manylane_cmac* cmac, manylane_cmac** copy) {
  return hand_over(copy, "copy", [&] { return required(cmac, "cmac"); });
}

void manylane_cmac_free(manylane_cmac* cmac) { delete cmac; }

manylane_status manylane_cmac_update(manylane_cmac* cmac, const void* data, size_t size) {
  return guarded([&] {
    const manylane::runtime::Options& options = required(cmac, "cmac").options();
    cmac->update(checked_bytes(data, size, "data", options));
  });
}

manylane_status manylane_cmac_finish(const manylane_cmac* cmac, void* tag, size_t tag_size) {
  return guarded([&] {
    require_buffer(tag, tag_size, "tag");
    required(cmac, "cmac").finish(static_cast<uint8_t*>(tag), tag_size);
  });
}

manylane_status manylane_eax_new(const void* key, size_t key_size, const void* nonce,
                                 size_t nonce_size, const manylane_options* options,
                                 manylane_eax** eax) {
  return hand_over(eax, "eax", [&] {
    return manylane_eax(checked_bytes(key, key_size, "key"),
                        checked_bytes(nonce, nonce_size, "nonce"), resolve(options));
  });
}

void manylane_eax_free(manylane_eax* eax) { delete eax; }

manylane_status manylane_eax_associate(manylane_eax* eax, const void* data, size_t size) {
  return guarded([&] {
    const manylane::runtime::Options& options = required(eax, "eax").options();
    eax->associate(checked_bytes(data, size, "data", options));
  });
}

manylane_status manylane_eax_encrypt(manylane_eax* eax, const void* input, size_t size,
                                     void* output) {
  return eax_step(eax, input, size, output,
                  [&](Bytes from, uint8_t* to) { eax->encrypt(from, to); });
}

manylane_status manylane_eax_finish(manylane_eax* eax, void* tag, size_t tag_size) {
  return guarded([&] {
    require_buffer(tag, tag_size, "tag");
    required(eax, "eax").finish(static_cast<uint8_t*>(tag), tag_size);
  });
}

manylane_status manylane_eax_verify(manylane_eax* eax, const void* input, size_t size, void* output,
                                    const void* tag, size_t tag_size) {
  return eax_step(eax, input, size, output, [&](Bytes from, uint8_t* to) {
    eax->verify(from, to, checked_bytes(tag, tag_size, "tag"));
  });
}

manylane_status manylane_eax_decrypt_unverified(manylane_eax* eax, const void* input, size_t size,
                                                void* output) {
  return eax_step(eax, input, size, output,
                  [&](Bytes from, uint8_t* to) { eax->decrypt_unverified(from, to); });
}
