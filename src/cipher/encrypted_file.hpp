// Encrypting and decrypting whole inputs, in host memory or between files, as pipo.h describes.
#pragma once

#include <manylane/pipo.h>

#include "runtime/options.hpp"

namespace manylane::cipher::encrypted {

// These two write the whole output, of the size that the format gives, or else zero it.
void encrypt(Bytes key, Bytes input, uint8_t* output, const runtime::Options& options);
void decrypt(Bytes key, Bytes input, uint8_t* output, const runtime::Options& options);

// Of a whole file. The first is 0 if it overflows.
size_t encrypted_size(size_t size);
size_t decrypted_size(size_t size);

void encrypt(Bytes key, const manylane_endpoint& input, const manylane_endpoint& output,
             const runtime::Options& options);
void decrypt(Bytes key, const manylane_endpoint& input, const manylane_endpoint& output,
             const runtime::Options& options);

// A bare mode, with no header and no tags. Returns the count of bytes read.
uint64_t crypt_raw(const manylane_pipo_parameters& parameters, const manylane_endpoint& input,
                   const manylane_endpoint& output, const runtime::Options& options);

}  // namespace manylane::cipher::encrypted
