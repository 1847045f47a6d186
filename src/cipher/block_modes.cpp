#include "cipher/block_modes.hpp"

#include <cstring>

#include "runtime/placement.hpp"
#include "support/declassify.hpp"
#include "support/error.hpp"
#include "support/secret.hpp"

namespace manylane::cipher {
namespace {

using pipo::kBlockSize;
using Operation = PipoJob::Operation;

// Read as an integer: C lets any value stand in an enum.
template <class Enum>
Enum checked(const Enum& value, Enum first, Enum last, const char* name) {
  const auto number = load<std::underlying_type_t<Enum>>(&value);
  if (number >= first && number <= last) return value;
  refuse_argument("PIPO has no " + std::string(name) + " " + std::to_string(number));
}

std::string mode_name(manylane_pipo_mode mode) {
  if (mode == MANYLANE_PIPO_ECB) return "ECB";
  return mode == MANYLANE_PIPO_CTR ? "CTR" : "CBC";
}

// The count of padding bytes. Until it throws for wrong ones, it takes one path whatever they are.
size_t padding_size(uint64_t block) {
  const uint64_t count = block >> 56;
  uint64_t wrong = (count - 1) >> 3;
  for (uint64_t i = 0; i < kBlockSize; ++i) {
    const uint64_t within_padding = 0 - ((i - count) >> 63);
    wrong |= within_padding & ((block >> (56 - 8 * i) & 0xff) ^ count);
  }
  const size_t size = declassified(count & (((wrong | (0 - wrong)) >> 63) - 1));
  if (size != 0) return size;
  throw Error(MANYLANE_ERROR_AUTHENTICATION,
              "the padding is wrong: the key is not the right one, or the input is damaged");
}

}  // namespace

PipoCipher::PipoCipher(const manylane_pipo_parameters& parameters, const runtime::Options& options)
    : key_({static_cast<const uint8_t*>(parameters.key.data), parameters.key.size}, options),
      mode_(checked(parameters.mode, MANYLANE_PIPO_ECB, MANYLANE_PIPO_CBC_PKCS7, "mode")),
      decrypts_(checked(parameters.direction, MANYLANE_ENCRYPT, MANYLANE_DECRYPT, "direction") ==
                MANYLANE_DECRYPT) {
  const bool has_iv = mode_ != MANYLANE_PIPO_ECB;
  if (parameters.iv.size != (has_iv ? kBlockSize : 0)) {
    refuse_argument("the IV has " + std::to_string(parameters.iv.size) + " bytes, but " +
                    mode_name(mode_) + (has_iv ? " needs 8" : " takes none"));
  }
  if (has_iv) iv_ = load<uint64_t>(parameters.iv.data);
  if (mode_ == MANYLANE_PIPO_CTR) seek(0);
}

PipoCipher::~PipoCipher() { wipe(&pending_, sizeof pending_); }

void PipoCipher::seek(uint64_t offset) {
  key_.require_usable();
  if (mode_ != MANYLANE_PIPO_CTR) {
    refuse_argument(mode_name(mode_) + " cannot seek; only CTR can");
  }
  position_ = {__builtin_bswap64(iv_) + offset / kBlockSize, offset % kBlockSize};
}

size_t PipoCipher::update_size(size_t size) const {
  if (mode_ == MANYLANE_PIPO_CTR) return size;
  size_t total = pending_size_ + size;
  if (pads() && decrypts_ && total != 0) --total;
  return total - total % kBlockSize;
}

void PipoCipher::require_complete(size_t size) const {
  if (mode_ == MANYLANE_PIPO_CTR || (pads() && !decrypts_)) return;
  const uint64_t total = taken_ + size;
  if (total % kBlockSize != 0) {
    refuse_argument("the input has " + std::to_string(total) + " bytes, but " + mode_name(mode_) +
                    " needs whole blocks of 8");
  }
  if (pads() && total == 0) {
    refuse_argument("the input is empty, but CBC with padding has at least one block of 8 bytes");
  }
}

size_t PipoCipher::whole_message(Bytes input, uint8_t* output) {
  const bool in_place = output == input.data;
  if (in_place && pads() && decrypts_) require_padding(input);
  const size_t body = update(input, output);
  try {
    return body + finish(output + body);
  } catch (...) {
    if (!in_place) runtime::zero(output, body + finish_size(), options());
    throw;
  }
}

// The last block decrypts by itself, given the one before it.
void PipoCipher::require_padding(Bytes ciphertext) {
  uint64_t blocks[2] = {iv_, 0};
  const size_t size = lesser(ciphertext.size, sizeof blocks);
  runtime::copy(reinterpret_cast<uint8_t*>(blocks) + sizeof blocks - size,
                ciphertext.data + ciphertext.size - size, size, options());
  pending_ = blocks[1];
  decrypt_pending(blocks[0]);
  static_cast<void>(padding_size(pending_));
}

void PipoCipher::decrypt_pending(uint64_t block_before) {
  const PipoKey on_host(key_.bytes(), runtime::for_host_memory(options()));
  on_host.run(Operation::cbc_decrypt, {pending(), kBlockSize}, pending(), block_before);
}

size_t PipoCipher::update(Bytes input, uint8_t* output) {
  const size_t ready = update_size(input.size);
  key_.advance(input, output, ready, [&] {
    if (mode_ == MANYLANE_PIPO_CTR) return key_.ctr(position_, input, output);
    if (ready != 0) return update_blocks(input, output, ready);
    runtime::copy(pending() + pending_size_, input.data, input.size, options());
    pending_size_ += input.size;
  });
  taken_ += input.size;
  return ready;
}

void PipoCipher::update_blocks(Bytes input, uint8_t* output, size_t ready) {
  const uint64_t head = pending_;
  const size_t head_size = pending_size_;
  const size_t used = ready - head_size;
  pending_size_ = input.size - used;
  runtime::copy(pending(), input.data + used, pending_size_, options());
  if (head_size == 0) return run_blocks({input.data, ready}, output);

  // The blocks that the pending bytes shift are put together in the output. Unless that is the
  // input, only the first needs to be.
  const size_t joined = output == input.data ? ready : kBlockSize;
  runtime::move_bytes(output + head_size, {input.data, joined - head_size}, options());
  runtime::copy(output, &head, head_size, options());
  run_blocks({output, joined}, output);
  run_blocks({input.data + joined - head_size, ready - joined}, output + joined);
}

void PipoCipher::run_blocks(Bytes input, uint8_t* output) {
  if (input.size == 0) return;
  if (mode_ == MANYLANE_PIPO_ECB) {
    return key_.run(decrypts_ ? Operation::decrypt : Operation::encrypt, input, output);
  }
  if (!decrypts_) return key_.chain(iv_, input, output);
  const uint64_t start = iv_;
  runtime::copy(&iv_, input.data + input.size - kBlockSize, kBlockSize, options());
  key_.run(Operation::cbc_decrypt, input, output, start);
}

size_t PipoCipher::finish(uint8_t* output) {
  key_.require_usable();
  require_complete();
  size_t size = 0;
  key_.advance([&] {
    if (pads()) size = decrypts_ ? remove_padding(output) : add_padding(output);
  });
  key_.end_stream();
  return size;
}

size_t PipoCipher::add_padding(uint8_t* output) {
  const size_t count = kBlockSize - pending_size_;
  std::memset(pending() + pending_size_, static_cast<int>(count), count);
  iv_ = key_.encrypt(iv_ ^ pending_);
  runtime::copy(output, &iv_, kBlockSize, options());
  return kBlockSize;
}

size_t PipoCipher::remove_padding(uint8_t* output) {
  decrypt_pending(iv_);
  const size_t count = padding_size(pending_);
  runtime::copy(output, &pending_, kBlockSize - count, options());
  return kBlockSize - count;
}

}  // namespace manylane::cipher
