// CMAC (NIST SP 800-38B) over PIPO, as a stream. Data lies at options.place, and tags on the host.
#pragma once

#include "cipher/key.hpp"

namespace manylane::cipher {

// Throws unless the size is 1 to 8.
void require_pipo_tag_size(size_t size);

// A CMAC in progress, without its key. The last block waits until it is known to be the last.
struct CmacChain {
  ~CmacChain();

  void update(const PipoKey& key, Bytes data);
  [[nodiscard]] uint64_t tag(const PipoKey& key, uint64_t subkey) const;

  uint64_t last_block = 0;
  size_t last_size = 0;
  uint64_t state = 0;
};

// SP 800-38B's K1.
uint64_t first_subkey(const PipoKey& key);

class Cmac {
 public:
  Cmac(Bytes key, const runtime::Options& options);
  Cmac(const Cmac&) = default;
  ~Cmac();

  [[nodiscard]] const runtime::Options& options() const { return key_.options(); }

  void update(Bytes data);
  void finish(uint8_t* tag, size_t size) const;

 private:
  PipoKey key_;
  uint64_t subkey_;
  CmacChain chain_;
};

}  // namespace manylane::cipher
