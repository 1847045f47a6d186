// Hash_DRBG and HMAC_DRBG (NIST SP 800-90A), for any number of threads and across forks.
#pragma once

#include <manylane/kdf.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "hash/algorithm.hpp"
#include "support/secret.hpp"

namespace manylane::hash {

// Plain bytes, so that a copy which a fork tore is still a state that can be reseeded.
struct DrbgState {
  static constexpr size_t kSize = 112;  // whole words, with room for Hash_DRBG's 111 bytes
  using Value = std::array<uint8_t, kSize>;

  ~DrbgState() { wipe(this, sizeof *this); }

  Value v{};
  Value secret{};  // Hash_DRBG's C, or HMAC_DRBG's K
  uint64_t counter = 0;
};

// Everything lies in host memory. Entropy whose data is null comes from the system. Bad sizes
// throw, and a request that throws leaves the state as it was.
class Drbg {
 public:
  static constexpr uint64_t kReseedInterval = uint64_t{1} << 48;

  struct Seed {
    Bytes entropy;
    Bytes nonce;
    Bytes personal;
  };

  // `hash` allows HMAC.
  Drbg(manylane_drbg_kind kind, std::shared_ptr<const Algorithm> hash, const Seed& seed,
       const runtime::Options& options, uint64_t reseed_interval = kReseedInterval);
  ~Drbg();

  void reseed(Bytes entropy, Bytes extra);
  void generate(Bytes extra, uint8_t* output, size_t size);

 private:
  // A child cannot use its parent's mutex, which may be held by a thread that it does not have.
  struct ProcessLock {
    uint64_t process;
    ProcessLock* inherited;
    std::mutex mutex;
  };

  [[nodiscard]] size_t least_entropy() const;
  std::mutex& mutex_of(uint64_t process);

  // Calls step(mechanism, state) under the lock, and keeps the state unless that throws.
  template <class Step>
  void advance(Step step);

  template <class Use>
  void with_mechanism(Use use) const;

  manylane_drbg_kind kind_;
  std::shared_ptr<const Algorithm> hash_;
  runtime::Options options_;
  uint64_t reseed_interval_;
  uint64_t seeded_process_;
  DrbgState state_;
  std::atomic<ProcessLock*> lock_ = nullptr;
};

}  // namespace manylane::hash
