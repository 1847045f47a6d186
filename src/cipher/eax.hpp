// EAX over PIPO, for one message in pieces. Data lies at options.place, and nonces and tags on the
// host.
#pragma once

#include "cipher/cmac.hpp"

namespace manylane::cipher {

class Eax {
 public:
  Eax(Bytes key, Bytes nonce, const runtime::Options& options);
  ~Eax();

  [[nodiscard]] const runtime::Options& options() const { return key_.options(); }

  void associate(Bytes data);
  void encrypt(Bytes input, uint8_t* output);
  void finish(uint8_t* tag, size_t size);
  void decrypt_unverified(Bytes input, uint8_t* output);

  // Leaves `output` untouched unless the tag is right.
  void verify(Bytes input, uint8_t* output, Bytes tag);

  // The parts of the calls above, for a caller that holds the whole message.
  void authenticate(Bytes ciphertext);
  [[nodiscard]] bool has_tag(Bytes tag) const;
  void apply_keystream(Bytes input, uint8_t* output) const;  // from its first byte

 private:
  enum class Direction : uint8_t { open, encrypt, decrypt };

  void fix_direction(Direction direction);
  [[nodiscard]] uint64_t tag() const;

  PipoKey key_;
  uint64_t subkey_;
  uint64_t nonce_tag_ = 0;
  CtrPosition position_;
  CmacChain associated_;
  CmacChain ciphertext_;
  Direction direction_ = Direction::open;
};

}  // namespace manylane::cipher
