/* Status codes, back ends, options and batches: what every part of the API shares.
 *
 * Rules for every call:
 *  - Sizes are in bytes. No buffer needs any alignment, apart from arrays of offsets and spans,
 *    which have that of their type. A buffer may be NULL when its size is 0.
 *  - A call that can fail returns a status. After a failure, an output buffer is untouched or
 *    zeroed, and a handle that was to be created is NULL.
 *  - There is no set-up call. The library prints nothing and never exits.
 *  - Any number of threads may share a handle that they all take as const.
 *  - A handle is released by its _free function, which accepts NULL and wipes any secret.
 *    No handle has to outlive one that was made from it.
 *  - `options` may be NULL for the defaults. A digest or a ciphertext never depends on them. */
#ifndef MANYLANE_CORE_H
#define MANYLANE_CORE_H

#include <stddef.h>
#include <stdint.h>

#define MANYLANE_VERSION "0.2.0"

#if defined(__GNUC__)
#define MANYLANE_API __attribute__((visibility("default")))
#define MANYLANE_MUST_CHECK __attribute__((warn_unused_result))
#else
#define MANYLANE_API
#define MANYLANE_MUST_CHECK
#endif
#define MANYLANE_CALL MANYLANE_API MANYLANE_MUST_CHECK manylane_status

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library that is running, which may be later than MANYLANE_VERSION. */
MANYLANE_API const char* manylane_version(void);

/* ---- Errors ---- */

/* Later versions may add codes: treat any but MANYLANE_OK as a failure. */
typedef enum manylane_status {
  MANYLANE_OK = 0,
  MANYLANE_ERROR_ARGUMENT = 1,        /* a pointer, size, key or parameter is not acceptable */
  MANYLANE_ERROR_ALGORITHM = 2,       /* no algorithm has that name */
  MANYLANE_ERROR_BACKEND = 3,         /* no back end has that name */
  MANYLANE_ERROR_UNAVAILABLE = 4,     /* this processor or build cannot run that back end */
  MANYLANE_ERROR_OFFSETS = 5,         /* a batch's offsets are out of order or range */
  MANYLANE_ERROR_STATE = 6,           /* the call is not allowed at this point of a stream */
  MANYLANE_ERROR_LIMIT = 7,           /* the input is past a stated limit */
  MANYLANE_ERROR_MEMORY = 8,          /* out of host memory */
  MANYLANE_ERROR_IO = 9,              /* a system call failed: see manylane_last_errno */
  MANYLANE_ERROR_FILE_CHANGED = 10,   /* a file changed while it was read */
  MANYLANE_ERROR_FORMAT = 11,         /* a list, manifest, key or encrypted file is malformed */
  MANYLANE_ERROR_AUTHENTICATION = 12, /* a tag, padding or closing line is wrong */
  MANYLANE_ERROR_CANCELLED = 13,      /* the progress callback asked to stop */
  MANYLANE_ERROR_SELFTEST = 14,       /* a back end gave a wrong known answer */
  MANYLANE_ERROR_GPU_NO_DRIVER = 15,
  MANYLANE_ERROR_GPU_OLD_DRIVER = 16,
  MANYLANE_ERROR_GPU_NO_DEVICE = 17, /* no GPU of compute capability 7.5 or later is visible */
  MANYLANE_ERROR_GPU_MEMORY = 18,
  MANYLANE_ERROR_GPU_FAILED = 19, /* a launch or a transfer failed */
  MANYLANE_ERROR_GPU_FORKED = 20, /* CUDA was started before this process was forked */
  MANYLANE_ERROR_INTERNAL = 21
} manylane_status;

/* The code's name, such as "MANYLANE_ERROR_OFFSETS". */
MANYLANE_API const char* manylane_status_name(manylane_status status);

/* One line on this thread's last failure: what failed, on which input, and what to do.
 * It is valid until the thread's next failure. */
MANYLANE_API const char* manylane_last_error(void);

/* The errno behind this thread's last failure, or 0 if it had none. */
MANYLANE_API int manylane_last_errno(void);

/* ---- Back ends ---- */

/* Walks the names "portable" to "cuda", whether or not they run here. NULL past the last. */
MANYLANE_API const char* manylane_backend_list(size_t index);

/* MANYLANE_OK if the back end runs here; otherwise the status and message say why not.
 * Naming "cuda", "cuda:N" or "hybrid", here or in options, loads the driver. */
MANYLANE_CALL manylane_backend_check(const char* name);

/* The back end that "cpu" stands for on this machine. */
MANYLANE_API const char* manylane_cpu_backend(void);

/* The threads used by default: the cores that the affinity mask and the cgroup quota allow.
 * Where OMP_PROC_BIND has made libgomp bind the calling thread, the process's cores count. */
MANYLANE_API size_t manylane_default_threads(void);

/* Owned by the library, which may add members at the end. */
typedef struct manylane_gpu {
  int device; /* the N of "cuda:N" */
  const char* name;
  int compute_major;
  int compute_minor;
  int multiprocessors;
  uint64_t memory_size;
} manylane_gpu;

/* Walks the usable GPUs: *gpu is NULL past the last. Fails, saying why, if there is none. */
MANYLANE_CALL manylane_gpu_info(size_t index, const manylane_gpu** gpu);

/* Frees the pinned and GPU buffers that are kept between calls. It waits for queued work. */
MANYLANE_API void manylane_gpu_trim(void);

/* ---- Options: where and how a call runs ---- */

