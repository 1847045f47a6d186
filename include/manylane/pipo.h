/* The PIPO block cipher: its modes, batches of packets with a key each, and file encryption.
 *
 * PIPO is for systems that require it, and is no replacement for AES.
 *  - A key has 16 bytes (PIPO-64/128) or 32 (PIPO-64/256). Keys must be independent and random, or
 *    come from a KDF: related keys break the cipher.
 *  - Keys and blocks are byte strings, in the reverse of the order in which the designers print
 *    them. A counter is a block read as a big-endian number.
 *  - Keys, IVs, nonces and tags lie in host memory, except in a batch of packets.
 *  - `output` may equal `input`, to work in place. Any other overlap is refused.
 *  - Work in place never zeroes its buffer. If manylane_pipo_crypt finds wrong padding, or
 *    manylane_eax_verify a wrong tag, the ciphertext is still there. A call on one message reports
 *    no progress and cannot be cancelled, so it stops half way only if a GPU fails or memory runs
 *    out.
 *  - A handle keeps a copy of its options. After any failure but a refused argument, it can only be
 *    freed. */
#ifndef MANYLANE_PIPO_H
#define MANYLANE_PIPO_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MANYLANE_PIPO_BLOCK_SIZE 8
#define MANYLANE_PIPO_TAG_SIZE 8

/* The most bytes that one key should ever process, over all messages. Keeping to it is the caller's
 * job. It does not apply to manylane_encrypt and manylane_encrypt_file, which derive fresh keys. */
#define MANYLANE_PIPO_DATA_LIMIT (8u << 20)

/* ---- Keys ---- */

/* Fills `key`, of 16 or 32 bytes, from the operating system's generator. Key files are read and
 * written through files.h. */
MANYLANE_CALL manylane_keygen(void* key, size_t key_size);

/* ---- ECB, CTR and CBC, which do not detect changes ---- */

typedef enum manylane_pipo_mode {
  MANYLANE_PIPO_ECB = 1,      /* whole blocks; no IV */
  MANYLANE_PIPO_CTR = 2,      /* any size; the IV is the first counter, and none may be reused */
  MANYLANE_PIPO_CBC = 3,      /* whole blocks; the IV must be unpredictable */
  MANYLANE_PIPO_CBC_PKCS7 = 4 /* any size, which padding lengthens by 1 to 8 bytes */
} manylane_pipo_mode;

typedef enum manylane_direction { MANYLANE_ENCRYPT = 1, MANYLANE_DECRYPT = 2 } manylane_direction;

typedef struct manylane_pipo_parameters {
  manylane_pipo_mode mode;
  manylane_direction direction;
  manylane_span key;
  manylane_span iv; /* 8 bytes; empty for ECB */
} manylane_pipo_parameters;

/* In the calls below, `output` has room for `capacity` bytes, and *written receives the count of
 * bytes written; `written` may be NULL. A capacity of size + 8 is always enough. `size` is enough
 * unless padding is added, or an earlier update kept some bytes back.
 * If the options name a device, `input` and `output` lie in its memory. */

/* One whole message. Wrong padding is MANYLANE_ERROR_AUTHENTICATION. An attacker who can tell that
 * status from success has a padding oracle and can decrypt messages, so check a MAC first. */
MANYLANE_CALL manylane_pipo_crypt(const manylane_pipo_parameters* parameters, const void* input,
                                  size_t size, void* output, size_t capacity, size_t* written,
                                  const manylane_options* options);

/* A message in progress. */
typedef struct manylane_pipo manylane_pipo;

MANYLANE_CALL manylane_pipo_new(const manylane_pipo_parameters* parameters,
                                const manylane_options* options, manylane_pipo** cipher);
MANYLANE_API void manylane_pipo_free(manylane_pipo* cipher);

/* Takes a piece of any size. ECB and CBC keep an incomplete block for the next call, and
 * decryption with padding always keeps the last block. */
MANYLANE_CALL manylane_pipo_update(manylane_pipo* cipher, const void* input, size_t size,
                                   void* output, size_t capacity, size_t* written);

/* Ends the message. With padding, `capacity` must be at least 8: encryption writes the last block,
 * and decryption the 0 to 7 bytes before the padding. Without padding it writes nothing, and an
 * incomplete block is an error. */
MANYLANE_CALL manylane_pipo_finish(manylane_pipo* cipher, void* output, size_t capacity,
                                   size_t* written);

