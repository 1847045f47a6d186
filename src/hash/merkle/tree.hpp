// What the two layouts of Merkle tree share. Nodes and proofs pass as strings in host memory.
#pragma once

#include <string>
#include <string_view>

#include "hash/encodings.hpp"
#include "runtime/buffer.hpp"

namespace manylane::merkle {

// Room for the proofs of consecutive leaves, each of which has `stride` zeroed bytes.
struct Proofs {
  uint64_t first;
  size_t count;
  size_t stride;
  uint8_t* hashes;
  uint8_t* lengths;
};

// The caller has checked every index against size().
class Tree {
 public:
  virtual ~Tree() = default;

  [[nodiscard]] virtual uint64_t size() const = 0;
  [[nodiscard]] virtual std::string_view root() const = 0;
  [[nodiscard]] virtual std::string leaf(uint64_t index) const = 0;
  virtual void write_proofs(const Proofs& proofs) const = 0;

  // The number of hashes in the longest proof.
  [[nodiscard]] size_t height() const;

  [[nodiscard]] std::string proof(uint64_t index) const;

  // Many proofs on many threads. `proofs` need not be zeroed.
  void write_all(const Proofs& proofs, const runtime::Options& options) const;
};

// Throws MANYLANE_ERROR_AUTHENTICATION.
[[noreturn]] void reject(const std::string& reason);

// The hashes of a proof that is being verified.
class ProofReader {
 public:
  ProofReader(std::string_view hashes, size_t hash_size, const char* name = "the proof");

  [[nodiscard]] size_t left() const { return rest_.size() / hash_size_; }
  std::string_view next();

  // Rejects the proof unless it is used up, and has led to the root.
  void finish(std::string_view computed, std::string_view root) const;

 private:
  std::string_view rest_;
  size_t hash_size_;
};

using hash::bytes_of;

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data), bytes.size};
}

inline uint8_t* writable(std::string& text) { return reinterpret_cast<uint8_t*>(text.data()); }

}  // namespace manylane::merkle
