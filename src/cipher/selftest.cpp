#include "cipher/selftest.hpp"

#include <algorithm>
#include <vector>

#include "cipher/eax.hpp"
#include "cipher/packets.hpp"
#include "hash/selftest.hpp"

namespace manylane::cipher {
namespace {

using pipo::kBlockSize;
using Operation = PipoJob::Operation;
using Blocks = std::vector<uint64_t>;

// The designers' vectors. The short key is the first half of the long one.
constexpr uint64_t kKey[] = {0x7e1d20ad2e152297, 0x6dc416dd779428d2, 0x54a7120626d15633,
                             0x009a3aa476a96db5};
constexpr uint64_t kPlaintext = 0x098552f61e270026;
constexpr uint64_t kShortKeyCiphertext = 0x6b6b2981ad5d0327;
constexpr uint64_t kLongKeyCiphertext = 0x816dae6fb6523889;

// Enough for the bit-sliced form of every back end, with each kind of byte-sliced remainder.
constexpr size_t kBlockCount = 4096 + 257;
constexpr size_t kPacketCount = 512;

uint8_t* bytes_of(Blocks& blocks) { return reinterpret_cast<uint8_t*>(blocks.data()); }

void expect(bool right, const PipoKey& key, const char* what) {
  if (right) return;
  throw hash::wrong_answer(key.options(), "PIPO-64/" + std::to_string(8 * key.bytes().size), what);
}

void check_blocks(const PipoKey& key, uint64_t ciphertext) {
  expect(key.encrypt(kPlaintext) == ciphertext, key, "single block");

  Blocks blocks(kBlockCount, kPlaintext);
  const auto run = [&](Operation operation, uint64_t start = 0) {
    key.run(operation, {bytes_of(blocks), kBlockCount * kBlockSize}, bytes_of(blocks), start);
  };
  const auto all_are = [&](uint64_t block) {
    return static_cast<size_t>(std::ranges::count(blocks, block)) == kBlockCount;
  };
  run(Operation::encrypt);
  expect(all_are(ciphertext), key, "encryption");
  run(Operation::decrypt);
  expect(all_are(kPlaintext), key, "decryption");

  std::ranges::fill(blocks, ciphertext);
  run(Operation::cbc_decrypt, ciphertext);
  expect(all_are(kPlaintext ^ ciphertext), key, "CBC decryption");

  // Distinct counters, which wrap on the way, show a block in the wrong lane.
  const uint64_t start = 0 - uint64_t{kBlockCount / 3};
  std::ranges::fill(blocks, 0);
  run(Operation::ctr, start);
  run(Operation::decrypt);
  for (size_t i = 0; i < kBlockCount; ++i) {
    expect(blocks[i] == __builtin_bswap64(start + i), key, "keystream");
  }
}

// Against the stream, which is built from what check_blocks has passed.
void check_packets(const PipoKey& key) {
  const Bytes key_bytes = key.bytes();
  const Bytes text{reinterpret_cast<const uint8_t*>(&kPlaintext), kBlockSize};
  Blocks expected(2);
  Eax eax(key_bytes, text, key.options());
  eax.encrypt(text, bytes_of(expected));
  eax.finish(bytes_of(expected) + kBlockSize, kBlockSize);

  const auto repeated = [](Bytes bytes) {
    return Messages{Layout::strided, kPacketCount, bytes.data, bytes.size, bytes.size, 0};
  };
  Blocks sealed(2 * kPacketCount);
  std::vector<uint8_t> verdicts(kPacketCount);
  PipoPacketJob job{
      .key_sizes = key_bytes.size,
      .keys = repeated(key_bytes),
      .nonces = repeated(text),
      .associated = repeated({}),
      .inputs = repeated(text),
      .outputs = Messages::chunks(bytes_of(sealed), sealed.size() * kBlockSize, 2 * kBlockSize),
      .verdicts = verdicts.data()};
  run_packets(job, key.options());
  for (size_t i = 0; i < sealed.size(); ++i) {
    expect(sealed[i] == expected[i % 2], key, "sealed packet");
  }

  // Every third packet is forged.
  for (size_t i = 0; i < kPacketCount; i += 3) sealed[2 * i + 1] ^= 1;
  Blocks opened(kPacketCount);
  job.decrypt = true;
  job.inputs = job.outputs;
  job.outputs = Messages::chunks(bytes_of(opened), kPacketCount * kBlockSize, kBlockSize);
  run_packets(job, key.options());
  for (size_t i = 0; i < kPacketCount; ++i) {
    const bool genuine = i % 3 != 0;
    expect(verdicts[i] == (genuine ? 1 : 0) && opened[i] == (genuine ? kPlaintext : 0), key,
           "opened packet");
  }
}

}  // namespace

void pipo_selftest(const runtime::Options& options) {
  for (const size_t size : {pipo::kShortKeySize, pipo::kLongKeySize}) {
    const PipoKey key({reinterpret_cast<const uint8_t*>(kKey), size}, options);
    check_blocks(key, size == pipo::kShortKeySize ? kShortKeyCiphertext : kLongKeyCiphertext);
    check_packets(key);
  }
}

}  // namespace manylane::cipher
