#pragma once

#include "tests/support/testing.hpp"

namespace manylane::test {

inline constexpr const char* kHmacHashes[] = {
    "lsh-256-224", "lsh-256-256", "lsh-512-224", "lsh-512-256", "lsh-512-384",
    "lsh-512-512", "sha3-224",    "sha3-256",    "sha3-384",    "sha3-512"};

inline manylane_span span_of(View bytes) { return {bytes.data(), bytes.size()}; }

}  // namespace manylane::test
