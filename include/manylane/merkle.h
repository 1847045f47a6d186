/* Merkle trees: those of RFC 9162, and those of OpenZeppelin's merkle-tree library.
 * docs/merkle.md describes both.
 *
 * Only the entries that are appended may lie in GPU memory. Roots and proofs always arrive in host
 * memory. A proof is its hashes one after another, from the leaf upwards. A call that verifies
 * returns MANYLANE_OK, or MANYLANE_ERROR_AUTHENTICATION with the reason as its message. */
#ifndef MANYLANE_MERKLE_H
#define MANYLANE_MERKLE_H

#include "files.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Any tree ---- */

typedef struct manylane_merkle manylane_merkle;

MANYLANE_API void manylane_merkle_free(manylane_merkle* tree);

/* The number of leaves. An index counts them from 0, in the order in which they were given. */
MANYLANE_API uint64_t manylane_merkle_size(const manylane_merkle* tree);

/* Owned by the tree, until it is next appended to. Every node has the size of the root. */
MANYLANE_API manylane_span manylane_merkle_root(const manylane_merkle* tree);

/* The number of hashes in the longest proof. */
MANYLANE_API size_t manylane_merkle_height(const manylane_merkle* tree);

MANYLANE_CALL manylane_merkle_leaf(const manylane_merkle* tree, uint64_t index, void* leaf,
                                   size_t leaf_size);

MANYLANE_CALL manylane_merkle_proof(const manylane_merkle* tree, uint64_t index,
                                    manylane_bytes** proof);

/* The proofs of `count` leaves from `first` on. Each has room in `proofs` for as many hashes as the
 * tree's height, and lengths[i] says how many it has. Zeros fill the rest. */
MANYLANE_CALL manylane_merkle_proofs(const manylane_merkle* tree, uint64_t first, size_t count,
                                     void* proofs, size_t proofs_size, uint8_t* lengths,
                                     const manylane_options* options);

/* ---- RFC 9162 ---- */

enum {
  MANYLANE_MERKLE_ROOT_ONLY = 1, /* keeps at most 64 nodes, and so has no proofs */
  MANYLANE_MERKLE_SIMPLE = 2,    /* the one column holds the leaves themselves, as bytes32 */
  MANYLANE_MERKLE_UNSORTED = 4   /* the leaves keep their order: sortLeaves is false */
};

/* An empty tree over a hash of fixed length. `flags` is 0 or MANYLANE_MERKLE_ROOT_ONLY. */
MANYLANE_CALL manylane_merkle_new(const manylane_algorithm* hash, unsigned flags,
                                  manylane_merkle** tree);

/* A failure leaves the tree as it was. The nodes stay in the memory where the first entries lay,
 * so later ones must lie there too, unless the tree keeps only its root. Waits for the stream. */
MANYLANE_CALL manylane_merkle_append(manylane_merkle* tree, const manylane_batch* entries,
                                     const manylane_options* options);

/* Proves that the tree of the first `old_size` entries, at least 1, is a prefix of this one. */
MANYLANE_CALL manylane_merkle_consistency_proof(const manylane_merkle* tree, uint64_t old_size,
                                                manylane_bytes** proof);

/* A root, and its number of leaves. No proof vouches for that: take both from a trusted source. */
typedef struct manylane_merkle_head {
  manylane_span root;
  uint64_t size;
} manylane_merkle_head;

MANYLANE_CALL manylane_merkle_verify(const manylane_algorithm* hash, manylane_merkle_head head,
                                     uint64_t index, manylane_span entry, manylane_span proof,
                                     const manylane_options* options);

MANYLANE_CALL manylane_merkle_verify_consistency(const manylane_algorithm* hash,
                                                 manylane_merkle_head old_head,
                                                 manylane_merkle_head head, manylane_span proof,
                                                 const manylane_options* options);

/* ---- OpenZeppelin ---- */

typedef enum manylane_column_form {
  MANYLANE_COLUMN_TEXT = 0,     /* "0x5aAe...", "-12", "true", a string, or an array in JSON */
  MANYLANE_COLUMN_BYTES = 1,    /* the raw bytes of an address, bytesN, bytes or string */
  MANYLANE_COLUMN_UNSIGNED = 2, /* little-endian integers of 1 to 32 bytes */
  MANYLANE_COLUMN_SIGNED = 3    /* the same in two's complement, as Arrow's decimals are */
} manylane_column_form;

/* A column of a table, with a value for each row. */
typedef struct manylane_column {
  const char* type; /* Solidity's: address, uintN, intN, bool, bytesN, bytes, string, or T[] */
  manylane_column_form form;
  manylane_batch values;
} manylane_column;

/* A StandardMerkleTree with a leaf for each row, or a SimpleMerkleTree. `flags` may have
 * MANYLANE_MERKLE_SIMPLE and MANYLANE_MERKLE_UNSORTED. There are 1 to 2^32 - 1 rows. A value that
 * does not suit its type, or an address in mixed case whose EIP-55 checksum is wrong, is refused
 * with MANYLANE_ERROR_ARGUMENT and the number of the first such row. */
MANYLANE_CALL manylane_merkle_from_table(const manylane_column* columns, size_t column_count,
                                         unsigned flags, const manylane_options* options,
                                         manylane_merkle** tree);

/* Writes the 32-byte leaf of each row. `flags` is 0 or MANYLANE_MERKLE_SIMPLE. */
MANYLANE_CALL manylane_merkle_table_leaves(const manylane_column* columns, size_t column_count,
                                           unsigned flags, void* leaves, size_t leaves_size,
                                           const manylane_options* options);

/* Searches for the first row that has this leaf. *index is the tree's size if there is none. */
MANYLANE_CALL manylane_merkle_find(const manylane_merkle* tree, manylane_span leaf,
                                   uint64_t* index);

/* One proof for several distinct leaves. `indices` is rewritten in the order in which a verifier
 * needs those leaves. `flags` has a byte for each flag, 0 or 1. */
MANYLANE_CALL manylane_merkle_multiproof(const manylane_merkle* tree, uint64_t* indices,
                                         size_t count, manylane_bytes** proof,
                                         manylane_bytes** flags);

/* As MerkleProof.verify and MerkleProof.multiProofVerify, but a multiproof of no leaves, which
 * proves nothing, is refused. */
MANYLANE_CALL manylane_merkle_verify_leaf(manylane_span root, manylane_span leaf,
                                          manylane_span proof, const manylane_options* options);
MANYLANE_CALL manylane_merkle_verify_multiproof(manylane_span root, manylane_span leaves,
                                                manylane_span proof, manylane_span flags,
                                                const manylane_options* options);

/* The JSON of OpenZeppelin's dump(). A standard tree keeps no copy of its table, so it must be
 * given it again, and checks it. A tree that is simple or was loaded needs no columns. */
MANYLANE_CALL manylane_merkle_dump(const manylane_merkle* tree, const manylane_column* columns,
                                   size_t column_count, const manylane_options* options,
                                   manylane_bytes** json);

/* Reads a dump and recomputes every node. One that is malformed, or whose nodes do not follow from
 * its values, is MANYLANE_ERROR_FORMAT. `flags` is 0, or MANYLANE_MERKLE_SIMPLE for a simple tree.
 */
MANYLANE_CALL manylane_merkle_load(const void* json, size_t size, unsigned flags,
                                   const manylane_options* options, manylane_merkle** tree);

/* Walks the Solidity types of a tree's columns. NULL past the last. */
MANYLANE_API const char* manylane_merkle_type(const manylane_merkle* tree, size_t column);

#ifdef __cplusplus
}
#endif

#endif
