#include "hash/algorithm.hpp"

#include <algorithm>

#include "hash/encodings.hpp"
#include "hash/keys.hpp"
#include "hash/names.hpp"
#include "hash/tree/tree.hpp"
#include "runtime/serial.hpp"
#include "support/error.hpp"
#include "support/secret.hpp"

namespace manylane::hash {
namespace {

// An algorithm serves every back end, so the few blocks that set it up run on the portable one.
runtime::Options setup_options() {
  return {.backend = {runtime::Backend::Kind::cpu, &cpu_backends().front()},
          .threads = 1,
          .secret = true};
}

using hash::bytes_of;
using runtime::SerialHash;

Bytes bytes_of(manylane_span span) { return {static_cast<const uint8_t*>(span.data), span.size}; }

std::string_view text_of(manylane_span span) {
  return {static_cast<const char*>(span.data), span.size};
}

void check_span(const Algorithm& algorithm, manylane_span span, bool allowed, const char* what) {
  if (span.data == nullptr && span.size != 0) {
    refuse_argument(std::string("the ") + what + " is NULL but has a size");
  }
  if (span.size > PTRDIFF_MAX) {
    refuse_argument(std::string("a ") + what + " of " + std::to_string(span.size) +
                    " bytes is more than memory can hold");
  }
  if (span.data != nullptr && !allowed) {
    refuse_argument(algorithm.name + " takes no " + what);
  }
}

void set_length(Algorithm& algorithm, size_t length) {
  if (length == 0 || length == algorithm.digest_size) return;
  if (!algorithm.has(MANYLANE_TRAIT_FREE_LENGTH)) {
    refuse_argument(algorithm.name + " takes no length: its digest is " +
                    std::to_string(algorithm.digest_size) + " bytes");
  }
  if (length > MANYLANE_MAX_LENGTH) {
    throw Error(MANYLANE_ERROR_LIMIT, "a length of " + std::to_string(length) +
                                          " bytes is past the limit of 1 GiB for " +
                                          algorithm.name);
  }
  algorithm.digest_size = length;
}

// SP 800-185, section 3.3. With neither string, cSHAKE is SHAKE.
void customise(Algorithm& algorithm, std::string_view function_name) {
  if (function_name.empty() && algorithm.custom.empty()) return;
  const runtime::Options options = setup_options();
  SerialHash header(algorithm.scheme, algorithm.start);
  header.absorb(bytes_of(left_encode(algorithm.scheme.block_size)), options);
  for (const Bytes string : {bytes_of(function_name), bytes_of(algorithm.custom)}) {
    header.absorb(bytes_of(element_header(string.size)), options);
    header.absorb(string, options);
  }
  header.fill_block(options);
  algorithm.start = header.state();
  algorithm.scheme.pad_byte = 0x04;
}

// KMAC, TupleHash and ParallelHash end with the digest's length in bits, or with 0 as an XOF.
void set_up_named_cshake(Algorithm& algorithm, std::string_view function_name) {
  customise(algorithm, function_name);
  algorithm.suffix =
      right_encode(algorithm.has(MANYLANE_TRAIT_XOF) ? 0 : 8 * algorithm.digest_size);
}

// A chaining value is as long as the sponge's capacity.
void set_up_leaves(Algorithm& algorithm, uint8_t domain) {
  algorithm.chunking.scheme = algorithm.scheme;
  algorithm.chunking.scheme.pad_byte = domain;
  algorithm.chunking.value_size = sizeof(State) - algorithm.scheme.block_size;
}

void set_up_kt(Algorithm& algorithm) {
  const Bytes custom = bytes_of(algorithm.custom);
  algorithm.construction = Construction::kt;
  set_up_leaves(algorithm, 0x0b);
  algorithm.chunking.chunk_size = Chunking::kKtChunkSize;
  const Suffix length = length_encode(custom.size);
  std::vector<uint8_t>& tail = algorithm.chunking.tail;
  tail.resize(custom.size + length.size);
  std::copy_n(length.bytes, length.size, std::copy_n(custom.data, custom.size, tail.begin()));

  SingleNode& single = algorithm.single_node;
  single.scheme = algorithm.scheme;
  single.scheme.pad_byte = 0x07;
  if (tail.size() <= Suffix::kCapacity) {
    single.limit = Chunking::kKtChunkSize - tail.size() + 1;
    for (const uint8_t byte : tail) append(single.suffix, byte);
  }
  algorithm.tree = make_chunk_tree(algorithm);
}

void set_up_parallel_hash(Algorithm& algorithm) {
  algorithm.construction = Construction::parallel_hash;
  set_up_leaves(algorithm, 0x1f);
  algorithm.chunking.prefix = left_encode(algorithm.chunking.chunk_size);
  set_up_named_cshake(algorithm, "ParallelHash");
  algorithm.tree = make_chunk_tree(algorithm);
}

void set_up_li(Algorithm& algorithm) {
  algorithm.construction = Construction::li;
  LiShape& li = algorithm.li;
  algorithm.scheme.pad_byte += static_cast<uint8_t>(li.height - 1);
  store(algorithm.suffix.bytes, static_cast<uint32_t>(8 * li.block_size));
  algorithm.suffix.size = sizeof(uint32_t);

  const runtime::Options options = setup_options();
  li.empty.resize(li.height);
  for (size_t level = 0; level < li.height; ++level) {
    SerialHash node(level == 0 ? LiShape::kLeaf : LiShape::kInner, State{});
    for (size_t child = 0; level != 0 && child < li.degree; ++child) {
      node.absorb({li.empty[level - 1].data(), LiShape::kValueSize}, options);
    }
    node.finish({}, li.empty[level].data(), LiShape::kValueSize, options);
  }
  algorithm.tree = make_li_tree(algorithm);
}

void set_key(Algorithm& algorithm, Bytes key) {
  const KeyStates keyed = mac_states(algorithm, Messages::one(key.data, key.size), setup_options());
  algorithm.start = keyed.states.data<State>()[0];
  if (algorithm.construction == Construction::hmac) algorithm.outer = keyed.states.data<State>()[1];
  algorithm.has_key = true;
  algorithm.has_empty_key = key.size == 0;
}

}  // namespace

Algorithm::Algorithm(std::string_view given_name, const manylane_parameters& parameters) {
  const Family family = read_name(given_name, *this);
  check_span(*this, parameters.key, has(MANYLANE_TRAIT_KEYED), "key");
  check_span(*this, parameters.custom, has(MANYLANE_TRAIT_CUSTOM), "customisation string");
  check_span(*this, parameters.function_name, family == Family::cshake, "function name");
  set_length(*this, parameters.length);

  custom = text_of(parameters.custom);
  function_name = text_of(parameters.function_name);
  switch (family) {
    case Family::cshake: customise(*this, function_name); break;
    case Family::kmac: set_up_named_cshake(*this, "KMAC"); break;
    case Family::tuple:
      construction = Construction::tuple;
      set_up_named_cshake(*this, "TupleHash");
      break;
    case Family::kt: set_up_kt(*this); break;
    case Family::parallel_hash: set_up_parallel_hash(*this); break;
    case Family::li: set_up_li(*this); break;
    default: break;
  }
  if (parameters.key.data != nullptr) set_key(*this, bytes_of(parameters.key));
}

Algorithm::~Algorithm() {
  wipe(&start, sizeof start);
  wipe(&outer, sizeof outer);
}

void Algorithm::require_key() const {
  if (lacks_key()) refuse_argument(name + " needs a key");
}

void Algorithm::require_fit_for_files() const {
  require_key();
  if (!has(MANYLANE_TRAIT_TUPLE)) return;
  refuse_argument(name +
                  " hashes a list of strings, not a file: use a hash such as sha3-256 or kt128");
}

}  // namespace manylane::hash
