/* Files: hashing them, checksum lists and key files. docs/formats.md has the formats.
 *
 * A path is a string of bytes in any encoding. A message is one line of harmless UTF-8.
 * Callbacks run on the calling thread. What they are given is valid until they return, and a
 * result other than 0 cancels the call. */
#ifndef MANYLANE_FILES_H
#define MANYLANE_FILES_H

#include "hash.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Past a limit, the status is MANYLANE_ERROR_LIMIT. Later versions may raise them. */
#define MANYLANE_MAX_PATH_SIZE 4095
#define MANYLANE_MAX_FOLDER_DEPTH 1024
#define MANYLANE_MAX_LISTED_DIGEST_SIZE 1048576 /* in manylane_hash_files and checksum lists */
#define MANYLANE_MAX_LINE_SIZE 4194304
#define MANYLANE_MAX_KEY_FILE_SIZE 65536

/* A name as it is safe to show on a terminal. Backslashes, control characters, marks that reorder
 * text and bytes that are not UTF-8 become \\, \n, \r, \t or \xNN. */
MANYLANE_CALL manylane_printable(const char* name, manylane_bytes** text);

/* ---- Hashing files ---- */

/* `digest_size` is as for manylane_hash. A file that is written while it is read is
 * MANYLANE_ERROR_FILE_CHANGED. Pipes, devices and files under /proc are read to their end. */
MANYLANE_CALL manylane_hash_file(const manylane_algorithm* algorithm, const char* path,
                                 void* digest, size_t digest_size, const manylane_options* options);

/* Hashes from the descriptor's position to its end, and leaves it there, open. */
MANYLANE_CALL manylane_hash_descriptor(const manylane_algorithm* algorithm, int descriptor,
                                       void* digest, size_t digest_size,
                                       const manylane_options* options);

/* The library may add members at the end. */
typedef struct manylane_file_result {
  const char* path;
  manylane_status status;
  int os_error;          /* the errno behind a failure, or 0 */
  const char* message;   /* after a failure, "path: reason"; otherwise NULL */
  const uint8_t* digest; /* NULL after a failure */
  size_t digest_size;
  uint64_t size; /* the bytes that were hashed */
} manylane_file_result;

typedef int (*manylane_file_fn)(void* user, const manylane_file_result* result);

enum {
  /* A folder stands for the regular files below it, sorted by the bytes of their paths, with the
   * folder in front. FIFOs, devices and symbolic links that stay inside it are passed over. A link
   * that leads outside is a failure, unless the options have MANYLANE_LINKS_FOLLOW or _KEEP. */
  MANYLANE_FILES_RECURSIVE = 1,
  MANYLANE_FILES_DASH_IS_STDIN = 2 /* the path "-" stands for standard input */
};

/* Hashes many files side by side, in bounded memory, and gives a result for each, in order.
 * A file that fails does not stop the others, and does not fail the call. */
MANYLANE_CALL manylane_hash_files(const manylane_algorithm* algorithm, const char* const* paths,
                                  size_t count, unsigned flags, manylane_file_fn callback,
                                  void* user, const manylane_options* options);

/* ---- Checksum lists ---- */

enum {
  MANYLANE_LIST_TAGGED = 1, /* "SHA3-256 (name) = digest" in place of "digest  name" */
  MANYLANE_LIST_BINARY = 2, /* "digest *name" */
  MANYLANE_LIST_BASE64 = 4,
  MANYLANE_LIST_ZERO = 8,      /* a line ends with NUL, and its name is not escaped */
  MANYLANE_LIST_PRINTABLE = 16 /* for a terminal: the name is as manylane_printable gives it */
};

/* One line of a list, with its end. `flags` are MANYLANE_LIST_ bits. */
MANYLANE_CALL manylane_list_line(const manylane_algorithm* algorithm, const void* digest,
                                 size_t digest_size, const char* name, unsigned flags,
                                 manylane_bytes** line);

/* Later versions may add verdicts: treat an unknown one as a fault. */
typedef enum manylane_verdict {
  MANYLANE_VERDICT_MATCH = 0,
  MANYLANE_VERDICT_MISMATCH = 1,
  MANYLANE_VERDICT_UNREADABLE = 2,
  MANYLANE_VERDICT_MALFORMED = 3,     /* the line has no known form */
  MANYLANE_VERDICT_UNUSABLE_TAG = 4,  /* malformed too: an unknown algorithm, or no key for it */
  MANYLANE_VERDICT_UNCHECKED_SEAL = 5 /* no fault: the list has a PGP signature */
} manylane_verdict;

/* The library may add members at the end. */
typedef struct manylane_check_result {
  manylane_verdict verdict;
  uint64_t line;            /* counted from 1 */
  const char* name;         /* NULL if the line names no file */
  const char* escaped_name; /* as a list spells it, with a backslash in front if it has escapes */
  const char* found_as;     /* the other spelling under which the file was found, or NULL */
  const char* message;      /* NULL for a match or a mismatch; it does not name the list */
  int os_error;             /* the errno behind an unreadable file, or 0 if it had none */
  const char* reason;       /* why a line is malformed, or NULL if there is no more to say */
  const char* assumed_algorithm; /* the name of the one used for an untagged line, or NULL */
} manylane_check_result;

typedef int (*manylane_check_fn)(void* user, const manylane_check_result* result);

/* Checks the files of a list, and gives a result for each line but empty ones and comments, in
 * order. `list` is a path, or NULL for standard input. Untagged lines are of `algorithm`, or of
 * SHA-3 if that is NULL; any SHA-3 takes its size from each digest. `parameters` may be NULL; its
 * length, if given, is demanded of every digest whose length is free. Its key is demanded of every
 * line, or of a manifest's closing line. `flags` is 0 or MANYLANE_LIST_ZERO.
 * MANYLANE_OK says only that the list was read. A malformed line may have named a damaged file, so
 * treat it as a fault. The call fails for a manifest that is not whole, or not sealed with exactly
 * the key given. */
MANYLANE_CALL manylane_list_check(const char* list, const char* algorithm,
                                  const manylane_parameters* parameters, unsigned flags,
                                  manylane_check_fn callback, void* user,
                                  const manylane_options* options);

/* ---- Key files ---- */

/* Reads a key of any size but 0, written as hex digits. */
MANYLANE_CALL manylane_key_file_read(const char* path, manylane_bytes** key);

/* Writes a random key of 16 or 32 bytes to a new file that only its owner can read.
 * It never overwrites: the errno is then EEXIST. */
MANYLANE_CALL manylane_key_file_generate(const char* path, size_t key_size);

#ifdef __cplusplus
}
#endif

#endif
