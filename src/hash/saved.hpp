// A hasher as bytes, from which any process can go on. docs/formats.md defines them.
#pragma once

#include "hash/hasher.hpp"

namespace manylane::hash {

// A hasher with the algorithm that it needs.
struct OwningHasher {
  std::shared_ptr<const Algorithm> algorithm;
  Hasher stream;
};

std::string save(const Hasher& hasher);

// Throws MANYLANE_ERROR_FORMAT or _LIMIT for bytes that save would not have written.
OwningHasher resume(std::string_view saved, const runtime::Options& options);

}  // namespace manylane::hash
