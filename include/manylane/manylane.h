/* manylane: LSH, SHA-3/Keccak and PIPO on every SIMD lane, core and NVIDIA GPU.
 * This header brings in the whole C API. core.h states the rules that every call follows. */
#ifndef MANYLANE_MANYLANE_H
#define MANYLANE_MANYLANE_H

#include "archive.h"
#include "arrays.h"
#include "core.h"
#include "files.h"
#include "hash.h"
#include "kdf.h"
#include "merkle.h"
#include "pipo.h"
#include "rows.h"
#include "seal.h"
#include "slh_dsa.h"

#endif
