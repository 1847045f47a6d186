// One digest of named arrays, which docs/formats.md defines.
#pragma once

#include <span>

#include "hash/algorithm.hpp"

namespace manylane::hash {

struct NamedArray {
  std::string_view name;
  std::string_view type;
  std::span<const uint64_t> shape;
  Bytes data;
  gpu::Stream place;
};

// 0 for an unknown type.
size_t element_size(std::string_view type);

// Checks the names, types and sizes. The digest and options.place are the host's.
void hash_arrays(const Algorithm& algorithm, std::vector<NamedArray> arrays, uint8_t* digest,
                 const runtime::Options& options);

}  // namespace manylane::hash
