/* One digest of named arrays, such as a model's weights. docs/formats.md defines it. */
#ifndef MANYLANE_ARRAYS_H
#define MANYLANE_ARRAYS_H

#include "hash.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MANYLANE_MAX_ARRAY_AXES 64

typedef struct manylane_array {
  manylane_span name;    /* a JSON Pointer, such as "/model/weight"; empty for an array alone */
  const char* type;      /* of its elements, such as "float32" */
  const uint64_t* shape; /* the length of each axis */
  size_t axes;
  manylane_span data; /* its elements, little-endian, in C order and without gaps */
  const manylane_options*
      device; /* NULL for host memory; or options with the data's GPU and stream */
} manylane_array;

/* The size of one element, or 0 if no type has that name. */
MANYLANE_API size_t manylane_array_type_size(const char* type);

/* The digest covers the names, types, shapes and contents, but not the order of the arrays.
 * `digest_size` must be the algorithm's. The digest lies in host memory, and `options` name no
 * device: each array is hashed where it lies, and the call waits for its stream. */
MANYLANE_CALL manylane_hash_arrays(const manylane_algorithm* algorithm,
                                   const manylane_array* arrays, size_t count, void* digest,
                                   size_t digest_size, const manylane_options* options);

#ifdef __cplusplus
}
#endif

#endif
