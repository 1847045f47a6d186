// The first and the last step of a signature (FIPS 205, sections 9.2 and 9.3).
#pragma once

#include "kernels/slh_dsa/batch.hpp"

namespace manylane::slh_dsa {

// The low `bits` of the big-endian number in the next whole bytes.
MANYLANE_INLINE uint64_t take_field(const uint8_t*& digest, uint32_t bits) {
  uint64_t field = 0;
  for (uint32_t taken = 0; taken < bits; taken += 8) field = field << 8 | *digest++;
  return field & ~uint64_t{0} >> (64 - bits);
}

MANYLANE_INLINE void read_digest(const Parameters& set, const uint8_t* digest, Record& record) {
  uint32_t pending = 0;
  uint32_t bits = 0;
  for (uint32_t tree = 0; tree < set.fors_trees; ++tree) {
    for (; bits < set.fors_height; bits += 8) pending = pending << 8 | *digest++;
    bits -= set.fors_height;
    record.picks[tree] = static_cast<uint16_t>(pending >> bits & ((1U << set.fors_height) - 1));
  }
  record.tree = take_field(digest, set.tree_bits());
  record.pair = static_cast<uint32_t>(take_field(digest, set.height));
}

MANYLANE_INLINE void open_record(const Batch& batch, uint32_t signature) {
  const Parameters& set = batch.set;
  Record& record = batch.records[signature];
  record = {};
  const Bytes key = batch.keys[signature];
  if (batch.task == Task::verify) {
    const Bytes given = batch.signatures[signature];
    if (key.size != set.bytes(2) || given.size != set.signature_size()) return;
    record.given = given.data;
  }
  record.key = key.data;
  batch.copy_value(record.public_key, key.data);
  batch.copy_value(record.public_key + set.n, key.data + set.n);
  if (batch.task == Task::grow_top_tree) return;
  read_digest(set, batch.digests[signature].data, record);
  if (batch.task == Task::sign) {
    batch.copy_value(batch.written(signature, 0), batch.signatures[signature].data);
  }
}

MANYLANE_INLINE void write_verdict(const Batch& batch, uint32_t signature) {
  const Record& record = batch.records[signature];
  const uint8_t* const root = batch.roots + batch.set.bytes(signature);
  bool is_valid = record.given != nullptr;
  for (size_t at = 0; at < batch.set.n; ++at) {
    is_valid &= root[at] == record.public_key[batch.set.n + at];
  }
  batch.output[signature] = is_valid ? 1 : 0;
}

}  // namespace manylane::slh_dsa
