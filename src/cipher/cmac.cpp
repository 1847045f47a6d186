#include "cipher/cmac.hpp"

#include <algorithm>

#include "primitives/pipo_blocks.hpp"
#include "runtime/placement.hpp"
#include "support/error.hpp"
#include "support/secret.hpp"

namespace manylane::cipher {

using pipo::kBlockSize;

uint64_t first_subkey(const PipoKey& key) { return pipo::next_subkey(key.encrypt(0)); }

void require_pipo_tag_size(size_t size) {
  if (size >= 1 && size <= kBlockSize) return;
  refuse_argument("the tag has " + std::to_string(size) + " bytes, but a PIPO tag has 1 to 8");
}

CmacChain::~CmacChain() { wipe(this, sizeof *this); }

void CmacChain::update(const PipoKey& key, Bytes data) {
  const auto hold = [&](Bytes bytes) {
    runtime::fetch(reinterpret_cast<uint8_t*>(&last_block) + last_size, bytes, key.options());
    last_size += bytes.size;
  };
  if (last_size != 0) hold(runtime::take(data, std::min(data.size, kBlockSize - last_size)));
  if (data.size == 0) return;
  if (last_size != 0) state = key.encrypt(state ^ last_block);
  last_block = last_size = 0;
  key.chain(state, runtime::take(data, (data.size - 1) / kBlockSize * kBlockSize));
  hold(data);
}

uint64_t CmacChain::tag(const PipoKey& key, uint64_t subkey) const {
  return key.encrypt(state ^ pipo::last_cmac_block(last_block, last_size, subkey));
}

Cmac::Cmac(Bytes key, const runtime::Options& options)
    : key_(key, options), subkey_(first_subkey(key_)) {}

Cmac::~Cmac() { wipe(&subkey_, sizeof subkey_); }

void Cmac::update(Bytes data) {
  key_.advance([&] { chain_.update(key_, data); });
}

void Cmac::finish(uint8_t* tag, size_t size) const {
  require_pipo_tag_size(size);
  key_.require_usable();
  pipo::store_block(tag, chain_.tag(key_, subkey_), size);
}

}  // namespace manylane::cipher
