// Looks for what is left of a secret.
#pragma once

#include <string_view>

#include "tests/support/system.hpp"

namespace manylane::test {

inline bool holds(View memory, View secret) {
  // The barrier keeps the compiler from assuming anything of a destroyed object's bytes.
  asm volatile("" : : "r"(memory.data()) : "memory");
  const auto text = [](View bytes) {
    return std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  return text(memory).find(text(secret)) != std::string_view::npos;
}

}  // namespace manylane::test
