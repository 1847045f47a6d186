#include "hash/keys.hpp"

#include <algorithm>

#include "hash/encodings.hpp"
#include "runtime/placement.hpp"
#include "runtime/threads.hpp"
#include "support/wipe_stack.hpp"

namespace manylane::hash {
namespace {

template <class Body>
void for_each_key(size_t count, const runtime::Options& options, Body body) {
  constexpr size_t kGroup = 1024;
  const size_t threads = count > kGroup ? options.thread_count() : 1;
  runtime::parallel_for(divide_up(count, kGroup), threads, [&](size_t group) {
    for (size_t i = group * kGroup; i < std::min(count, (group + 1) * kGroup); ++i) body(i);
  });
}

// RFC 2104 replaces a key that is longer than a block by its digest.
runtime::Buffer shorten(const Algorithm& hash, std::vector<Bytes>& keys,
                        const runtime::Options& options) {
  const auto is_long = [&](Bytes key) { return key.size > hash.scheme.block_size; };
  std::vector<Bytes> long_keys;
  std::ranges::copy_if(keys, std::back_inserter(long_keys), is_long);
  runtime::Buffer digests(long_keys.size() * hash.digest_size, options);
  runtime::run_listed({.scheme = hash.scheme,
                       .start = hash.start,
                       .digests = digests.data(),
                       .digest_size = hash.digest_size},
                      long_keys, options);
  for (size_t next = 0; Bytes & key : keys) {
    if (is_long(key)) key = {digests.data() + next++ * hash.digest_size, hash.digest_size};
  }
  return digests;
}

void write_hmac_block(uint8_t* __restrict block, size_t size, Bytes key, uint8_t pad) {
  std::memset(block, pad, size);
  for (size_t i = 0; i < key.size; ++i) block[i] = key.data[i] ^ pad;
}

// What stands before the key in bytepad(encode_string(key)): SP 800-185, section 4.3.
Suffix kmac_key_header(size_t rate, size_t key_size) {
  Suffix header = left_encode(rate);
  append(header, left_encode(8 * key_size));
  return header;
}

runtime::Buffer absorb_key_blocks(const Algorithm& algorithm, const Messages& blocks,
                                  const runtime::Options& options) {
  runtime::Buffer states(blocks.count * sizeof(State), options);
  runtime::run(HashJob{.scheme = algorithm.scheme,
                       .start = algorithm.start,
                       .messages = blocks,
                       .ends = states.data<State>()},
               options);
  wipe_stack();
  return states;
}

runtime::Buffer kmac_states(const Algorithm& kmac, const Messages& keys,
                            const runtime::Options& options) {
  const size_t rate = kmac.scheme.block_size;
  std::vector<int64_t> offsets(keys.count + 1);
  for (size_t i = 0; i < keys.count; ++i) {
    const size_t used = kmac_key_header(rate, keys[i].size).size + keys[i].size;
    offsets[i + 1] = offsets[i] + static_cast<int64_t>(divide_up(used, rate) * rate);
  }

  const runtime::Options host = runtime::for_host_memory(options);
  const runtime::Buffer blocks(static_cast<size_t>(offsets.back()), host);
  for_each_key(keys.count, host, [&](size_t i) {
    const Bytes key = keys[i];
    const Suffix header = kmac_key_header(rate, key.size);
    uint8_t* next = std::copy_n(header.bytes, header.size, blocks.data() + offsets[i]);
    std::fill(std::copy_n(key.data, key.size, next), blocks.data() + offsets[i + 1], 0);
  });

  const runtime::Placed placed(blocks.data(), blocks.size(), options);
  if (blocks.size() == keys.count * rate) {
    return absorb_key_blocks(kmac, Messages::chunks(placed.data(), blocks.size(), rate), options);
  }
  const runtime::Placed index(offsets.data(), offsets.size() * sizeof(int64_t), options);
  return absorb_key_blocks(kmac,
                           {.layout = Layout::offsets64,
                            .count = keys.count,
                            .data = placed.data(),
                            .size = blocks.size(),
                            .index = index.data()},
                           options);
}

}  // namespace

runtime::Buffer hmac_states(const Algorithm& hash, const Messages& keys,
                            const runtime::Options& options) {
  const runtime::Options host = runtime::for_host_memory(options);
  std::vector<Bytes> short_keys(keys.count);
  for (size_t i = 0; i < keys.count; ++i) short_keys[i] = keys[i];
  const runtime::Buffer digests = shorten(hash, short_keys, host);

  const size_t size = hash.scheme.block_size;
  const runtime::Buffer blocks(2 * keys.count * size, host);
  for_each_key(keys.count, host, [&](size_t i) {
    write_hmac_block(blocks.data() + i * size, size, short_keys[i], 0x36);
    write_hmac_block(blocks.data() + (keys.count + i) * size, size, short_keys[i], 0x5c);
  });
  const runtime::Placed placed(blocks.data(), blocks.size(), options);
  return absorb_key_blocks(hash, Messages::chunks(placed.data(), blocks.size(), size), options);
}

void run_outer_hashes(const Algorithm& hmac, const State* states, const runtime::Buffer& inner,
                      uint8_t* tags, const runtime::Options& options) {
  const Messages digests = Messages::chunks(inner.data(), inner.size(), hmac.digest_size);
  runtime::run(KeyedJob{{hmac.scheme, hmac.outer, states, digests, {}, tags, hmac.digest_size}},
               options.quiet());
}

KeyStates mac_states(const Algorithm& mac, const Messages& keys, const runtime::Options& options) {
  const bool is_hmac = mac.construction == Construction::hmac;
  const size_t size = mac.scheme.block_size;
  const size_t room = size - (is_hmac ? 0 : KeyBlocksJob::kLongestKmacHeader);
  const runtime::Buffer blocks = runtime::pad_keys_in_place({is_hmac, size, keys}, room, options);
  if (blocks.size() != 0) {
    return {keys.count,
            absorb_key_blocks(mac, Messages::chunks(blocks.data(), blocks.size(), size), options)};
  }
  const runtime::HostStrings held(keys, options);
  return {held.strings().count,
          (is_hmac ? hmac_states : kmac_states)(mac, held.strings(), options)};
}

}  // namespace manylane::hash
