/* A digest for each row of a table. Different rows give different messages, and the same values
 * give the same message however they are stored. docs/formats.md has the encoding. */
#ifndef MANYLANE_ROWS_H
#define MANYLANE_ROWS_H

#include "hash.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Those of Apache Arrow's C data interface. Any Arrow header defines them, and so does arrow.h. */
struct ArrowSchema;
struct ArrowArray;

/* A column in host memory, which is only read and is not released. Its type is null, boolean,
 * integer, float, decimal, string, binary, date or timestamp, or a dictionary of one of those. */
typedef struct manylane_arrow_column {
  const char* name; /* for error messages; NULL stands for the column's number */
  const struct ArrowSchema* schema;
  const struct ArrowArray* const* chunks;
  size_t chunk_count;
} manylane_arrow_column;

/* Hashes `prefix`, which may be empty, followed by the encoding of a row, for each row. There is at
 * least one column. All have as many rows, but each may be cut into chunks in its own way.
 * `digests_size` must be the number of rows times the algorithm's digest size, and the digests must
 * not overlap a column. Another type, a malformed column, or a MAC whose key is empty, is
 * MANYLANE_ERROR_ARGUMENT. */
MANYLANE_CALL manylane_hash_rows(const manylane_algorithm* algorithm, manylane_span prefix,
                                 const manylane_arrow_column* columns, size_t column_count,
                                 void* digests, size_t digests_size,
                                 const manylane_options* options);

#ifdef __cplusplus
}
#endif

#endif
