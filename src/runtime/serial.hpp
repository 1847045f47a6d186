// One message through one state: buffering, padding and squeezing, for Keccak and LSH alike.
#pragma once

#include <optional>
#include <span>

#include "kernels/message/serial.hpp"
#include "runtime/hash.hpp"
#include "support/packing.hpp"

namespace manylane::runtime {

// The state stays on the host. Input lies at options.place, and output goes to host memory.
class SerialHash {
 public:
  SerialHash(const Scheme& scheme, const State& start) : state_(start), scheme_(scheme) {}
  SerialHash(const SerialHash&) = default;
  SerialHash& operator=(const SerialHash&) = default;
  ~SerialHash() { wipe(this, sizeof *this); }

  void absorb(Bytes data, const Options& options);

  // Absorbs zeros up to the end of the block, if one is begun.
  void fill_block(const Options& options);

  // The digest of the input so far, followed by `suffix`.
  void finish(const Suffix& suffix, uint8_t* digest, size_t size, const Options& options) const;

  // Ends the input of a sponge, after which only squeeze may be called.
  void pad(const Suffix& suffix, const Options& options);
  void squeeze(uint8_t* output, size_t size, const Options& options);

  // Side by side in the lanes: hashes[i] absorbs data[i], which lies in host memory.
  static void absorb_many(std::span<SerialHash* const> hashes, std::span<const Bytes> data,
                          const Options& options);
  static void finish_many(std::span<const SerialHash* const> hashes, const Suffix& suffix,
                          uint8_t* digests, size_t digest_size, const Options& options);

  // For a saved hash: before pad, and after it. Only a new one may unpack. `input_size` counts
  // from its start state, and is checked if it is known.
  void pack(Packer& saved) const;
  void unpack(Unpacker& saved, std::optional<uint64_t> input_size);
  void pack_squeezing(Packer& saved) const;
  void unpack_squeezing(Unpacker& saved);

  void set_pad_byte(uint8_t pad_byte) { scheme_.pad_byte = pad_byte; }
  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] Bytes tail() const { return {block_, position_}; }  // of the input so far

 private:
  // Moves bytes into a block that is begun. True if that completes it.
  bool top_up(Bytes& data, const Options& options);
  void absorb_block(const Options& options);
  void absorb_blocks(Bytes data, const Options& options);

  State state_;
  Scheme scheme_;
  size_t position_ = 0;  // in the block that is being filled, or squeezed
  uint8_t block_[kMaxBlockSize];
};

// From this size of input or output on, serial work reports its progress.
inline constexpr size_t kWatchedSize = size_t{1} << 20;

// What hash_one does unless the call is a small one for the CPU.
void hash_one_in_general(const HashJob& job, const Options& options);

// One whole message. It and its digest lie at options.place, and may overlap. A small one takes no
// allocation on the CPU. `secret` wipes what is left behind.
MANYLANE_INLINE void hash_one(const Scheme& scheme, const State& start, Bytes message,
                              const Suffix& suffix, uint8_t* digest, size_t digest_size,
                              bool secret, const Options& options) {
  if (options.needs_gpu() || (message.size | digest_size) >= kWatchedSize) {
    const Messages one = Messages::one(message.data, message.size);
    return hash_one_in_general(KeyedJob{{scheme, start, nullptr, one, suffix, digest, digest_size}},
                               options.with_secrets(secret));
  }
  alignas(64) State state = start;
  serial::finish(scheme, state, message, suffix, digest, digest_size, *options.backend.cpu->single,
                 secret);
}

}  // namespace manylane::runtime
