// HKDF and counter KBKDF. Row i takes string i of each batch, and gets `length` bytes of output.
// Buffers lie at options.place, `hash` allows HMAC, and the caller has checked the limits.
#pragma once

#include "hash/algorithm.hpp"

namespace manylane::hash {

// Without `salts`, the keys are only expanded.
void hkdf(const Algorithm& hash, const Messages& keys, const Messages* salts, const Messages& infos,
          size_t length, uint8_t* output, const runtime::Options& options);

// As manylane_kbkdf_parameters, with the defaults filled in. The label lies on the host.
struct KbkdfFormat {
  Bytes label;
  size_t counter_size;
  size_t length_size;
  bool is_raw;
};

void kbkdf(const Algorithm& hash, const KbkdfFormat& format, const Messages& keys,
           const Messages& contexts, size_t length, uint8_t* output,
           const runtime::Options& options);

}  // namespace manylane::hash
