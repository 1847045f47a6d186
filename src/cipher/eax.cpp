#include "cipher/eax.hpp"

#include "primitives/pipo_blocks.hpp"
#include "runtime/placement.hpp"
#include "support/declassify.hpp"
#include "support/error.hpp"
#include "support/secret.hpp"

namespace manylane::cipher {
namespace {

using pipo::EaxPart;
using pipo::kBlockSize;

CmacChain chain_of(EaxPart part) { return {pipo::eax_prefix(part), kBlockSize}; }

}  // namespace

Eax::Eax(Bytes key, Bytes nonce, const runtime::Options& options)
    : key_(key, options),
      subkey_(first_subkey(key_)),
      associated_(chain_of(EaxPart::associated)),
      ciphertext_(chain_of(EaxPart::ciphertext)) {
  CmacChain chain = chain_of(EaxPart::nonce);
  chain.update(PipoKey(key, runtime::for_host_memory(options)), nonce);
  nonce_tag_ = chain.tag(key_, subkey_);
  position_.counter = pipo::reverse_bytes(nonce_tag_);
}

Eax::~Eax() {
  wipe(&subkey_, sizeof subkey_);
  wipe(&nonce_tag_, sizeof nonce_tag_);
  wipe(&position_, sizeof position_);
}

void Eax::fix_direction(Direction direction) {
  key_.require_usable();
  if (direction_ != Direction::open && direction_ != direction) {
    throw Error(MANYLANE_ERROR_STATE, "one EAX message cannot be both encrypted and decrypted");
  }
  direction_ = direction;
}

uint64_t Eax::tag() const {
  return nonce_tag_ ^ associated_.tag(key_, subkey_) ^ ciphertext_.tag(key_, subkey_);
}

void Eax::associate(Bytes data) {
  key_.advance([&] { associated_.update(key_, data); });
}

void Eax::authenticate(Bytes ciphertext) {
  key_.advance([&] { ciphertext_.update(key_, ciphertext); });
}

bool Eax::has_tag(Bytes tag) const {
  uint64_t expected = this->tag();
  const bool right = equal_in_constant_time(&expected, tag.data, tag.size);
  wipe(&expected, sizeof expected);
  return declassified(right);
}

void Eax::apply_keystream(Bytes input, uint8_t* output) const {
  key_.run(PipoJob::Operation::ctr, input, output, pipo::reverse_bytes(nonce_tag_));
}

void Eax::encrypt(Bytes input, uint8_t* output) {
  fix_direction(Direction::encrypt);
  key_.advance(input, output, input.size, [&] {
    key_.ctr(position_, input, output);
    ciphertext_.update(key_, {output, input.size});
  });
}

void Eax::finish(uint8_t* tag, size_t size) {
  require_pipo_tag_size(size);
  fix_direction(Direction::encrypt);
  key_.advance([&] { pipo::store_block(tag, this->tag(), size); });
  key_.end_stream();
}

void Eax::decrypt_unverified(Bytes input, uint8_t* output) {
  fix_direction(Direction::decrypt);
  key_.advance(input, output, input.size, [&] {
    ciphertext_.update(key_, input);
    key_.ctr(position_, input, output);
  });
}

void Eax::verify(Bytes input, uint8_t* output, Bytes tag) {
  require_pipo_tag_size(tag.size);
  fix_direction(Direction::decrypt);
  key_.advance([&] {
    ciphertext_.update(key_, input);
    if (!has_tag(tag)) {
      throw Error(MANYLANE_ERROR_AUTHENTICATION,
                  "the tag is wrong: the key, nonce, associated data or ciphertext differs");
    }
  });
  key_.advance(input, output, input.size, [&] { key_.ctr(position_, input, output); });
  key_.end_stream();
}

}  // namespace manylane::cipher
