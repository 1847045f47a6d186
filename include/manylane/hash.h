/* Hashes, XOFs, MACs and tree hashes: in one call, as a stream, or a batch at a time. */
#ifndef MANYLANE_HASH_H
#define MANYLANE_HASH_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Byte strings that the library makes ---- */

typedef struct manylane_bytes manylane_bytes;

/* A NUL follows the bytes, and is not counted. */
MANYLANE_API const char* manylane_bytes_data(const manylane_bytes* bytes);
MANYLANE_API size_t manylane_bytes_size(const manylane_bytes* bytes);
MANYLANE_API void manylane_bytes_free(manylane_bytes* bytes);

/* ---- Algorithms ---- */

/* A function with all of its parameters. Immutable: make it once, and share it. */
typedef struct manylane_algorithm manylane_algorithm;

/* The most that `length` may be. A call on an XOF can still ask for any size. */
#define MANYLANE_MAX_LENGTH ((size_t)1 << 30)

/* Start from all zeros. A span whose data is NULL is not given; any other is, even if empty.
 * Giving a parameter that the algorithm does not have is an error. The spans lie in host memory. */
typedef struct manylane_parameters {
  size_t length;               /* of the digest; 0 for the algorithm's default */
  manylane_span key;           /* HMAC, KMAC */
  manylane_span custom;        /* cSHAKE, KMAC, KT, ParallelHash, TupleHash */
  manylane_span function_name; /* cSHAKE's N, which NIST reserves for its own functions */
} manylane_parameters;

/* Walks the algorithms' names, with default parameters left out. NULL past the last. */
MANYLANE_API const char* manylane_algorithm_list(size_t index);

/* `name` is, say, "sha3-256", "hmac-lsh-512-512" or "keccak-li-h9-d4-b128", in any letter case,
 * and with "_" or "-". `parameters` may be NULL. A MAC made without a key can only be asked about
 * itself or passed to manylane_mac_batch. */
MANYLANE_CALL manylane_algorithm_new(const char* name, const manylane_parameters* parameters,
                                     manylane_algorithm** algorithm);
MANYLANE_API void manylane_algorithm_free(manylane_algorithm* algorithm);

/* The full name in lower case, with its parameters spelled out even where they are the defaults:
 * "keccak-li-h6-d4-b128", "parallelhash128-b8192", "turboshake128-d1f". In upper case it is the tag
 * of a checksum line. The length, key and customisation string are no part of a name. */
MANYLANE_API const char* manylane_algorithm_name(const manylane_algorithm* algorithm);
MANYLANE_API size_t manylane_algorithm_digest_size(const manylane_algorithm* algorithm);
MANYLANE_API size_t manylane_algorithm_block_size(const manylane_algorithm* algorithm);

enum {
  MANYLANE_TRAIT_FREE_LENGTH = 1, /* takes a length */
  MANYLANE_TRAIT_XOF = 2,         /* a shorter digest is a prefix of a longer one */
  MANYLANE_TRAIT_KEYED = 4,       /* needs a key */
  MANYLANE_TRAIT_CUSTOM = 8,      /* takes a customisation string */
  MANYLANE_TRAIT_TREE = 16,       /* one message uses many lanes and cores */
  MANYLANE_TRAIT_TUPLE = 32 /* each update, or whole message, is one element; takes no files */
};

/* The MANYLANE_TRAIT_ bits that apply. */
MANYLANE_API unsigned manylane_algorithm_traits(const manylane_algorithm* algorithm);

/* ---- One call ---- */

/* `digest_size` must be the algorithm's; an XOF takes any. */
MANYLANE_CALL manylane_hash(const manylane_algorithm* algorithm, const void* data, size_t size,
                            void* digest, size_t digest_size, const manylane_options* options);

/* Writes the digests one after another. `digests_size` must be the batch's count times the
 * algorithm's digest size, and the digests must not overlap the messages. */
MANYLANE_CALL manylane_hash_batch(const manylane_algorithm* algorithm,
                                  const manylane_batch* messages, void* digests,
                                  size_t digests_size, const manylane_options* options);

/* As manylane_hash_batch, with key i for message i. The algorithm is a MAC made without a key.
 * The keys lie in the same memory as the messages. */
MANYLANE_CALL manylane_mac_batch(const manylane_algorithm* algorithm, const manylane_batch* keys,
                                 const manylane_batch* messages, void* tags, size_t tags_size,
                                 const manylane_options* options);

