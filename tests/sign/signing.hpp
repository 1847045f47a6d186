// SLH-DSA through the C API.
#pragma once

#include <manylane/manylane.hpp>

#include "api/slh_dsa.hpp"
#include "sign/signatures.hpp"
#include "tests/hash/places.hpp"

namespace manylane::test {

using PrivateKey = std::unique_ptr<manylane_private_key, Release<manylane_private_key_free>>;
using PublicKey = std::unique_ptr<manylane_public_key, Release<manylane_public_key_free>>;

inline constexpr const char* kFastSet = "slh-dsa-shake-128f";

// No standard has these. They take every path of the real sets in a thousandth of the time, which
// lets emulated back ends and the plain reference sign many messages.
inline constexpr sign::Set kSmallSets[] = {{{16, 3, 2, 3, 5}, "small-16", 0},
                                           {{24, 2, 1, 9, 2}, "small-24", 0},
                                           {{32, 2, 3, 2, 11}, "small-32", 0}};

inline Bytes bytes_in(View data) { return {data.data(), data.size()}; }

inline PrivateKey generate(const sign::Set& set, uint64_t seed = 1) {
  const Data bytes = random_bytes(set.seed_size(), seed);
  const runtime::Options options = api::resolve(TestOptions(unemulated_cpu()));
  return PrivateKey(
      new manylane_private_key{sign::PrivateKey::generate(set, bytes_in(bytes), options)});
}

inline PublicKey public_key_of(const PrivateKey& key) {
  manylane_public_key* made = nullptr;
  require_ok(manylane_private_key_public_key(key.get(), &made));
  return PublicKey(made);
}

// What manylane_private_key_to_pem or one of its like gives.
template <class Export, class Key>
std::string exported(Export call, const Key& key) {
  manylane_bytes* made = nullptr;
  require_ok(call(key.get(), &made));
  const std::unique_ptr<manylane_bytes, Release<manylane_bytes_free>> bytes(made);
  return {manylane_bytes_data(made), manylane_bytes_size(made)};
}

inline Data signature_of(const PrivateKey& key, View message, const manylane_signing& signing = {},
                         const TestOptions& options = TestOptions(unemulated_cpu())) {
  Data signature(key->key.set().signature_size());
  require_ok(manylane_slh_dsa_sign(key.get(), &signing, message.data(), message.size(),
                                   signature.data(), signature.size(), options));
  return signature;
}

inline manylane_status check(const PublicKey& key, View message, View signature,
                             const manylane_signing& signing = {},
                             const TestOptions& options = TestOptions(unemulated_cpu())) {
  return manylane_slh_dsa_verify(key.get(), &signing, message.data(), message.size(),
                                 signature.data(), signature.size(), options);
}

}  // namespace manylane::test
