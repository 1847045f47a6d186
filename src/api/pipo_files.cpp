#include "api/pipo.hpp"
#include "cipher/encrypted_file.hpp"
#include "cipher/key.hpp"
#include "os/entropy.hpp"

using manylane::Bytes;
using manylane::refuse_argument;
using namespace manylane::api;  // NOLINT(google-build-using-namespace)
namespace encrypted = manylane::cipher::encrypted;

namespace {

Bytes checked_key(const void* key, size_t size) {
  manylane::cipher::require_key_size(size);
  return checked_bytes(key, size, "key");
}

uint8_t* exact_output(void* output, size_t size, size_t needed, Bytes input) {
  if (size != needed) {
    refuse_argument("output: it has " + std::to_string(size) + " bytes, but must have " +
                    std::to_string(needed));
  }
  if (overlap(checked_bytes(output, size, "output"), input)) {
    refuse_argument("output: it overlaps the input");
  }
  return static_cast<uint8_t*>(output);
}

}  // namespace

manylane_status manylane_keygen(void* key, size_t key_size) {
  return guarded([&] { manylane::os::fill_random(key, checked_key(key, key_size).size); });
}

size_t manylane_encrypted_size(size_t size) { return encrypted::encrypted_size(size); }

size_t manylane_decrypted_size(size_t size) { return encrypted::decrypted_size(size); }

manylane_status manylane_encrypt(const void* key, size_t key_size, const void* input, size_t size,
                                 void* output, size_t output_size,
                                 const manylane_options* options) {
  return guarded([&] {
    const Bytes bytes = checked_bytes(input, size, "input");
    encrypted::encrypt(checked_key(key, key_size), bytes,
                       exact_output(output, output_size, encrypted::encrypted_size(size), bytes),
                       resolve_on_host(options));
  });
}

manylane_status manylane_decrypt(const void* key, size_t key_size, const void* input, size_t size,
                                 void* output, size_t output_size,
                                 const manylane_options* options) {
  return guarded([&] {
    const Bytes bytes = checked_bytes(input, size, "input");
    encrypted::decrypt(checked_key(key, key_size), bytes,
                       exact_output(output, output_size, encrypted::decrypted_size(size), bytes),
                       resolve_on_host(options));
  });
}

manylane_status manylane_encrypt_file(const void* key, size_t key_size,
                                      const manylane_endpoint* input,
                                      const manylane_endpoint* output,
                                      const manylane_options* options) {
  return guarded([&] {
    encrypted::encrypt(checked_key(key, key_size), required(input, "input"),
                       required(output, "output"), resolve_on_host(options));
  });
}

manylane_status manylane_decrypt_file(const void* key, size_t key_size,
                                      const manylane_endpoint* input,
                                      const manylane_endpoint* output,
                                      const manylane_options* options) {
  return guarded([&] {
    encrypted::decrypt(checked_key(key, key_size), required(input, "input"),
                       required(output, "output"), resolve_on_host(options));
  });
}

manylane_status manylane_pipo_crypt_file(const manylane_pipo_parameters* parameters,
                                         const manylane_endpoint* input,
                                         const manylane_endpoint* output, uint64_t* size,
                                         const manylane_options* options) {
  uint64_t bytes_read = 0;
  const manylane_status status = guarded([&] {
    bytes_read = encrypted::crypt_raw(checked(parameters), required(input, "input"),
                                      required(output, "output"), resolve_on_host(options));
  });
  if (size != nullptr) *size = bytes_read;
  return status;
}
