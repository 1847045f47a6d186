#include "sign/selftest.hpp"

#include <numeric>

#include "hash/selftest.hpp"
#include "sign/keys.hpp"
#include "text/digits.hpp"

namespace manylane::sign {

void selftest(const runtime::Options& options) {
  // As OpenSSL 3.5 computes it.
  constexpr std::string_view kKnownRoot = "a90e4715b9a925c332801767fd786371";
  uint8_t seed[48];
  std::iota(std::begin(seed), std::end(seed), 0);
  const Set& set = find_set("slh-dsa-shake-128f");
  const text::Secret key = PrivateKey::generate(set, Bytes{seed, sizeof seed}, options).to_bytes();
  if (text::to_hex(key.text).ends_with(kKnownRoot)) return;
  throw hash::wrong_answer(options, set.name, "a key");
}

}  // namespace manylane::sign
