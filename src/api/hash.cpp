// Whole messages and batches.
#include "hash/hash.hpp"

#include <manylane/hash.h>

#include "api/algorithm.hpp"
#include "api/batches.hpp"
#include "runtime/placement.hpp"

using namespace manylane;  // NOLINT(google-build-using-namespace)

namespace {

using api::checked_bytes;
using api::require_apart;
using api::require_pairs;
using std::to_string;

Bytes checked_digests(const hash::Algorithm& algorithm, size_t count, const void* digests,
                      size_t size, const runtime::Options& options) {
  return api::checked_results("digests", count, algorithm.digest_size, digests, size, options);
}

constexpr manylane_batch kEmptyPrefix{.layout = MANYLANE_LAYOUT_STRIDED, .count = 1};

// One for each message, or none if they are known to be empty.
Messages checked_prefixes(const manylane_batch* prefixes, const Messages& messages, Bytes output,
                          const runtime::Options& options) {
  const Messages given = api::checked_batch(prefixes, "prefixes", options);
  if (given.count != 1) require_pairs(given, "prefixes", messages, "messages");
  if (given.layout == Layout::strided && given.length == 0) return {};
  require_apart(given, "prefixes", output, options);
  if (given.count != 1) return given;
  std::vector<int64_t> offsets;
  return Messages::repeated(runtime::indexed_on_host(given, offsets, options)[0], messages.count);
}

void derive_keys(const manylane_algorithm* handle, const Messages& passwords, const Messages& salts,
                 uint64_t iterations, void* keys, size_t keys_size,
                 const runtime::Options& options) {
  const hash::Algorithm& hash = api::hmac_hash(handle, "PBKDF2");
  if (iterations == 0) refuse_argument("PBKDF2 needs at least 1 iteration");
  require_pairs(salts, "salts", passwords, "passwords");
  const size_t count = passwords.count;
  if (count == 0 && keys_size == 0) return;
  if (keys_size == 0) refuse_argument("a derived key needs at least 1 byte");
  if (count == 0 || keys_size % count != 0 || keys_size > PTRDIFF_MAX) {
    refuse_argument(to_string(keys_size) + " bytes cannot be shared among " + to_string(count) +
                    " keys");
  }
  const size_t key_size = keys_size / count;
  if (divide_up(key_size, hash.digest_size) > UINT32_MAX) {
    throw Error(MANYLANE_ERROR_LIMIT, "a derived key has at most 2^32 - 1 digests, and " +
                                          to_string(key_size) + " bytes are more");
  }
  const Bytes output = checked_bytes(keys, keys_size, "the output", options);
  require_apart(passwords, "passwords", output, options);
  require_apart(salts, "salts", output, options);
  runtime::write_or_zero(keys, keys_size, options, [&](uint8_t* to) {
    hash::pbkdf2(hash, passwords, salts, iterations, to, key_size, options);
  });
}

}  // namespace

void api::refuse_digest_size(const hash::Algorithm& algorithm, size_t size) {
  if (algorithm.has(MANYLANE_TRAIT_XOF)) {
    refuse_argument("an output of " + to_string(size) + " bytes is more than memory can hold");
  }
  refuse_argument("a digest of this " + algorithm.name + " has " +
                  to_string(algorithm.digest_size) + " bytes, not " + to_string(size));
}

manylane_status manylane_hash(const manylane_algorithm* algorithm, const void* data, size_t size,
                              void* digest, size_t digest_size, const manylane_options* options) {
  return api::guarded([&] {
    const hash::Algorithm& function = api::usable(algorithm);
    const runtime::Options resolved = api::resolve(options);
    const Bytes message = checked_bytes(data, size, "data", resolved);
    api::require_digest_size(function, digest_size);
    api::require_buffer(digest, digest_size, "digest", resolved);
    runtime::write_or_zero(digest, digest_size, resolved, [&](uint8_t* to) {
      hash::hash(function, message, to, digest_size, resolved);
    });
  });
}

