/* Keeping an archive for years: updates, partial checks, repair and signatures.
 * seal.h has the reports. docs/archives.md is the guide, and docs/command.md has the rules.
 *
 * MANYLANE_OK says that a call did its job. The report's summary says whether all is well. */
#ifndef MANYLANE_ARCHIVE_H
#define MANYLANE_ARCHIVE_H

#include "seal.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MANYLANE_MAX_PATTERNS 256
#define MANYLANE_MAX_PATTERN_SIZE 1024

typedef struct manylane_strings {
  const char* const* items;
  size_t count;
} manylane_strings;

/* Called on the calling thread. A result other than 0 cancels the call. */
typedef int (*manylane_finding_fn)(void* user, const manylane_finding* finding);

/* Start from all zeros. Giving a member that a call has no use for is an error. */
typedef struct manylane_archive {
  const char* folder; /* not for diff, extract and sign */
  const char* manifest;
  manylane_span key; /* of 16 or 32 bytes, if the manifest is keyed */

  /* Not for seal. A manifest that does not fit them is MANYLANE_ERROR_AUTHENTICATION. */
  const char* fingerprint; /* in hex */
  const char* public_key;  /* the path of a PEM file, against which MANIFEST.sig is checked */

  const char* algorithm;    /* seal: NULL is "kt128" */
  manylane_strings exclude; /* seal, update: patterns as in .gitignore */

  /* Paths relative to the folder. Each stands for an entry and all below it, and must match one. */
  manylane_strings only;   /* verify, repair, extract */
  manylane_strings accept; /* update: where changes and losses are taken in */

  manylane_strings copies; /* repair: other copies of the folder */

  double seconds;                 /* verify: stop after this time, oldest checks first */
  uint64_t bytes_per_second;      /* verify: read no faster */
  manylane_finding_fn on_finding; /* verify: is told of each finding as it is met */
  void* user;

  const void* reserved[4];
} manylane_archive;

/* manylane_seal and manylane_verify, with more to choose. */
MANYLANE_CALL manylane_seal_archive(const manylane_archive* archive,
                                    const manylane_options* options, manylane_report** report);
MANYLANE_CALL manylane_verify_archive(const manylane_archive* archive,
                                      const manylane_options* options, manylane_report** report);

/* Takes new and moved files into the manifest, and reads no file whose size and time are as
 * recorded. A changed or missing entry keeps its old lines and is a fault, unless it is accepted.
 */
MANYLANE_CALL manylane_update(const manylane_archive* archive, const manylane_options* options,
                              manylane_report** report);

/* Mends changed and missing entries from the copies. A file that may have been edited is left
 * alone, unless `only` names it or the options have MANYLANE_FORCE. Replaced bytes go to
 * MANIFEST.replaced. */
MANYLANE_CALL manylane_repair(const manylane_archive* archive, const manylane_options* options,
                              manylane_report** report);

/* Reports the manifest `other` as a verification would report its folder. The key and the public
 * key are demanded of both manifests. */
MANYLANE_CALL manylane_diff(const manylane_archive* archive, const char* other,
                            const manylane_options* options, manylane_report** report);

/* Writes the manifest of the paths in `only`, under the same key. */
MANYLANE_CALL manylane_extract(const manylane_archive* archive, const char* output,
                               const manylane_options* options, manylane_report** report);

/* Writes an SLH-DSA private key that only its owner can read, and its public key as PATH.pub. It
 * never overwrites: the errno is then EEXIST. A `set` of NULL is "slh-dsa-shake-128s". */
MANYLANE_CALL manylane_signing_key_generate(const char* path, const char* set,
                                            const manylane_options* options);

/* Writes MANIFEST.sig. `private_key` is the path of a PEM file. */
MANYLANE_CALL manylane_sign(const manylane_archive* archive, const char* private_key,
                            const manylane_options* options, manylane_report** report);

/* Plans, as in seal.h. They cannot keep a limit on time or speed, and take no `on_finding`. */
MANYLANE_CALL manylane_plan_seal_archive(const manylane_archive* archive,
                                         const manylane_options* options, manylane_plan** plan);
MANYLANE_CALL manylane_plan_verify_archive(const manylane_archive* archive,
                                           const manylane_options* options, manylane_plan** plan);
MANYLANE_CALL manylane_plan_update(const manylane_archive* archive, const manylane_options* options,
                                   manylane_plan** plan);

#ifdef __cplusplus
}
#endif

#endif