/* As the two above, but message i is hashed as if prefix i, such as a salt, stood before it.
 * `prefixes` has one string for all messages, or one for each, in the same memory as they. */
MANYLANE_CALL manylane_hash_batch_prefixed(const manylane_algorithm* algorithm,
                                           const manylane_batch* prefixes,
                                           const manylane_batch* messages, void* digests,
                                           size_t digests_size, const manylane_options* options);
MANYLANE_CALL manylane_mac_batch_prefixed(const manylane_algorithm* algorithm,
                                          const manylane_batch* keys,
                                          const manylane_batch* prefixes,
                                          const manylane_batch* messages, void* tags,
                                          size_t tags_size, const manylane_options* options);

/* PBKDF2 (RFC 8018) over the HMAC of `hash`, which is an LSH or SHA-3 algorithm. */
MANYLANE_CALL manylane_pbkdf2(const manylane_algorithm* hash, const void* password,
                              size_t password_size, const void* salt, size_t salt_size,
                              uint64_t iterations, void* key, size_t key_size,
                              const manylane_options* options);

/* Derives key i from password i and salt i. The keys share `keys_size` equally. */
MANYLANE_CALL manylane_pbkdf2_batch(const manylane_algorithm* hash, const manylane_batch* passwords,
                                    const manylane_batch* salts, uint64_t iterations, void* keys,
                                    size_t keys_size, const manylane_options* options);

/* ---- Streams ---- */

/* A message in progress. Once an update has failed, or a squeeze has stopped part way, the hasher
 * and its later copies refuse update, finish and squeeze until they are reset. */
typedef struct manylane_hasher manylane_hasher;

/* The hasher keeps a copy of the options. If they name a device, updates take data in that
 * device's memory; digests always arrive in host memory. */
MANYLANE_CALL manylane_hasher_new(const manylane_algorithm* algorithm,
                                  const manylane_options* options, manylane_hasher** hasher);
MANYLANE_CALL manylane_hasher_copy(const manylane_hasher* hasher, manylane_hasher** copy);
MANYLANE_API void manylane_hasher_free(manylane_hasher* hasher);

/* Starts a new message. */
MANYLANE_CALL manylane_hasher_reset(manylane_hasher* hasher);

/* Fails with MANYLANE_ERROR_STATE once squeezing has begun. */
MANYLANE_CALL manylane_hasher_update(manylane_hasher* hasher, const void* data, size_t size);

/* The digest of the message so far, sized as for manylane_hash. The hasher is left as it was.
 * Fails with MANYLANE_ERROR_STATE once squeezing has begun. */
MANYLANE_CALL manylane_hasher_finish(const manylane_hasher* hasher, void* digest,
                                     size_t digest_size);

/* For an XOF: ends the message, and gives the next `size` bytes of output at each call. */
MANYLANE_CALL manylane_hasher_squeeze(manylane_hasher* hasher, void* output, size_t size);

/* The bytes that all updates have given it, including those before it was saved. */
MANYLANE_API uint64_t manylane_hasher_message_size(const manylane_hasher* hasher);

/* Makes a new handle for the hasher's algorithm. */
MANYLANE_CALL manylane_hasher_algorithm(const manylane_hasher* hasher,
                                        manylane_algorithm** algorithm);

/* ---- Saved hashers: docs/formats.md has the format ---- */

#define MANYLANE_MAX_SAVED_SIZE ((size_t)1 << 28)

/* The hasher as bytes, which do not depend on its options or on how its message was split. They
 * reveal the end of the message, and all of a short one. A hasher with a key is refused. */
MANYLANE_CALL manylane_hasher_save(const manylane_hasher* hasher, manylane_bytes** saved);

/* A hasher that goes on from there, with the saved algorithm. `saved` lies in host memory.
 * If it is damaged, the status is MANYLANE_ERROR_FORMAT. */
MANYLANE_CALL manylane_hasher_resume(const void* saved, size_t size,
                                     const manylane_options* options, manylane_hasher** hasher);

/* ---- Self-test ---- */

/* Checks known answers for every primitive, in every lane of the back end that `options` name. */
MANYLANE_CALL manylane_selftest(const manylane_options* options);

#ifdef __cplusplus
}
#endif

#endif
