/* Key derivation and deterministic random bit generators.
 *
 * `hash` is always an LSH or SHA-3 algorithm, such as "lsh-256-256", and h is its digest size.
 * An output must not overlap an input. An output or input past a limit that is stated here is
 * MANYLANE_ERROR_LIMIT. None of these slows down guessing: for passwords, use manylane_pbkdf2. */
#ifndef MANYLANE_KDF_H
#define MANYLANE_KDF_H

#include "hash.h"

#ifdef __cplusplus
extern "C" {
#endif

/* In a batch, row i takes string i of each input, and its result has `length` bytes. The inputs
 * have equal counts, and `output_size` is that count times `length`. For one master key or one
 * salt, give a stride of 0: the work on it is then shared among the rows. If the options name a
 * device, the inputs and the output lie in its memory. */

/* ---- HKDF (RFC 5869). A result has 1 to 255 h bytes. Salt and info may be empty. ---- */

MANYLANE_CALL manylane_hkdf(const manylane_algorithm* hash, const void* key, size_t key_size,
                            const void* salt, size_t salt_size, const void* info, size_t info_size,
                            void* output, size_t output_size, const manylane_options* options);

MANYLANE_CALL manylane_hkdf_batch(const manylane_algorithm* hash, const manylane_batch* keys,
                                  const manylane_batch* salts, const manylane_batch* infos,
                                  size_t length, void* output, size_t output_size,
                                  const manylane_options* options);

/* HKDF's second step alone, for keys that are uniformly random and have at least h bytes. The
 * first step alone is the HMAC of the key under the salt. */
MANYLANE_CALL manylane_hkdf_expand(const manylane_algorithm* hash, const void* key, size_t key_size,
                                   const void* info, size_t info_size, void* output,
                                   size_t output_size, const manylane_options* options);

MANYLANE_CALL manylane_hkdf_expand_batch(const manylane_algorithm* hash, const manylane_batch* keys,
                                         const manylane_batch* infos, size_t length, void* output,
                                         size_t output_size, const manylane_options* options);

/* ---- KBKDF in counter mode over HMAC (NIST SP 800-108) ---- */

/* Block i of a result, from 1, is HMAC(key, i || label || 00 || context || its length in bits).
 * Both numbers are big-endian, and must fit their sizes. NULL or all zeros gives an empty label
 * and OpenSSL's default sizes. */
typedef struct manylane_kbkdf_parameters {
  manylane_span label; /* shared by all rows, and always in host memory */
  size_t counter_size; /* 1 to 4; 0 for 4 */
  size_t length_size;  /* 1 to 8; 0 for 4 */
  /* Unless 0, block i is HMAC(key, label || i || context) instead, and length_size is not used.
   * That fits a protocol with an encoding of its own, and NIST's tests. */
  int raw;
} manylane_kbkdf_parameters;

MANYLANE_CALL manylane_kbkdf(const manylane_algorithm* hash,
                             const manylane_kbkdf_parameters* parameters, const void* key,
                             size_t key_size, const void* context, size_t context_size,
                             void* output, size_t output_size, const manylane_options* options);

MANYLANE_CALL manylane_kbkdf_batch(const manylane_algorithm* hash,
                                   const manylane_kbkdf_parameters* parameters,
                                   const manylane_batch* keys, const manylane_batch* contexts,
                                   size_t length, void* output, size_t output_size,
                                   const manylane_options* options);

/* ---- Hash_DRBG and HMAC_DRBG (NIST SP 800-90A), in host memory ---- */

/* The most bytes of one request. */
#define MANYLANE_DRBG_REQUEST_SIZE 65536

typedef enum manylane_drbg_kind {
  MANYLANE_HASH_DRBG = 1,
  MANYLANE_HMAC_DRBG = 2
} manylane_drbg_kind;

/* Start from all zeros. A span whose data is NULL is not given. No input of a generator may have
 * more than 2^32 bytes. */
typedef struct manylane_drbg_seed {
  /* At least 32 bytes, or 24 if h is 28. If not given, it comes from the operating system. */
  manylane_span entropy;
  /* Random, or never repeated. It may be empty only if the entropy is the system's, or has half as
   * many bytes again as it must. */
  manylane_span nonce;
  manylane_span personal;
} manylane_drbg_seed;

/* Threads may share a generator, and it cannot be copied. In a forked child it reseeds itself from
 * the operating system before its next use, even if its entropy was given: no two processes get
 * the same bytes. */
typedef struct manylane_drbg manylane_drbg;

/* `seed` may be NULL, for the system's entropy. The generator keeps a copy of the options. */
MANYLANE_CALL manylane_drbg_new(manylane_drbg_kind kind, const manylane_algorithm* hash,
                                const manylane_drbg_seed* seed, const manylane_options* options,
                                manylane_drbg** drbg);
MANYLANE_API void manylane_drbg_free(manylane_drbg* drbg);

/* Mixes in `entropy`, sized as above, or the system's if that is NULL. `extra` is the standard's
 * additional input, and may be empty. */
MANYLANE_CALL manylane_drbg_reseed(manylane_drbg* drbg, const void* entropy, size_t entropy_size,
                                   const void* extra, size_t extra_size);

/* A long output is cut into requests of MANYLANE_DRBG_REQUEST_SIZE and a last one for the rest,
 * each with the same `extra`. After 2^48 requests, the generator must be reseeded. A failure
 * zeroes the output, and the generator stays usable. */
MANYLANE_CALL manylane_drbg_generate(manylane_drbg* drbg, const void* extra, size_t extra_size,
                                     void* output, size_t size);

#ifdef __cplusplus
}
#endif

#endif
