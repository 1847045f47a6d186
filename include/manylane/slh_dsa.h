/* SLH-DSA (FIPS 205): post-quantum signatures from SHAKE256 alone.
 *
 * Keys, seeds and contexts lie in host memory. Messages, signatures, verdicts and a batch of public
 * keys lie where the options say. */
#ifndef MANYLANE_SLH_DSA_H
#define MANYLANE_SLH_DSA_H

#include "files.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Parameter sets ---- */

/* Walks the names "slh-dsa-shake-128s" to "slh-dsa-shake-256f". NULL past the last.
 * Calls take a name in any letter case, and with "_" or "-". */
MANYLANE_API const char* manylane_slh_dsa_list(size_t index);

/* ---- Public keys: immutable ---- */

typedef struct manylane_public_key manylane_public_key;

/* The bytes are PK.seed and PK.root: 32, 48 or 64. */
MANYLANE_CALL manylane_public_key_from_bytes(const char* name, const void* bytes, size_t size,
                                             manylane_public_key** key);

/* The contents of a PEM file with one PUBLIC KEY, as OpenSSL 3.5 writes it. It may have a BOM, any
 * line ends, and other text. Anything else is MANYLANE_ERROR_FORMAT. */
MANYLANE_CALL manylane_public_key_from_pem(const void* text, size_t size,
                                           manylane_public_key** key);
MANYLANE_API void manylane_public_key_free(manylane_public_key* key);

MANYLANE_CALL manylane_public_key_to_bytes(const manylane_public_key* key, manylane_bytes** bytes);
MANYLANE_CALL manylane_public_key_to_pem(const manylane_public_key* key, manylane_bytes** text);
MANYLANE_API const char* manylane_public_key_name(const manylane_public_key* key);
MANYLANE_API size_t manylane_public_key_signature_size(const manylane_public_key* key);

/* ---- Private keys: immutable ---- */

typedef struct manylane_private_key manylane_private_key;

/* `seed` is SK.seed, SK.prf and PK.seed: 48, 72 or 96 bytes. NULL, with a size of 0, draws them
 * from the system's generator. */
MANYLANE_CALL manylane_private_key_generate(const char* name, const void* seed, size_t seed_size,
                                            const manylane_options* options,
                                            manylane_private_key** key);

/* The bytes are the seed and PK.root, and the PEM file has one PRIVATE KEY without a password.
 * These take as long as generating a key, since they compute PK.root again. If it does not come
 * out, the key is damaged and the status is MANYLANE_ERROR_FORMAT. */
MANYLANE_CALL manylane_private_key_from_bytes(const char* name, const void* bytes, size_t size,
                                              const manylane_options* options,
                                              manylane_private_key** key);
MANYLANE_CALL manylane_private_key_from_pem(const void* text, size_t size,
                                            const manylane_options* options,
                                            manylane_private_key** key);
MANYLANE_API void manylane_private_key_free(manylane_private_key* key);

MANYLANE_CALL manylane_private_key_to_bytes(const manylane_private_key* key,
                                            manylane_bytes** bytes);
MANYLANE_CALL manylane_private_key_to_pem(const manylane_private_key* key, manylane_bytes** text);

/* A new handle. */
MANYLANE_CALL manylane_private_key_public_key(const manylane_private_key* key,
                                              manylane_public_key** public_key);

/* ---- Signing and verifying ---- */

#define MANYLANE_MAX_CONTEXT_SIZE 255

/* Start from all zeros, or pass NULL for that. A verifier needs the signer's context and pre-hash.
 */
typedef struct manylane_signing {
  /* Says what the signature is for. A longer one than the most is MANYLANE_ERROR_LIMIT. */
  manylane_span context;
  /* NULL signs the message itself. Otherwise its digest is signed: by "sha3-224" to "sha3-512",
   * "shake128" (32 bytes) or "shake256" (64). With `hashed`, also by "sha224", "sha256", "sha384",
   * "sha512", "sha512-224" or "sha512-256". */
  const char* prehash;
  int hashed;        /* if not 0, each message is that digest already */
  int deterministic; /* if not 0, signing mixes in no random bytes */
} manylane_signing;

/* Uses all lanes and cores. `signature_size` must be the key's. */
MANYLANE_CALL manylane_slh_dsa_sign(const manylane_private_key* key,
                                    const manylane_signing* signing, const void* message,
                                    size_t size, void* signature, size_t signature_size,
                                    const manylane_options* options);

/* Writes the signatures one after another. They must not overlap the messages. */
MANYLANE_CALL manylane_slh_dsa_sign_batch(const manylane_private_key* key,
                                          const manylane_signing* signing,
                                          const manylane_batch* messages, void* signatures,
                                          size_t signatures_size, const manylane_options* options);

/* The same with keys[i] for message i. The keys are all of one parameter set. */
MANYLANE_CALL manylane_slh_dsa_sign_batch_with_keys(const manylane_private_key* const* keys,
                                                    const manylane_signing* signing,
                                                    const manylane_batch* messages,
                                                    void* signatures, size_t signatures_size,
                                                    const manylane_options* options);

/* MANYLANE_ERROR_AUTHENTICATION unless the signature is valid, also if it has the wrong size or the
 * context is too long. On a GPU, this waits for the stream. */
MANYLANE_CALL manylane_slh_dsa_verify(const manylane_public_key* key,
                                      const manylane_signing* signing, const void* message,
                                      size_t size, const void* signature, size_t signature_size,
                                      const manylane_options* options);

/* Gives each message a verdict of one byte, which is 1 if its signature is valid and 0 if not.
 * MANYLANE_OK says only that all were checked. */
MANYLANE_CALL manylane_slh_dsa_verify_batch(const manylane_public_key* key,
                                            const manylane_signing* signing,
                                            const manylane_batch* messages,
                                            const manylane_batch* signatures, uint8_t* verdicts,
                                            const manylane_options* options);

/* The same with the bytes of public key i for message i. A key of the wrong size gets a 0. */
MANYLANE_CALL manylane_slh_dsa_verify_batch_with_keys(
    const char* name, const manylane_batch* public_keys, const manylane_signing* signing,
    const manylane_batch* messages, const manylane_batch* signatures, uint8_t* verdicts,
    const manylane_options* options);

#ifdef __cplusplus
}
#endif

#endif
