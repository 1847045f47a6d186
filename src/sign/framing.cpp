// How a caller's message becomes the M' that is signed (FIPS 205, section 10.2).
#include "hash/hash.hpp"
#include "runtime/placement.hpp"
#include "sign/signatures.hpp"
#include "support/error.hpp"
#include "support/shown_name.hpp"
#include "text/names.hpp"

namespace manylane::sign {
namespace {

// The DER of a hash's identifier, but for its last byte.
constexpr std::string_view kHashOidFront = "\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02";

constexpr uint8_t kLastSha2Oid = 6;
constexpr Prehash kPrehashes[] = {
    {"sha256", 1, 32},     {"sha384", 2, 48},     {"sha512", 3, 64},    {"sha224", 4, 28},
    {"sha512-224", 5, 28}, {"sha512-256", 6, 32}, {"sha3-224", 7, 28},  {"sha3-256", 8, 32},
    {"sha3-384", 9, 48},   {"sha3-512", 10, 64},  {"shake128", 11, 32}, {"shake256", 12, 64},
};

const Prehash& find_prehash(std::string_view name) {
  const std::string normal = text::normal_name(name);
  std::string names;
  for (const Prehash& prehash : kPrehashes) {
    if (normal == prehash.name) return prehash;
    names += (names.empty() ? "" : ", ") + std::string(prehash.name);
  }
  throw Error(MANYLANE_ERROR_ALGORITHM,
              "SLH-DSA has no pre-hash " + shown_name(name) + "; it has " + names);
}

void require_digests(const Prehash& prehash, const Messages& given,
                     const runtime::Options& options) {
  std::vector<int64_t> offsets;
  const Messages digests = runtime::indexed_on_host(given, offsets, options);
  for (size_t i = 0; i < digests.count; ++i) {
    if (digests[i].size == prehash.digest_size) continue;
    refuse_argument((digests.count == 1 ? "" : "item " + std::to_string(i) + ": ") +
                    "a digest of " + prehash.name + " has " + std::to_string(prehash.digest_size) +
                    " bytes, not " + std::to_string(digests[i].size));
  }
}

}  // namespace

Framing::Framing(std::string_view context) {
  if (context.size() > kMostContextSize) {
    throw Error(MANYLANE_ERROR_LIMIT, "a context has at most 255 bytes, but this one has " +
                                          std::to_string(context.size()));
  }
  header = {'\0', static_cast<char>(context.size())};
  header += context;
}

Framing::Framing(std::string_view context, std::string_view prehash_name, bool are_digests)
    : Framing(context) {
  prehash = &find_prehash(prehash_name);
  if (prehash->oid <= kLastSha2Oid && !are_digests) {
    throw Error(MANYLANE_ERROR_ALGORITHM,
                std::string("manylane does not compute ") + prehash->name +
                    ": give its digest in place of the message, and set `hashed`");
  }
  this->are_digests = are_digests;
  header[0] = 1;
  header.append(kHashOidFront) += static_cast<char>(prehash->oid);
}

Messages Framing::bodies(const Messages& messages, runtime::Buffer& storage,
                         const runtime::Options& options) const {
  if (are_digests) require_digests(*prehash, messages, options);
  if (prehash == nullptr || are_digests) return messages;
  storage = runtime::Buffer(messages.count * prehash->digest_size, options);
  hash::hash_batch(hash::Algorithm(prehash->name, {.length = prehash->digest_size}), messages,
                   storage.data(), options);
  return Messages::chunks(storage.data(), storage.size(), prehash->digest_size);
}

}  // namespace manylane::sign
