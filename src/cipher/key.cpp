#include "cipher/key.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/placement.hpp"
#include "support/error.hpp"
#include "support/secret.hpp"

namespace manylane::cipher {

using pipo::kBlockSize;

void require_key_size(size_t size, std::string_view name) {
  if (size == pipo::kShortKeySize || size == pipo::kLongKeySize) return;
  refuse_argument(std::string(name) + " has " + std::to_string(size) +
                  " bytes, but must have 16 or 32");
}

PipoKey::PipoKey(Bytes key, const runtime::Options& options)
    : size_(key.size), options_(options.with_secrets()) {
  require_key_size(key.size);
  std::memcpy(bytes_, key.data, key.size);
}

PipoKey::~PipoKey() { wipe(bytes_, sizeof bytes_); }

void PipoKey::require_usable() const {
  if (phase_ == Phase::open) return;
  throw Error(MANYLANE_ERROR_STATE, phase_ == Phase::ended
                                        ? "the message has ended; start a new one"
                                        : "an earlier call failed; start a new message");
}

void PipoKey::run(PipoJob::Operation operation, Bytes input, uint8_t* output,
                  uint64_t start) const {
  runtime::run(PipoJob{operation, bytes_, size_, input.data, output, input.size, start}, options_);
}

void PipoKey::ctr(CtrPosition& position, Bytes input, uint8_t* output) const {
  const auto move_past = [&](size_t size) {
    position.counter += (position.used + size) / kBlockSize;
    position.used = (position.used + size) % kBlockSize;
    runtime::take(input, size);
    output += size;
  };
  if (position.used != 0 && input.size != 0) {
    const size_t size = std::min(input.size, kBlockSize - position.used);
    uint64_t block = 0;
    uint8_t* const rest = reinterpret_cast<uint8_t*>(&block) + position.used;
    runtime::copy(rest, input.data, size, options_);
    block ^= encrypt(__builtin_bswap64(position.counter));
    runtime::copy(output, rest, size, options_);
    wipe(&block, sizeof block);
    move_past(size);
  }
  run(PipoJob::Operation::ctr, input, output, position.counter);
  move_past(input.size);
}

void PipoKey::chain(uint64_t& state, Bytes input, uint8_t* output) const {
  runtime::run(PipoChainJob{bytes_, size_, input.data, input.size, output, &state}, options_);
}

uint64_t PipoKey::encrypt(uint64_t block) const {
  static constexpr uint8_t kZeros[kBlockSize] = {};
  runtime::run(PipoChainJob{bytes_, size_, kZeros, kBlockSize, nullptr, &block},
               runtime::for_host_memory(options_));
  return block;
}

}  // namespace manylane::cipher
