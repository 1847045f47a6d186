// An OpenSSL 3 provider of the six LSH digests.
//
// OpenSSL's own HMAC, on which its HKDF and PBKDF2 rest, refuses a block as large as LSH-512's 256
// bytes. So the provider has those three too. A program fetches them by name before it says which
// digest it wants, so they pass any digest but LSH on to another provider.
#pragma once

#include <openssl/core.h>
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/params.h>

#include <array>
#include <manylane/manylane.hpp>
#include <memory>
#include <string_view>

namespace manylane::provider {

using Algorithm = std::unique_ptr<manylane_algorithm, Release<manylane_algorithm_free>>;
using Hasher = std::unique_ptr<manylane_hasher, Release<manylane_hasher_free>>;

inline constexpr std::array lsh_names = {"LSH-256-224", "LSH-256-256", "LSH-512-224",
                                         "LSH-512-256", "LSH-512-384", "LSH-512-512"};

// Fetches from any provider but this one.
inline constexpr const char* other_providers = "provider!=manylane";

struct Context {
  // The LSH variant that a digest parameter names, or null.
  const manylane_algorithm* find(const OSSL_PARAM& digest) const;

  std::array<Algorithm, lsh_names.size()> lsh;
  std::unique_ptr<OSSL_LIB_CTX, Release<OSSL_LIB_CTX_free>> library;  // mirrors the program's
};

// In any letter case.
bool same_name(std::string_view a, std::string_view b);

// These two put a failure on OpenSSL's error queue, and return OpenSSL's 1 or 0.
int refuse(const char* reason);
int succeeded(manylane_status status);

int start_hasher(const manylane_algorithm* algorithm, Hasher& hasher);
int start_hmac(const manylane_algorithm* lsh, manylane_span key, Hasher& hasher);
int copy_hasher(const Hasher& from, Hasher& to);
int finish_hasher(const Hasher& hasher, size_t digest_size, unsigned char* digest, size_t* written,
                  size_t capacity);

// Sets the parameter of that name, if it was asked for.
int answer(OSSL_PARAM parameters[], const char* name, size_t value);

template <class Function>
OSSL_DISPATCH entry(int number, Function* function) noexcept {
  return {number, reinterpret_cast<void (*)()>(function)};
}

const OSSL_ALGORITHM* digests();
const OSSL_ALGORITHM* macs();
OSSL_ALGORITHM hkdf();
OSSL_ALGORITHM pbkdf2();

}  // namespace manylane::provider
