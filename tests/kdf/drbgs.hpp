// A generator of each kind, beside its reference.
#pragma once

#include "tests/kdf/hashes.hpp"

namespace manylane::test {

class Generator {
 public:
  Generator(manylane_drbg_kind kind, const std::string& name, const manylane_drbg_seed& seed,
            const manylane_options* options = nullptr) {
    require_ok(manylane_drbg_new(kind, TestAlgorithm(name), &seed, options, &handle_));
  }
  Generator(const Generator&) = delete;
  ~Generator() { manylane_drbg_free(handle_); }

  operator manylane_drbg*() const { return handle_; }

  void reseed(const Data& entropy, const Data& extra) const {
    require_ok(
        manylane_drbg_reseed(handle_, entropy.data(), entropy.size(), extra.data(), extra.size()));
  }

  Data generate(size_t length, const Data& extra = {}) const {
    Data output(length);
    require_ok(manylane_drbg_generate(handle_, extra.data(), extra.size(), output.data(), length));
    return output;
  }

 private:
  manylane_drbg* handle_ = nullptr;
};

class Drbgs : public ::testing::TestWithParam<manylane_drbg_kind> {
 protected:
  static constexpr char kName[] = "lsh-256-256";

  const Data entropy_ = random_bytes(48);
  const manylane_drbg_seed seed_{span_of(entropy_)};
  const Generator drbg_{GetParam(), kName, seed_};
  reference::Drbg model_{GetParam() == MANYLANE_HMAC_DRBG, kName, entropy_, {}, {}};
};

}  // namespace manylane::test
