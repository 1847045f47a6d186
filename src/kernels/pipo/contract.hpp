// What a back end supplies for PIPO, on the terms of contract.hpp. A key has 16 or 32 bytes, and an
// output is either its input or apart from it. A block in a uint64_t is as it lies in memory.
#pragma once

#include "kernels/contract.hpp"
#include "primitives/pipo.hpp"

namespace manylane {

// Blocks that do not depend on each other's results.
struct PipoJob {
  enum class Operation : uint8_t { encrypt, decrypt, ctr, cbc_decrypt };
  static constexpr size_t kSegmentSize = size_t{64} << 10;

  Operation operation = Operation::encrypt;
  const uint8_t* key = nullptr;
  size_t key_size = 0;
  const uint8_t* input = nullptr;
  uint8_t* output = nullptr;
  size_t size = 0;     // whole blocks, except in CTR
  uint64_t start = 0;  // CTR: the first counter, as a number. CBC: the block before the input

  // With strides, CTR works on segments that lie this far apart, and `size` is their total. Each
  // has the next key and counts from `start`. The gaps between those of the output may be zeroed.
  size_t input_stride = 0;
  size_t output_stride = 0;

  [[nodiscard]] MANYLANE_INLINE bool is_segmented() const { return input_stride != 0; }

  [[nodiscard]] MANYLANE_INLINE bool decrypts() const {
    return operation == Operation::decrypt || operation == Operation::cbc_decrypt;
  }

  // At most `most` bytes from a whole block on. With segments, they must lie within one, or begin
  // with one. For CBC, `start` is left for the caller to set.
  [[nodiscard]] MANYLANE_INLINE PipoJob part(size_t offset, size_t most) const {
    PipoJob part = *this;
    part.size = lesser(most, size - offset);
    if (is_segmented()) {
      const size_t segment = offset / kSegmentSize;
      offset %= kSegmentSize;
      part.key += segment * key_size;
      part.input += segment * input_stride;
      part.output += segment * output_stride;
    }
    part.input += offset;
    part.output += offset;
    if (operation == Operation::ctr) part.start += offset / pipo::kBlockSize;
    return part;
  }
};

// CBC encryption and CMAC: state = E(state ^ block) for each of the whole blocks in turn.
struct PipoChainJob {
  const uint8_t* key = nullptr;
  size_t key_size = 0;
  const uint8_t* input = nullptr;
  size_t size = 0;
  uint8_t* output = nullptr;  // unless null, it receives every state
  uint64_t* state = nullptr;
};

enum class PacketMode : uint8_t {
  eax,
  ctr,   // each nonce is a first counter of 8 bytes, and the tag size is 0
  cmac,  // the result is the tag. With `decrypt` there is none, and the nonces are tags to check
};

// One mode for each packet, as the batches of manylane/pipo.h define it. No batch is interleaved.
// A key of a size other than 16 or 32 fails its packet.
struct PipoPacketJob {
  bool decrypt = false;
  PacketMode mode = PacketMode::eax;
  size_t tag_size = pipo::kBlockSize;
  size_t key_sizes = 0;  // the OR of all the keys' sizes
  Messages keys;
  const uint32_t* key_indices = nullptr;
  Messages nonces;
  Messages associated;
  Messages inputs;
  Messages outputs;  // written to
  uint8_t* verdicts = nullptr;

  [[nodiscard]] MANYLANE_INLINE Bytes key_of(size_t packet) const {
    const size_t row = key_indices == nullptr ? packet : key_indices[packet];
    return row < keys.count ? keys[row] : Bytes{nullptr, 0};
  }

  [[nodiscard]] MANYLANE_INLINE size_t result_size(size_t input_size) const {
    return result_size(input_size, mode);
  }

  // For a kernel that is compiled for the job's mode.
  [[nodiscard]] MANYLANE_INLINE size_t result_size(size_t input_size, PacketMode known) const {
    if (known == PacketMode::cmac) return decrypt ? 0 : tag_size;
    return decrypt ? input_size - lesser(input_size, tag_size) : input_size + tag_size;
  }

  [[nodiscard]] MANYLANE_INLINE bool is_in_place(size_t packet) const {
    return outputs[packet].data == inputs[packet].data;
  }

  [[nodiscard]] MANYLANE_INLINE PipoPacketJob slice(size_t begin, size_t end) const {
    PipoPacketJob part = *this;
    if (key_indices == nullptr) {
      part.keys = keys.slice(begin, end);
    } else {
      part.key_indices += begin;
    }
    part.nonces = nonces.slice(begin, end);
    part.associated = associated.slice(begin, end);
    part.inputs = inputs.slice(begin, end);
    part.outputs = outputs.slice(begin, end);
    part.verdicts += begin;
    return part;
  }

  // A kernel's lanes share a key size, so it makes a pass for each, doubling from the first to the
  // last. There is always one, in which the packets without a key fail.
  [[nodiscard]] MANYLANE_INLINE size_t first_key_size() const {
    return key_sizes == pipo::kLongKeySize ? pipo::kLongKeySize : pipo::kShortKeySize;
  }
  [[nodiscard]] MANYLANE_INLINE size_t last_key_size() const {
    return key_sizes >= pipo::kLongKeySize ? pipo::kLongKeySize : pipo::kShortKeySize;
  }
};

// The first three give the same result, and take at most one segment of a job that has them.
struct PipoKernels {
  void (*crypt)(const PipoJob& job);  // picks the faster of the next two
  void (*byte_sliced)(const PipoJob& job);
  void (*bit_sliced)(const PipoJob& job);  // byte-sliced for a rest of under 4 KiB
  void (*chain)(const PipoChainJob& job);
  void (*packets)(const PipoPacketJob& job);
  size_t lanes;  // blocks in a byte-sliced state, and so packets in flight
};

}  // namespace manylane
