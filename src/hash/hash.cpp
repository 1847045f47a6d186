#include "hash/hash.hpp"

#include "hash/keys.hpp"
#include "hash/prefixes.hpp"
#include "hash/tree/tree.hpp"
#include "runtime/split.hpp"

namespace manylane::hash {
namespace {

// Keyed states, one for each message. Where they are null, the algorithm's own serve.
struct Starts {
  const State* inner = nullptr;
  const State* outer = nullptr;
};

Messages prefixes_between(const Messages& prefixes, size_t begin, size_t end) {
  return prefixes.count == 0 ? prefixes : prefixes.slice(begin, end);
}

// A plain algorithm is one job, and HMAC is two.
void run_jobs(const Algorithm& algorithm, Starts states, const Messages& prefixes,
              const Messages& messages, uint8_t* digests, const runtime::Options& options) {
  KeyedJob job{{algorithm.scheme, algorithm.start, states.inner, messages, algorithm.suffix,
                digests, algorithm.digest_size, nullptr, prefixes}};
  if (algorithm.construction != Construction::hmac) return run_with_any_prefixes(job, options);
  const runtime::Buffer inner(messages.count * algorithm.digest_size, options);
  job.digests = inner.data();
  run_with_any_prefixes(job, options);
  run_outer_hashes(algorithm, states.outer, inner, digests, options);
}

// Moves the whole blocks of a shared prefix into the start state, and returns what is left of it.
Messages absorb_blocks_once(Algorithm& algorithm, const Messages& prefixes,
                            const runtime::Options& options) {
  Bytes prefix = prefixes[0];
  runtime::SerialHash hash(algorithm.scheme, algorithm.start);
  hash.absorb(runtime::take(prefix, prefix.size - prefix.size % algorithm.scheme.block_size),
              options.quiet());
  algorithm.start = hash.state();
  return Messages::repeated(prefix, prefix.size == 0 ? 0 : prefixes.count);
}

// Whether KT needs no tree for any message with its prefix.
bool are_single_nodes(const Algorithm& algorithm, const Messages& prefixes,
                      const Messages& messages, const runtime::Options& options) {
  const size_t limit = algorithm.single_node.limit;
  const size_t longest = prefixes.layout == Layout::strided ? prefixes.length : kMaxBlockSize;
  return longest + 1 < limit && runtime::none_longer(prefixes, longest, options) &&
         runtime::none_longer(messages, limit - 1 - longest, options);
}

Algorithm without_tree(Algorithm kt) {
  kt.construction = Construction::plain;
  kt.tree = nullptr;
  kt.scheme = kt.single_node.scheme;
  kt.suffix = kt.single_node.suffix;
  return kt;
}

// For all but the trees and TupleHash.
void hash_serially(const Algorithm& algorithm, const Messages& prefixes, const Messages& messages,
                   uint8_t* digests, const runtime::Options& options) {
  if (algorithm.construction == Construction::plain) {
    return run_jobs(algorithm, {}, prefixes, messages, digests, options);
  }
  const size_t size = algorithm.digest_size;
  runtime::for_each_slice(messages, size, options, [&](size_t begin, size_t end, const auto& step) {
    run_jobs(algorithm, {}, prefixes_between(prefixes, begin, end), messages.slice(begin, end),
             digests + begin * size, step);
  });
}

}  // namespace

void hash_in_general(const Algorithm& algorithm, Bytes message, uint8_t* digest, size_t digest_size,
                     const runtime::Options& options) {
  if (digest_size == 0) return;
  const SingleNode& single = algorithm.single_node;
  if (message.size < single.limit) {
    runtime::hash_one(single.scheme, algorithm.start, message, single.suffix, digest, digest_size,
                      false, options);
  } else if (algorithm.tree) {
    algorithm.tree->hash(message, digest, digest_size, options);
  } else if (algorithm.construction == Construction::tuple) {
    hash_single_elements(algorithm, Messages::one(message.data, message.size), digest, digest_size,
                         options);
  } else {
    runtime::hash_one(algorithm.scheme, algorithm.start, message, {}, digest, digest_size, true,
                      options);
    finish_hmac(algorithm, digest, options);
  }
}

void hash_batch(const Algorithm& algorithm, const Messages& messages, uint8_t* digests,
                const runtime::Options& options) {
  if (messages.count == 0) return;
  if (algorithm.tree) return algorithm.tree->hash_batch(messages, digests, options);
  if (algorithm.construction == Construction::tuple) {
    return hash_single_elements(algorithm, messages, digests, algorithm.digest_size, options);
  }
  hash_serially(algorithm, {}, messages, digests, options.with_secrets(algorithm.has_key));
}

void hash_batch(const Algorithm& algorithm, const Messages& prefixes, const Messages& messages,
                uint8_t* digests, const runtime::Options& options) {
  if (prefixes.count == 0) return hash_batch(algorithm, messages, digests, options);
  const bool has_no_tree = are_single_nodes(algorithm, prefixes, messages, options);
  if (!has_no_tree && algorithm.has(MANYLANE_TRAIT_TREE | MANYLANE_TRAIT_TUPLE)) {
    return hash_joined(algorithm, prefixes, messages, digests, options);
  }
  const runtime::Options keyed = options.with_secrets(algorithm.has_key);
  Algorithm begun = has_no_tree ? without_tree(algorithm) : algorithm;
  const Messages rests =
      is_shared(prefixes) ? absorb_blocks_once(begun, prefixes, keyed) : prefixes;
  hash_serially(begun, rests, messages, digests, keyed);
}

void mac_batch(const Algorithm& algorithm, const Messages& keys, const Messages& messages,
               uint8_t* tags, const runtime::Options& options, const Messages& prefixes) {
  const size_t size = algorithm.digest_size;
  const size_t scratch_size = 2 * (sizeof(State) + algorithm.scheme.block_size);
  const auto work = [&](size_t begin, size_t end, const runtime::Options& step) {
    while (begin < end) {
      const KeyStates keyed = mac_states(algorithm, keys.slice(begin, end), step.quiet());
      const State* inner = keyed.states.data<State>();
      const size_t next = begin + keyed.count;
      run_jobs(algorithm, {inner, inner + keyed.count}, prefixes_between(prefixes, begin, next),
               messages.slice(begin, next), tags + begin * size, step);
      begin = next;
    }
  };
  runtime::for_each_slice(messages, scratch_size, options.with_secrets(), work);
}

}  // namespace manylane::hash