/* For CTR: the next update starts `offset` bytes into the message. */
MANYLANE_CALL manylane_pipo_seek(manylane_pipo* cipher, uint64_t offset);

/* ---- CMAC (NIST SP 800-38B). A tag has 1 to 8 bytes; a short one is a prefix. ---- */

MANYLANE_CALL manylane_pipo_cmac(const void* key, size_t key_size, const void* data, size_t size,
                                 void* tag, size_t tag_size, const manylane_options* options);

typedef struct manylane_cmac manylane_cmac;

MANYLANE_CALL manylane_cmac_new(const void* key, size_t key_size, const manylane_options* options,
                                manylane_cmac** cmac);
MANYLANE_CALL manylane_cmac_copy(const manylane_cmac* cmac, manylane_cmac** copy);
MANYLANE_API void manylane_cmac_free(manylane_cmac* cmac);
MANYLANE_CALL manylane_cmac_update(manylane_cmac* cmac, const void* data, size_t size);

/* The tag of the message so far. More updates may follow. Compare tags with manylane_equal. */
MANYLANE_CALL manylane_cmac_finish(const manylane_cmac* cmac, void* tag, size_t tag_size);

/* ---- EAX: authenticated encryption. A tag has 1 to 8 bytes, as agreed beforehand. ---- */

/* One message, in one direction. Its last call is manylane_eax_finish or manylane_eax_verify. */
typedef struct manylane_eax manylane_eax;

/* The nonce has any size, and must never repeat under one key. */
MANYLANE_CALL manylane_eax_new(const void* key, size_t key_size, const void* nonce,
                               size_t nonce_size, const manylane_options* options,
                               manylane_eax** eax);
MANYLANE_API void manylane_eax_free(manylane_eax* eax);

/* Adds data that is authenticated but not encrypted, at any point before the last call. */
MANYLANE_CALL manylane_eax_associate(manylane_eax* eax, const void* data, size_t size);

MANYLANE_CALL manylane_eax_encrypt(manylane_eax* eax, const void* input, size_t size, void* output);
MANYLANE_CALL manylane_eax_finish(manylane_eax* eax, void* tag, size_t tag_size);

/* Takes the ciphertext, or the rest of it, and decrypts it only if the tag is right. If it is not,
 * the status is MANYLANE_ERROR_AUTHENTICATION and `output` is untouched. */
MANYLANE_CALL manylane_eax_verify(manylane_eax* eax, const void* input, size_t size, void* output,
                                  const void* tag, size_t tag_size);

/* For a message too long for memory. Do not use `output` until manylane_eax_verify succeeds. */
MANYLANE_CALL manylane_eax_decrypt_unverified(manylane_eax* eax, const void* input, size_t size,
                                              void* output);

/* ---- Batches of EAX packets. A sealed packet is its ciphertext followed by its tag. ---- */

/* Zero the structure before filling it in. If the options name a device, every buffer lies in its
 * memory, and the keys must be strided. */
typedef struct manylane_packets {
  manylane_batch keys;         /* key i for packet i, or a table. Each has 16 or 32 bytes */
  const uint32_t* key_indices; /* NULL, or each packet's row in the table */
  manylane_batch nonces;
  manylane_batch associated; /* a count of 0 if there is none */
  manylane_batch inputs;
  /* Writable room for the results. Result i goes to the start of string i, and the rest of that
   * string is untouched. To work in place, let it start where input i starts. A result that
   * overlaps anything else is refused. */
  manylane_batch outputs;
  size_t tag_size; /* 1 to 8; 0 for 8 */
} manylane_packets;

/* Both calls give each packet a verdict of one byte, which is 1 if it succeeded and 0 if not.
 * A packet fails if its tag is wrong, it is shorter than a tag, or its index is past the table. The
 * call and the other packets still succeed. A failed packet's result is zeros, except in place,
 * where its input stays as it was. An output that is too short fails the call, or only its packet
 * if the offsets lie in GPU memory. If a call on host memory is cancelled or fails part way, each
 * packet in place has either its result and the verdict 1, or its input and the verdict 0.
 *
 * Encryption writes nothing, and gives MANYLANE_ERROR_ARGUMENT, if two packets have equal keys and
 * equal nonces. For GPU memory that check waits for the stream. MANYLANE_UNCHECKED_NONCES skips it.
 * Keeping nonces distinct from those of other calls is the caller's job. */