manylane_status manylane_hash_batch(const manylane_algorithm* algorithm,
                                    const manylane_batch* messages, void* digests,
                                    size_t digests_size, const manylane_options* options) {
  return manylane_hash_batch_prefixed(algorithm, &kEmptyPrefix, messages, digests, digests_size,
                                      options);
}

manylane_status manylane_hash_batch_prefixed(const manylane_algorithm* algorithm,
                                             const manylane_batch* prefixes,
                                             const manylane_batch* messages, void* digests,
                                             size_t digests_size, const manylane_options* options) {
  return api::guarded([&] {
    const hash::Algorithm& function = api::usable(algorithm);
    const runtime::Options resolved = api::resolve(options);
    const Messages batch = api::checked_batch(messages, "messages", resolved);
    const Bytes output = checked_digests(function, batch.count, digests, digests_size, resolved);
    require_apart(batch, "messages", output, resolved);
    const Messages before = checked_prefixes(prefixes, batch, output, resolved);
    runtime::write_or_zero(digests, digests_size, resolved, [&](uint8_t* to) {
      hash::hash_batch(function, before, batch, to, resolved);
    });
  });
}

manylane_status manylane_mac_batch(const manylane_algorithm* algorithm, const manylane_batch* keys,
                                   const manylane_batch* messages, void* tags, size_t tags_size,
                                   const manylane_options* options) {
  return manylane_mac_batch_prefixed(algorithm, keys, &kEmptyPrefix, messages, tags, tags_size,
                                     options);
}

manylane_status manylane_mac_batch_prefixed(const manylane_algorithm* algorithm,
                                            const manylane_batch* keys,
                                            const manylane_batch* prefixes,
                                            const manylane_batch* messages, void* tags,
                                            size_t tags_size, const manylane_options* options) {
  return api::guarded([&] {
    const hash::Algorithm& mac = *api::required(algorithm, "algorithm").shared;
    if (!mac.has(MANYLANE_TRAIT_KEYED)) refuse_argument(mac.name + " takes no key");
    if (mac.has_key)
      refuse_argument(mac.name + " has a key already: make it without one for a key each");
    const runtime::Options resolved = api::resolve(options);
    const Messages key_batch = api::checked_batch(keys, "keys", resolved);
    const Messages batch = api::checked_batch(messages, "messages", resolved);
    require_pairs(key_batch, "keys", batch, "messages");
    const Bytes output = checked_digests(mac, batch.count, tags, tags_size, resolved);
    require_apart(key_batch, "keys", output, resolved);
    require_apart(batch, "messages", output, resolved);
    const Messages before = checked_prefixes(prefixes, batch, output, resolved);
    runtime::write_or_zero(tags, tags_size, resolved, [&](uint8_t* to) {
      hash::mac_batch(mac, key_batch, batch, to, resolved, before);
    });
  });
}

manylane_status manylane_pbkdf2(const manylane_algorithm* hash, const void* password,
                                size_t password_size, const void* salt, size_t salt_size,
                                uint64_t iterations, void* key, size_t key_size,
                                const manylane_options* options) {
  return api::guarded([&] {
    const runtime::Options resolved = api::resolve(options);
    const auto one = [&](const void* data, size_t size, const char* name) {
      return Messages::one(checked_bytes(data, size, name, resolved).data, size);
    };
    derive_keys(hash, one(password, password_size, "password"), one(salt, salt_size, "salt"),
                iterations, key, key_size, resolved);
  });
}

manylane_status manylane_pbkdf2_batch(const manylane_algorithm* hash,
                                      const manylane_batch* passwords, const manylane_batch* salts,
                                      uint64_t iterations, void* keys, size_t keys_size,
                                      const manylane_options* options) {
  return api::guarded([&] {
    const runtime::Options resolved = api::resolve(options);
    derive_keys(hash, api::checked_batch(passwords, "passwords", resolved),
                api::checked_batch(salts, "salts", resolved), iterations, keys, keys_size,
                resolved);
  });
}
