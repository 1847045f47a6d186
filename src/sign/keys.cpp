#include "sign/keys.hpp"

#include <cstring>

#include "os/entropy.hpp"
#include "runtime/placement.hpp"
#include "sign/hypertree.hpp"
#include "support/declassify.hpp"
#include "support/shown_name.hpp"
#include "text/key_file.hpp"
#include "text/names.hpp"

namespace manylane::sign {
namespace {

constexpr Set kSets[] = {
    {{16, 7, 9, 12, 14}, "slh-dsa-shake-128s", 26}, {{16, 22, 3, 6, 33}, "slh-dsa-shake-128f", 27},
    {{24, 7, 9, 14, 17}, "slh-dsa-shake-192s", 28}, {{24, 22, 3, 8, 33}, "slh-dsa-shake-192f", 29},
    {{32, 8, 8, 14, 22}, "slh-dsa-shake-256s", 30}, {{32, 17, 4, 9, 35}, "slh-dsa-shake-256f", 31},
};

// Where the values of a key's material lie.
enum : uint8_t { kPrfKey, kPublicSeed, kRoot, kSecretSeed, kTopTree };

// The same values in the standard's order. A seed is the first three.
constexpr size_t kStandardOrder[] = {kSecretSeed, kPrfKey, kPublicSeed, kRoot};

constexpr std::string_view kPrivateLabel = "PRIVATE KEY";
constexpr std::string_view kPublicLabel = "PUBLIC KEY";

// 2.16.840.1.101.3.4.3, under which NIST numbers its signature algorithms.
constexpr std::string_view kSignatureArcs = "\x60\x86\x48\x01\x65\x03\x04\x03";
constexpr uint8_t kFirstSha2Oid = 20;

void require_size(const Set& set, const char* what, size_t size, size_t needed) {
  if (size == needed) return;
  refuse_argument(std::string("a ") + what + " of " + set.name + " has " + std::to_string(needed) +
                  " bytes, not " + std::to_string(size));
}

std::string der_header(char tag, size_t size) {
  return tag + std::string(size < 0x80 ? "" : "\x81") + static_cast<char>(size);
}

// All that stands before the raw key: DER has only one way to write it.
std::string der_prefix(const Set& set, std::string_view label) {
  enum : char { kInteger = 2, kBitString = 3, kOctetString = 4, kOid = 6, kSequence = 0x30 };
  const std::string arcs = std::string(kSignatureArcs) + static_cast<char>(set.oid);
  const std::string oid = der_header(kOid, arcs.size()) + arcs;
  const std::string algorithm = der_header(kSequence, oid.size()) + oid;
  const size_t size = label == kPrivateLabel ? set.private_key_size() : set.public_key_size();
  const std::string fields =
      label == kPrivateLabel
          ? der_header(kInteger, 1) + '\0' + algorithm + der_header(kOctetString, size)
          : algorithm + der_header(kBitString, size + 1) + '\0';
  return der_header(kSequence, fields.size() + size) + fields;
}

text::Secret write_pem(const Set& set, std::string_view label, std::string_view key) {
  const std::string prefix = der_prefix(set, label);
  text::Secret der(prefix.size() + key.size());
  der.text.append(prefix).append(key);
  return text::to_pem(label, der.text);
}

std::string why_unknown(std::string_view der) {
  constexpr size_t kLongestPrefix = 22;
  const std::string_view head = der.substr(0, kLongestPrefix);
  const size_t arcs = head.find(kSignatureArcs);
  const size_t last_arc = arcs + kSignatureArcs.size();
  const int oid = arcs != head.npos && last_arc < head.size() ? head[last_arc] : 0;
  for (const Set& set : sets()) {
    if (oid == set.oid) return std::string("damaged, or not laid out as a key of ") + set.name;
  }
  if (oid >= kFirstSha2Oid && oid < sets().front().oid) {
    return "a key of SLH-DSA with SHA-2, but only the SHAKE parameter sets are supported";
  }
  return "not an SLH-DSA key";
}

// Calls make(set, the raw key).
template <class Make>
auto read_pem(std::string_view label, std::string_view contents, std::string_view name, Make make) {
  const text::Secret der = text::from_pem(label, contents, name);
  for (const Set& set : sets()) {
    const std::string prefix = der_prefix(set, label);
    const size_t size = label == kPrivateLabel ? set.private_key_size() : set.public_key_size();
    if (der.text.size() != prefix.size() + size || !der.text.starts_with(prefix)) continue;
    return make(set, Bytes{reinterpret_cast<const uint8_t*>(&der.text[prefix.size()]), size});
  }
  throw os::file_error(MANYLANE_ERROR_FORMAT, name, why_unknown(der.text));
}

}  // namespace

std::span<const Set> sets() { return kSets; }

const Set& find_set(std::string_view name) {
  const std::string normal = text::normal_name(name);
  for (const Set& set : kSets) {
    if (normal == set.name) return set;
  }
  throw Error(MANYLANE_ERROR_ALGORITHM,
              "no SLH-DSA parameter set is named " + shown_name(name) +
                  "; there are slh-dsa-shake-128s, -128f, -192s, -192f, -256s and -256f");
}

PublicKey::PublicKey(const Set& set, Bytes bytes) : set_(&set) {
  require_size(set, "public key", bytes.size, set.public_key_size());
  std::memcpy(bytes_, bytes.data, bytes.size);
}

PublicKey PublicKey::from_pem(std::string_view contents, std::string_view name) {
  return read_pem(kPublicLabel, contents, name,
                  [](const Set& set, Bytes bytes) { return PublicKey(set, bytes); });
}

text::Secret PublicKey::to_pem() const {
  return write_pem(*set_, kPublicLabel, {reinterpret_cast<const char*>(bytes_), bytes().size});
}

PrivateKey::PrivateKey(const Set& set, runtime::Buffer material)
    : material_(std::move(material)),
      public_key_(set, {material_.data() + set.bytes(kPublicSeed), set.public_key_size()}) {}

PrivateKey PrivateKey::generate(const Set& set, std::optional<Bytes> seed,
                                const runtime::Options& options) {
  if (seed) require_size(set, "seed", seed->size, set.seed_size());
  const runtime::Options on_host = runtime::for_host_memory(options).with_secrets();
  runtime::Buffer material(set.bytes(kTopTree) + set.xmss_tree_size(), on_host);
  const auto value = [&](size_t index) { return material.data() + set.bytes(index); };
  std::memset(value(kRoot), 0, set.n);
  for (size_t i = 0; set.bytes(i) < set.seed_size(); ++i) {
    if (seed) std::memcpy(value(kStandardOrder[i]), seed->data + set.bytes(i), set.n);
    if (!seed) os::fill_random(value(kStandardOrder[i]), set.n);
  }
  const Messages nothing = Messages::one(nullptr, 0);
  run_batch({set, slh_dsa::Task::grow_top_tree, Messages::one(value(kPublicSeed), set.bytes(3)),
             nothing, nothing, value(kTopTree)},
            on_host);
  std::memcpy(value(kRoot), value(kTopTree + set.leaves()), set.n);
  declassify(value(kPublicSeed), set.public_key_size());
  return {set, std::move(material)};
}

PrivateKey PrivateKey::from_bytes(const Set& set, Bytes bytes, const runtime::Options& options,
                                  std::string_view name) {
  require_size(set, "private key", bytes.size, set.private_key_size());
  PrivateKey key = generate(set, Bytes{bytes.data, set.seed_size()}, options);
  const uint8_t* const root = key.public_key().bytes().data + set.n;
  if (!declassified(equal_in_constant_time(root, bytes.data + set.seed_size(), set.n))) {
    throw os::file_error(MANYLANE_ERROR_FORMAT, name,
                         "damaged: its seeds do not give the public key that it holds");
  }
  return key;
}

PrivateKey PrivateKey::from_pem(std::string_view contents, std::string_view name,
                                const runtime::Options& options) {
  return read_pem(kPrivateLabel, contents, name, [&](const Set& set, Bytes bytes) {
    return from_bytes(set, bytes, options, name);
  });
}

text::Secret PrivateKey::to_bytes() const {
  text::Secret bytes(set().private_key_size());
  for (const size_t index : kStandardOrder) {
    bytes.text.append(material_.data<char>() + set().bytes(index), set().n);
  }
  return bytes;
}

text::Secret PrivateKey::to_pem() const { return write_pem(set(), kPrivateLabel, to_bytes().text); }

}  // namespace manylane::sign