typedef struct manylane_options manylane_options;

MANYLANE_CALL manylane_options_new(manylane_options** options);
MANYLANE_API void manylane_options_free(manylane_options* options);

/* A back end's name, "cuda:N", "cpu", "hybrid" or "auto". NULL restores the default, which is
 * $MANYLANE_BACKEND or else "auto". A named back end runs or fails; it never falls back.
 * For data in host memory, "auto" never starts CUDA, and never sends work with a key to a GPU. */
MANYLANE_CALL manylane_options_set_backend(manylane_options* options, const char* name);

/* The most threads that a call uses, the caller's included. 0 restores the default. */
MANYLANE_CALL manylane_options_set_threads(manylane_options* options, size_t threads);

/* The most memory on each GPU, and as much pinned memory, through which a call streams host
 * data. At least 1 MiB. 0 restores the default of 256 MiB. */
MANYLANE_CALL manylane_options_set_gpu_budget(manylane_options* options, size_t size);

/* Each lifts a safe default, or settles a choice that has none. Calls that it does not concern
 * ignore it. */
enum {
  MANYLANE_FORCE = 1,             /* an output path may replace any file but the key in use */
  MANYLANE_CACHED = 2,            /* verifying may read the page cache in place of the disk */
  MANYLANE_LINKS_KEEP = 4,        /* a symbolic link that leaves its folder stands for itself */
  MANYLANE_LINKS_FOLLOW = 8,      /* such a link stands for what it leads to */
  MANYLANE_UNCHECKED_NONCES = 16, /* a batch of packets is not searched for a repeated nonce */
  /* Tree hashes may map large files, which is faster on some file systems. The library then
   * installs a handler for SIGBUS, so that a file that shrinks or has a bad sector is still only an
   * error. It passes every other such signal on to the handler that was there before. */
  MANYLANE_MAP_FILES = 32,
  MANYLANE_DRY_RUN = 64, /* an update or a repair reports what it would do, and writes nothing */
  MANYLANE_SALVAGE = 128 /* verifying uses what still parses of a damaged manifest */
};

/* Replaces the flags, which are 0 at first. */
MANYLANE_CALL manylane_options_set_flags(manylane_options* options, unsigned flags);

#define MANYLANE_HOST (-1)

/* Says that messages, offsets and results lie in the memory of GPU `device`, or again on the
 * host (MANYLANE_HOST). Work is then queued on `stream`, a cudaStream_t, and a call may return
 * before it is done: a fault in it shows where the caller next waits for the stream.
 * The caller's current device is never changed. */
MANYLANE_CALL manylane_options_set_device(manylane_options* options, int device, void* stream);

/* Waits for the stream that the options name, and reports any fault in the work queued on it. */
MANYLANE_CALL manylane_gpu_wait(const manylane_options* options);

/* A total is 0 when it is not known. The library may add members at the end. */
typedef struct manylane_progress {
  uint64_t bytes_done;
  uint64_t bytes_total;
  uint64_t files_done;
  uint64_t files_total;
} manylane_progress;

/* Called on the calling thread only, some 20 times a second during long work.
 * A result other than 0 cancels the call. */
typedef int (*manylane_progress_fn)(void* user, const manylane_progress* progress);

MANYLANE_CALL manylane_options_set_progress(manylane_options* options,
                                            manylane_progress_fn callback, void* user);

/* ---- Batches: many byte strings, as the caller holds them ---- */

typedef struct manylane_span {
  const void* data;
  size_t size;
} manylane_span;

typedef enum manylane_layout {
  MANYLANE_LAYOUT_STRIDED = 0,
  MANYLANE_LAYOUT_OFFSETS32 = 1,
  MANYLANE_LAYOUT_OFFSETS64 = 2,
  MANYLANE_LAYOUT_SPANS = 3
} manylane_layout;

/* A view that owns nothing. Make one with the four functions below. */
typedef struct manylane_batch {
  manylane_layout layout;
  size_t count;
  const void* data;
  size_t size;       /* offsets: the size of data */
  size_t length;     /* strided */
  size_t stride;     /* strided */
  const void* index; /* the offsets or the spans */
} manylane_batch;

/* String i is the `length` bytes at data + i * stride. A stride of 0 repeats one string. */
MANYLANE_API manylane_batch manylane_batch_strided(const void* data, size_t length, size_t stride,
                                                   size_t count);

/* String i runs from data + offsets[i] to data + offsets[i + 1], as in Apache Arrow. The
 * count + 1 offsets must not decrease or leave 0..size. Offsets in GPU memory are checked there,
 * so a call on them waits for its stream. */
MANYLANE_API manylane_batch manylane_batch_offsets32(const void* data, size_t size,
                                                     const int32_t* offsets, size_t count);
MANYLANE_API manylane_batch manylane_batch_offsets64(const void* data, size_t size,
                                                     const int64_t* offsets, size_t count);

/* Strings that lie anywhere in host memory. */
MANYLANE_API manylane_batch manylane_batch_spans(const manylane_span* spans, size_t count);

/* ---- Secrets ---- */

/* 1 if the two buffers are equal and 0 if not, in a time that depends on `size` alone. */
MANYLANE_API MANYLANE_MUST_CHECK int manylane_equal(const void* a, const void* b, size_t size);

/* Zeroes host memory in a way that the optimiser cannot drop. */
MANYLANE_API void manylane_wipe(void* data, size_t size);

#ifdef __cplusplus
}
#endif

#endif
