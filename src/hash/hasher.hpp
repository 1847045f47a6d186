// Messages that arrive in pieces: one at a time, or many side by side.
#pragma once

#include <memory>
#include <span>

#include "hash/algorithm.hpp"
#include "runtime/serial.hpp"

namespace manylane::hash {

class TreeStream;

// Updates lie at options.place, and output goes to host memory. The algorithm must outlive the
// hasher. After a failed update, all but reset throw MANYLANE_ERROR_STATE.
//
// A tree gathers small updates, in a buffer that grows to at most 512 KiB for each of
// options.threads (16 MiB in all), or to one chunk if that is larger.
class Hasher {
 public:
  Hasher(const Algorithm& algorithm, const runtime::Options& options);
  Hasher(const Hasher& other) : Hasher(other, other.options_) {}
  Hasher(const Hasher& other, const runtime::Options& options);
  Hasher(Hasher&& other) noexcept;
  Hasher& operator=(Hasher&& other) noexcept;
  ~Hasher();

  void reset();
  void update(Bytes data) { update_joined({&data, 1}); }

  // One update with the parts joined, which to TupleHash is one element.
  void update_joined(std::span<const Bytes> parts);

  // Hashes as much as it can of what a tree has gathered, so that copies need not.
  void flush();

  // `size` is the algorithm's digest size, or any for an XOF. The hasher is left as it was.
  void finish(uint8_t* digest, size_t size) const;

  // For an XOF: ends the message, and gives the next bytes of output.
  void squeeze(uint8_t* output, size_t size);

  // All but the algorithm, for hash/saved.hpp. Only a new hasher may unpack.
  void pack(Packer& saved) const;
  void unpack(Unpacker& saved);

  void require_absorbing() const;
  void fail() { phase_ = Phase::failed; }

  [[nodiscard]] uint64_t message_size() const { return message_size_; }
  [[nodiscard]] const Algorithm& algorithm() const { return *algorithm_; }
  [[nodiscard]] const runtime::Options& options() const { return options_; }

  // Across the lanes, for distinct hashers of one algorithm, not TupleHash: hashers[i] takes
  // data[i], of any size, from host memory. For messages that are at hand whole, hash_batch is
  // cheaper.
  static void update_many(std::span<Hasher* const> hashers, std::span<const Bytes> data,
                          const runtime::Options& options);

  // Writes their digests one after another, each of the algorithm's size.
  static void finish_many(std::span<Hasher* const> hashers, uint8_t* digests,
                          const runtime::Options& options);

 private:
  enum class Phase : uint8_t { absorbing = 0, squeezing = 1, failed };  // as saved

  static void finish_trees(std::span<Hasher* const> hashers, uint8_t* digests,
                           const runtime::Options& options);

  const Algorithm* algorithm_;
  runtime::Options options_;
  Phase phase_ = Phase::absorbing;
  uint64_t message_size_ = 0;
  std::unique_ptr<TreeStream> tree_;
  runtime::SerialHash serial_;  // of a tree: its final node, once squeezing has begun
};

}  // namespace manylane::hash
