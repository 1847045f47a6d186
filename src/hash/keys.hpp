// Turns keys into the states from which their messages start, at options.place. Only a key's length
// decides a branch.
#pragma once

#include "hash/algorithm.hpp"
#include "runtime/buffer.hpp"
#include "runtime/serial.hpp"

namespace manylane::hash {

// From keys in host memory: the inner state of every key, then the outer state of every key.
// `hash` has no key of its own.
runtime::Buffer hmac_states(const Algorithm& hash, const Messages& keys,
                            const runtime::Options& options);

struct KeyStates {
  size_t count;
  runtime::Buffer states;  // one for each key under KMAC, or as hmac_states gives them
};

// From keys at options.place: for as many of the first as can be held at once, and at least one.
KeyStates mac_states(const Algorithm& mac, const Messages& keys, const runtime::Options& options);

// HMAC's second job. `states` has one for each inner digest, or is null for the algorithm's own.
void run_outer_hashes(const Algorithm& hmac, const State* states, const runtime::Buffer& inner,
                      uint8_t* tags, const runtime::Options& options);

// The same for one inner digest, which becomes the tag.
MANYLANE_INLINE void finish_hmac(const Algorithm& hmac, uint8_t* tag,
                                 const runtime::Options& options) {
  runtime::hash_one(hmac.scheme, hmac.outer, {tag, hmac.digest_size}, {}, tag, hmac.digest_size,
                    true, options);
}

using runtime::KeyedJob;

}  // namespace manylane::hash
