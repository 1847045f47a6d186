// SLH-DSA's parameter sets, and its keys as bytes and as the PEM files of PKCS#8 and SPKI. Keys lie
// in host memory.
#pragma once

#include <optional>
#include <span>

#include "kernels/slh_dsa/parameters.hpp"
#include "runtime/buffer.hpp"
#include "text/key_file.hpp"

namespace manylane::sign {

// Those with SHAKE256 (FIPS 205, table 2).
struct Set : slh_dsa::Parameters {
  const char* name;
  uint8_t oid;  // the last arc of 2.16.840.1.101.3.4.3

  [[nodiscard]] size_t seed_size() const { return bytes(3); }
  [[nodiscard]] size_t public_key_size() const { return bytes(2); }
  [[nodiscard]] size_t private_key_size() const { return bytes(4); }
};

std::span<const Set> sets();

// In any letter case, and with "_" or "-". Throws MANYLANE_ERROR_ALGORITHM.
const Set& find_set(std::string_view name);

class PublicKey {
 public:
  // PK.seed and PK.root.
  PublicKey(const Set& set, Bytes bytes);

  // `name` is for messages.
  static PublicKey from_pem(std::string_view contents, std::string_view name);

  [[nodiscard]] const Set& set() const { return *set_; }
  [[nodiscard]] Bytes bytes() const { return {bytes_, set_->public_key_size()}; }
  [[nodiscard]] text::Secret to_pem() const;

 private:
  const Set* set_;
  uint8_t bytes_[2 * slh_dsa::kMostValueSize] = {};
};

// It keeps the top XMSS tree, which is the same for every signature. Making one therefore takes as
// long as generating it, and finds out whether it is damaged.
class PrivateKey {
 public:
  // From SK.seed, SK.prf and PK.seed, or else from the system's random bytes.
  static PrivateKey generate(const Set& set, std::optional<Bytes> seed,
                             const runtime::Options& options);

  // These throw MANYLANE_ERROR_FORMAT if PK.root does not come out.
  static PrivateKey from_bytes(const Set& set, Bytes bytes, const runtime::Options& options,
                               std::string_view name = "private key");
  static PrivateKey from_pem(std::string_view contents, std::string_view name,
                             const runtime::Options& options);

  [[nodiscard]] const Set& set() const { return public_key_.set(); }
  [[nodiscard]] const PublicKey& public_key() const { return public_key_; }
  [[nodiscard]] text::Secret to_bytes() const;
  [[nodiscard]] text::Secret to_pem() const;

  // SK.prf, and then the key as slh_dsa::Task::sign takes it.
  [[nodiscard]] Bytes material() const { return {material_.data(), material_.size()}; }

 private:
  PrivateKey(const Set& set, runtime::Buffer material);

  runtime::Buffer material_;
  PublicKey public_key_;
};

}  // namespace manylane::sign
