// What stands behind the manylane_algorithm handle.
#pragma once

#include <memory>

#include "api/boundary.hpp"
#include "hash/algorithm.hpp"

// Shared, so that a handle made from this one can outlive it.
struct manylane_algorithm {
  std::shared_ptr<const manylane::hash::Algorithm> shared;
};

namespace manylane::api {

// Refuses NULL, and a MAC that was made without a key.
inline const hash::Algorithm& usable(const manylane_algorithm* handle) {
  const hash::Algorithm& algorithm = *required(handle, "algorithm").shared;
  if (algorithm.lacks_key()) algorithm.require_key();
  return algorithm;
}

// Refuses a hash that has no HMAC. `user` names the function that needs one.
inline const hash::Algorithm& hmac_hash(const manylane_algorithm* handle, const char* user) {
  const hash::Algorithm& hash = *required(handle, "hash").shared;
  if (hash.allows_hmac) return hash;
  refuse_argument(std::string(user) + " takes an LSH or SHA-3 hash, not " + hash.name);
}

[[noreturn]] void refuse_digest_size(const hash::Algorithm& algorithm, size_t size);

inline void require_digest_size(const hash::Algorithm& algorithm, size_t size) {
  if (size == algorithm.digest_size) return;
  if (!algorithm.has(MANYLANE_TRAIT_XOF) || size > PTRDIFF_MAX) refuse_digest_size(algorithm, size);
}

}  // namespace manylane::api
