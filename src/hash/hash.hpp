// Whole messages: one, or a batch. Every buffer lies at options.place, and the caller has checked
// the pointers, sizes and offsets. Output may be partly written when these throw.
#pragma once

#include "hash/algorithm.hpp"
#include "runtime/serial.hpp"

namespace manylane::hash {

// What hash() does for a tree, an HMAC or TupleHash.
void hash_in_general(const Algorithm& algorithm, Bytes message, uint8_t* digest, size_t digest_size,
                     const runtime::Options& options);

// `digest_size` is the algorithm's, or any for an XOF. A MAC must have its key.
MANYLANE_INLINE void hash(const Algorithm& algorithm, Bytes message, uint8_t* digest,
                          size_t digest_size, const runtime::Options& options) {
  if (algorithm.construction != Construction::plain) {
    return hash_in_general(algorithm, message, digest, digest_size, options);
  }
  runtime::hash_one(algorithm.scheme, algorithm.start, message, algorithm.suffix, digest,
                    digest_size, algorithm.has_key, options);
}

// Writes algorithm.digest_size bytes for each message. A MAC must have its key.
void hash_batch(const Algorithm& algorithm, const Messages& messages, uint8_t* digests,
                const runtime::Options& options);

// As if prefix i, of any size, stood before message i. Messages::repeated shares one, and an empty
// batch stands for none.
void hash_batch(const Algorithm& algorithm, const Messages& prefixes, const Messages& messages,
                uint8_t* digests, const runtime::Options& options);

// Key i for message i, under a MAC that was made without a key.
void mac_batch(const Algorithm& algorithm, const Messages& keys, const Messages& messages,
               uint8_t* tags, const runtime::Options& options, const Messages& prefixes = {});

// Writes `key_size` bytes for each password. `hash` must allow HMAC.
void pbkdf2(const Algorithm& hash, const Messages& passwords, const Messages& salts,
            uint64_t iterations, uint8_t* keys, size_t key_size, const runtime::Options& options);

}  // namespace manylane::hash
