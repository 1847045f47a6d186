#include "runtime/first_use.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "kernels/pipo/contract.hpp"
#include "kernels/slh_dsa/chain.hpp"
#include "support/cached.hpp"

namespace manylane::runtime {
namespace {

constexpr size_t kMostRows = 16;
constexpr size_t kItems = 17;         // more than any row has lanes for hashing
constexpr size_t kSize = 4096 + 256;  // both of PIPO's forms, or kItems of two blocks or more
constexpr size_t kDigestSize = 32;
constexpr Scheme kSchemes[] = {{Primitive::keccak, 24, 0x06, 136},
                               {Primitive::lsh256, 0, 0x80, 128},
                               {Primitive::lsh512, 0, 0x80, 256}};

using Data = std::array<uint8_t, kSize>;

// Each of these reads `input`, and writes over some of `data`.
using Step = void (*)(const CpuBackend& row, const Data& input, Data& data);

void hash_evenly_and_raggedly(const CpuBackend& row, const Data& input, Data& data) {
  int32_t offsets[kItems + 1];
  for (size_t i = 0; i <= kItems; ++i) offsets[i] = static_cast<int32_t>(15 * i * i);
  uint8_t* digests = data.data();
  for (const Scheme& scheme : kSchemes) {
    HashJob job{.scheme = scheme, .digest_size = kDigestSize};
    row.single->absorb(scheme, job.start, input.data(), kSize / scheme.block_size);
    for (const Messages& messages :
         {Messages::chunks(input.data(), kSize, kMaxBlockSize),
          Messages{Layout::offsets32, kItems, input.data(), kSize, 0, 0, 0, offsets}}) {
      job.messages = messages;
      job.digests = std::exchange(digests, digests + kItems * kDigestSize);
      row.lanes->hash(job, *row.single);
    }
  }
}

void stretch(const CpuBackend& row, const Data& input, Data& data) {
  State keyed[kItems + 1];
  std::memcpy(keyed, input.data(), sizeof keyed);
  for (const Scheme& scheme : kSchemes) {
    row.lanes->pbkdf2({scheme, kItems, keyed, keyed + 1, data.data(), kDigestSize, 2}, *row.single);
  }
}

void chain_and_join(const CpuBackend& row, const Data& input, Data& data) {
  uint8_t* output = data.data();
  for (const size_t n : {16, 24, 32}) {
    for (const int end : {slh_dsa::CallForm::kNodes, 2}) {
      slh_dsa::Call calls[kItems];
      for (size_t i = 0; i < kItems; ++i, output += n) {
        calls[i] = {{{i}}, &input[i], &input[2 * i], output, &input[3 * i], nullptr, i < 5 ? 1 : 0};
      }
      row.lanes->slh_dsa({n, {end}, calls, kItems}, *row.single);
    }
  }
}

template <PipoJob::Operation operation>
void crypt(const CpuBackend& row, const Data& input, Data& data) {
  row.pipo->crypt({operation, input.data(), pipo::kLongKeySize, input.data(), data.data(), kSize});
}

void chain_and_seal(const CpuBackend& row, const Data& input, Data& data) {
  uint64_t state = 0;
  row.pipo->chain({input.data(), pipo::kShortKeySize, input.data(), kSize, data.data(), &state});
  const Messages rows = Messages::chunks(input.data(), kItems * 16, 16);
  row.pipo->packets({.key_sizes = pipo::kShortKeySize,
                     .keys = rows,
                     .nonces = rows,
                     .associated = rows,
                     .inputs = rows,
                     .outputs = Messages::chunks(data.data() + kItems, kItems * 24, 24),
                     .verdicts = data.data()});
}

template <PacketMode mode>
void run_plain_packets(const CpuBackend& row, const Data& input, Data& data) {
  const Messages rows = Messages::chunks(input.data(), kItems * 16, 16);
  row.pipo->packets({.mode = mode,
                     .tag_size = mode == PacketMode::ctr ? 0 : pipo::kBlockSize,
                     .key_sizes = pipo::kShortKeySize,
                     .keys = rows,
                     .nonces = Messages::chunks(input.data(), kItems * 8, 8),
                     .inputs = rows,
                     .outputs = Messages::chunks(data.data() + kItems, kItems * 16, 16),
                     .verdicts = data.data()});
}

constexpr Step kSteps[] = {hash_evenly_and_raggedly,
                           stretch,
                           chain_and_join,
                           crypt<PipoJob::Operation::ctr>,
                           crypt<PipoJob::Operation::decrypt>,
                           chain_and_seal,
                           run_plain_packets<PacketMode::ctr>,
                           run_plain_packets<PacketMode::cmac>};

}  // namespace

bool agrees_with_portable(const CpuBackend& row) {
  Data input;
  for (size_t i = 0; i < kSize; ++i) input[i] = static_cast<uint8_t>(i % 251);
  return std::ranges::all_of(kSteps, [&](Step step) {
    Data found = input;
    Data expected = input;
    step(row, input, found);
    step(cpu_backends().front(), input, expected);
    return found == expected;
  });
}

bool is_trusted(const CpuBackend& row) {
  static constinit std::array<Cached<bool>, kMostRows> verdicts;
  if (!row.only_emulated) return true;
  return verdicts.at(&row - cpu_backends().data()).get([&] { return agrees_with_portable(row); });
}

}  // namespace manylane::runtime
