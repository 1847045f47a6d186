// Messages that follow a prefix: a salt, or the length that TupleHash puts before an element.
// There is a prefix for each message, at options.place. Messages::repeated shares one.
#pragma once

#include "hash/algorithm.hpp"
#include "runtime/hash.hpp"

namespace manylane::hash {

// As runtime::run, but the job's prefixes may have any size.
void run_with_any_prefixes(const HashJob& job, const runtime::Options& options);

// TupleHash of each message as a tuple of one element.
void hash_single_elements(const Algorithm& algorithm, const Messages& messages, uint8_t* digests,
                          size_t digest_size, const runtime::Options& options);

// For the trees and TupleHash, whose jobs have no place for a prefix.
void hash_joined(const Algorithm& algorithm, const Messages& prefixes, const Messages& messages,
                 uint8_t* digests, const runtime::Options& options);

inline bool is_shared(const Messages& prefixes) {
  return prefixes.count != 0 && prefixes.layout == Layout::strided &&
         (prefixes.stride == 0 || prefixes.count == 1);
}

}  // namespace manylane::hash
