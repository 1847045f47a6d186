// The table of algorithms, and the grammar of their names.
#pragma once

#include "hash/algorithm.hpp"

namespace manylane::hash {

// What a family has beyond its row of the table.
enum class Family : uint8_t {
  hash,
  sponge,
  turboshake,
  cshake,
  kmac,
  tuple,
  kt,
  parallel_hash,
  li
};

// Sets the name, construction, traits, scheme and initial state, the default digest size, and the
// numbers that the name carries.
Family read_name(std::string_view name, Algorithm& algorithm);

}  // namespace manylane::hash
