// SLH-DSA under a fixed key, for messages of 32 bytes.
#pragma once

#include "harness/library.hpp"

namespace manylane::bench {

class Signer {
 public:
  static constexpr size_t kMessageSize = 32;

  // `set` is, say, "128f".
  explicit Signer(const std::string& set) : seed(random_bytes(std::stoul(set) / 8 * 3)) {
    manylane_private_key* key = nullptr;
    check(manylane_private_key_generate(("slh-dsa-shake-" + set).c_str(), seed.data(), seed.size(),
                                        nullptr, &key));
    key_.reset(key);
    manylane_public_key* public_key = nullptr;
    check(manylane_private_key_public_key(key, &public_key));
    public_key_.reset(public_key);
  }

  [[nodiscard]] size_t size() const {
    return manylane_public_key_signature_size(public_key_.get());
  }

  // These two take bare pointers, which may lie on a GPU.
  void sign(const uint8_t* messages, size_t count, uint8_t* signatures,
            const Options& options) const {
    const manylane_batch batch = rows_of(kMessageSize, messages, count * kMessageSize);
    check(manylane_slh_dsa_sign_batch(key_.get(), nullptr, &batch, signatures, count * size(),
                                      options.get()));
  }

  void verify(const uint8_t* messages, size_t count, const uint8_t* signatures, uint8_t* verdicts,
              const Options& options) const {
    const manylane_batch batch = rows_of(kMessageSize, messages, count * kMessageSize);
    const manylane_batch given = rows_of(size(), signatures, count * size());
    check(manylane_slh_dsa_verify_batch(public_key_.get(), nullptr, &batch, &given, verdicts,
                                        options.get()));
  }

  void expect_valid(const Buffer& messages, const Buffer& signatures) const {
    Buffer verdicts(signatures.size() / size());
    verify(messages.data(), verdicts.size(), signatures.data(), verdicts.data(),
           make_options("portable", kAllThreads));
    expect_equal(verdicts, Buffer(verdicts.size(), 1), "the signatures");
  }

  Buffer seed;

 private:
  std::unique_ptr<manylane_private_key, Release<manylane_private_key_free>> key_;
  std::unique_ptr<manylane_public_key, Release<manylane_public_key_free>> public_key_;
};

}  // namespace manylane::bench