MANYLANE_CALL manylane_pipo_encrypt_batch(const manylane_packets* packets, uint8_t* verdicts,
                                          const manylane_options* options);
MANYLANE_CALL manylane_pipo_decrypt_batch(const manylane_packets* packets, uint8_t* verdicts,
                                          const manylane_options* options);

/* ---- Batches of CTR and CMAC, on the same terms. Fields that a mode lacks must stay zero. ---- */

/* Each nonce is its packet's first counter, of 8 bytes. In GPU memory the nonces must be strided.
 * CTR detects no change, so the verdict 1 says only that the packet had a key and room.
 *
 * A packet uses one counter for each 8 bytes. Encryption is refused, as above, if two packets with
 * equal keys would share any counter. */
MANYLANE_CALL manylane_pipo_ctr_encrypt_batch(const manylane_packets* packets, uint8_t* verdicts,
                                              const manylane_options* options);
MANYLANE_CALL manylane_pipo_ctr_decrypt_batch(const manylane_packets* packets, uint8_t* verdicts,
                                              const manylane_options* options);

/* Each result is the tag of its input. There are no nonces. */
MANYLANE_CALL manylane_pipo_cmac_batch(const manylane_packets* packets, uint8_t* verdicts,
                                       const manylane_options* options);

/* The verdict is 1 if string i of `tags` has `tag_size` bytes and is the tag of input i. There are
 * no outputs. */
MANYLANE_CALL manylane_pipo_cmac_verify_batch(const manylane_packets* packets,
                                              const manylane_batch* tags, uint8_t* verdicts,
                                              const manylane_options* options);

/* ---- The encrypted-file format: authenticated, of any size, and in host memory ---- */

/* The size that `size` bytes have once encrypted, or 0 if that overflows. */
MANYLANE_API size_t manylane_encrypted_size(size_t size);

/* The size that `size` encrypted bytes have once decrypted, if they are intact. */
MANYLANE_API size_t manylane_decrypted_size(size_t size);

/* `output_size` must be what the two functions above give, and the buffers must not overlap.
 * Decryption gives MANYLANE_ERROR_FORMAT for what is not an encrypted file of a known version, and
 * MANYLANE_ERROR_AUTHENTICATION for a wrong key or a changed, cut, reordered or extended file. */
MANYLANE_CALL manylane_encrypt(const void* key, size_t key_size, const void* input, size_t size,
                               void* output, size_t output_size, const manylane_options* options);
MANYLANE_CALL manylane_decrypt(const void* key, size_t key_size, const void* input, size_t size,
                               void* output, size_t output_size, const manylane_options* options);

/* ---- Files and pipes, in bounded memory ---- */

/* A path, or a descriptor if `path` is NULL. A descriptor is used from its current position, and
 * left open. An input file that changes while it is read is MANYLANE_ERROR_FILE_CHANGED.
 *
 * An output path appears only once it is complete, so a failure or a kill harms no existing file.
 * It replaces an existing file only if that is empty or is the input, or under MANYLANE_FORCE, and
 * never if that holds the key in use. A refusal is MANYLANE_ERROR_IO with the errno EEXIST. A new
 * decrypted file has mode 0600. A device or FIFO is written directly, and may not be the input. */
typedef struct manylane_endpoint {
  const char* path;
  int descriptor;
  const char* name; /* the descriptor's, in messages, such as "standard input"; may be NULL */
} manylane_endpoint;

/* As manylane_encrypt and manylane_decrypt. Decryption writes a segment only after it has been
 * authenticated, so a descriptor receives a prefix of the true plaintext even after a failure. */
MANYLANE_CALL manylane_encrypt_file(const void* key, size_t key_size,
                                    const manylane_endpoint* input, const manylane_endpoint* output,
                                    const manylane_options* options);
MANYLANE_CALL manylane_decrypt_file(const void* key, size_t key_size,
                                    const manylane_endpoint* input, const manylane_endpoint* output,
                                    const manylane_options* options);

/* As manylane_pipo_crypt. Unless `size` is NULL, it receives the count of bytes read, to be held
 * against MANYLANE_PIPO_DATA_LIMIT. */
MANYLANE_CALL manylane_pipo_crypt_file(const manylane_pipo_parameters* parameters,
                                       const manylane_endpoint* input,
                                       const manylane_endpoint* output, uint64_t* size,
                                       const manylane_options* options);

#ifdef __cplusplus
}
#endif

#endif
