/* Sealing a folder into a manifest, and verifying a folder against one.
 * docs/formats.md defines the manifest, and MANIFEST.state, which these calls keep beside it.
 * archive.h has more ways to seal and verify, and the other commands. */
#ifndef MANYLANE_SEAL_H
#define MANYLANE_SEAL_H

#include "files.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Reports ---- */

typedef struct manylane_report manylane_report;

/* Owned by the report. The library may add members at the end. */
typedef struct manylane_summary {
  int ok;                  /* 1 if no finding is a fault */
  int keyed;               /* 1 if the closing line is a MAC */
  const char* fingerprint; /* the manifest's, in hex: it is the folder's only if ok is 1 */
  const char* algorithm;   /* of the files' digests */
  uint64_t files;          /* the regular files in the manifest */
  uint64_t bytes;          /* their size */
  size_t findings;
  uint64_t links; /* the symbolic links in the manifest */

  const char* old_fingerprint; /* of the manifest before an update; otherwise empty */
  int complete;                /* 0 after a partial check, whose ok speaks only for that part */
  int salvaged;                /* 1 if the manifest was not authenticated; ok is then 0 */
  uint64_t checked_files;      /* by this verification */
  uint64_t checked_bytes;
  uint64_t never_checked; /* after a partial check: the files with no check on record */
  uint64_t oldest_check;  /* and the time of the oldest one, in seconds since 1970, or 0 */
} manylane_summary;

/* Later versions may add kinds. */
typedef enum manylane_finding_kind {
  MANYLANE_FINDING_CHANGED = 0,
  MANYLANE_FINDING_MISSING = 1,
  MANYLANE_FINDING_ADDED = 2,
  MANYLANE_FINDING_MOVED = 3,
  MANYLANE_FINDING_UNREADABLE = 4,
  MANYLANE_FINDING_RESPELLED = 5, /* no fault: a name changed between Unicode's NFC and NFD */
  MANYLANE_FINDING_SPECIAL = 6,   /* no fault: a FIFO, socket or device, sealed by name alone */
  MANYLANE_FINDING_NOTICE = 7,    /* no fault: the detail says what */
  MANYLANE_FINDING_ACCEPTED = 8,  /* no fault: an update took in a change or a loss */
  MANYLANE_FINDING_REPAIRED = 9   /* no fault: the ranges were mended */
} manylane_finding_kind;

/* The bytes from `begin` up to, but not including, `end`. */
typedef struct manylane_range {
  uint64_t begin;
  uint64_t end;
} manylane_range;

/* Owned by the report. The library may add members at the end. */
typedef struct manylane_finding {
  manylane_finding_kind kind;
  const char* path;     /* relative to the folder; as sealed, unless it was added */
  const char* new_path; /* moved and respelled: where it is now. Otherwise NULL */
  const char* detail;   /* a few harmless words, such as the reason; it may be empty */
  /* In order. Changed: the damage, with any lost or added tail. Unreadable: where reads failed. */
  const manylane_range* ranges;
  size_t range_count;
  int fault;   /* 1 if it makes the summary's ok 0 */
  int damaged; /* changed: 1 if the file still has the time at which it last matched */
  /* Moved together with a whole folder: that folder's old and new path. Otherwise NULL. */
  const char* folder;
  const char* new_folder;
} manylane_finding;

MANYLANE_API const manylane_summary* manylane_report_summary(const manylane_report* report);

/* Walks the findings, sorted by kind and then by path. NULL past the last. */
MANYLANE_API const manylane_finding* manylane_report_finding(const manylane_report* report,
                                                             size_t index);

/* What `manylane verify --json` prints. */
MANYLANE_CALL manylane_report_json(const manylane_report* report, manylane_bytes** json);

MANYLANE_API void manylane_report_free(manylane_report* report);

/* ---- On this machine ---- */

/* Writes the manifest of `folder`, whole or not at all. It fails if a file cannot be read, or if
 * the folder changes meanwhile. `algorithm` names a hash that needs no key; NULL is "kt128".
 * `key` is NULL, or 16 or 32 bytes that authenticate the manifest.
 *
 * An existing file is replaced only if it is empty, or is a manifest whose every entry the folder
 * still matches. Otherwise the status is MANYLANE_ERROR_IO and the errno EEXIST, unless the options
 * have MANYLANE_FORCE. A symbolic link that leads outside the folder is MANYLANE_ERROR_ARGUMENT,
 * unless they have MANYLANE_LINKS_KEEP or _FOLLOW, or the existing manifest settles it. */
MANYLANE_CALL manylane_seal(const char* folder, const char* manifest, const char* algorithm,
                            const void* key, size_t key_size, const manylane_options* options,
                            manylane_report** report);

/* MANYLANE_OK says that the comparison was made: the report's summary says how it came out.
 * Files are read from the disk, and not from the page cache unless the options have
 * MANYLANE_CACHED. A manifest that is cut or malformed is MANYLANE_ERROR_FORMAT. One whose closing
 * line is wrong, or is keyed when no key is given or the other way round, is
 * MANYLANE_ERROR_AUTHENTICATION. */
MANYLANE_CALL manylane_verify(const char* folder, const char* manifest, const void* key,
                              size_t key_size, const manylane_options* options,
                              manylane_report** report);

/* ---- On many machines ----
 *
 * A plan lists the folder and cuts the reading into tasks. Any process that sees the folder under
 * the same absolute path, and runs the same version of the library, turns a task into a record.
 * The plan takes the records in any order, and ends exactly as the calls above do. The flags that
 * count are those of the options that the plan was made with.
 * Tasks and records are opaque byte strings. They hold no key, and are not for storing. */

typedef struct manylane_plan manylane_plan;

MANYLANE_CALL manylane_plan_seal(const char* folder, const char* manifest, const char* algorithm,
                                 const void* key, size_t key_size, const manylane_options* options,
                                 manylane_plan** plan);
MANYLANE_CALL manylane_plan_verify(const char* folder, const char* manifest, const void* key,
                                   size_t key_size, const manylane_options* options,
                                   manylane_plan** plan);
MANYLANE_API void manylane_plan_free(manylane_plan* plan);

/* A task is a run of whole files. There is none if no file has to be read. */
MANYLANE_API size_t manylane_plan_task_count(const manylane_plan* plan);
MANYLANE_CALL manylane_plan_task(const manylane_plan* plan, size_t index, manylane_bytes** task);

/* A file that cannot be read goes into the record, and does not fail this call. */
MANYLANE_CALL manylane_task_run(const void* task, size_t task_size, const manylane_options* options,
                                manylane_bytes** record);

/* A record may come twice. For a seal, this fails if the record has a file that was not read. */
MANYLANE_CALL manylane_plan_add_record(manylane_plan* plan, const void* record, size_t record_size);

/* Writes the manifest or makes the comparison. MANYLANE_ERROR_STATE if a record is missing. */
MANYLANE_CALL manylane_plan_finish(manylane_plan* plan, const manylane_options* options,
                                   manylane_report** report);

#ifdef __cplusplus
}
#endif

#endif
