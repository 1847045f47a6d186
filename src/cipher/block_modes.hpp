// ECB, CTR and CBC (NIST SP 800-38A), and PKCS#7 padding (RFC 5652, section 6.3), as a stream.
#pragma once

#include <manylane/pipo.h>

#include "cipher/key.hpp"

namespace manylane::cipher {

// Buffers lie at options.place, and an output is its input or apart from it.
class PipoCipher {
 public:
  PipoCipher(const manylane_pipo_parameters& parameters, const runtime::Options& options);
  ~PipoCipher();

  [[nodiscard]] const runtime::Options& options() const { return key_.options(); }

  // What update(size) would write, and the most that finish would.
  [[nodiscard]] size_t update_size(size_t size) const;
  [[nodiscard]] size_t finish_size() const { return pads() ? pipo::kBlockSize : 0; }

  // Throws unless a message can end after `size` bytes more.
  void require_complete(size_t size = 0) const;

  // Each returns the count of bytes written.
  size_t update(Bytes input, uint8_t* output);
  size_t finish(uint8_t* output);

  // Both at once, on a new stream. In place, wrong padding is found before anything is written.
  size_t whole_message(Bytes input, uint8_t* output);

  void seek(uint64_t offset);

 private:
  [[nodiscard]] bool pads() const { return mode_ == MANYLANE_PIPO_CBC_PKCS7; }
  [[nodiscard]] uint8_t* pending() { return reinterpret_cast<uint8_t*>(&pending_); }

  void update_blocks(Bytes input, uint8_t* output, size_t ready);
  void run_blocks(Bytes input, uint8_t* output);
  void decrypt_pending(uint64_t block_before);
  void require_padding(Bytes ciphertext);
  size_t add_padding(uint8_t* output);
  size_t remove_padding(uint8_t* output);

  PipoKey key_;
  manylane_pipo_mode mode_;
  bool decrypts_;
  uint64_t iv_ = 0;  // in CBC, the latest block of ciphertext
  CtrPosition position_;
  uint64_t taken_ = 0;
  uint64_t pending_ = 0;
  size_t pending_size_ = 0;
};

}  // namespace manylane::cipher
