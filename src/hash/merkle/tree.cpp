#include "hash/merkle/tree.hpp"

#include <algorithm>
#include <bit>

#include "runtime/progress.hpp"
#include "runtime/threads.hpp"
#include "support/error.hpp"

namespace manylane::merkle {

size_t Tree::height() const { return size() == 0 ? 0 : std::bit_width(size() - 1); }

std::string Tree::proof(uint64_t index) const {
  std::string hashes(height() * root().size(), '\0');
  uint8_t length = 0;
  write_proofs({index, 1, hashes.size(), writable(hashes), &length});
  hashes.resize(length * root().size());
  return hashes;
}

void Tree::write_all(const Proofs& proofs, const runtime::Options& options) const {
  constexpr size_t kAtOnce = 4096;
  runtime::Progress progress(options, proofs.count * proofs.stride);
  runtime::parallel_for(divide_up(proofs.count, kAtOnce), options.thread_count(), [&](size_t task) {
    const size_t begin = task * kAtOnce;
    const size_t count = std::min(kAtOnce, proofs.count - begin);
    uint8_t* const hashes = proofs.hashes + begin * proofs.stride;
    std::fill_n(hashes, count * proofs.stride, 0);
    write_proofs({proofs.first + begin, count, proofs.stride, hashes, proofs.lengths + begin});
    progress.advance(count * proofs.stride);
  });
}

void reject(const std::string& reason) { throw Error(MANYLANE_ERROR_AUTHENTICATION, reason); }

ProofReader::ProofReader(std::string_view hashes, size_t hash_size, const char* name)
    : rest_(hashes), hash_size_(hash_size) {
  if (hashes.size() % hash_size == 0) return;
  reject("the " + std::to_string(hashes.size()) + " bytes of " + name + " are not hashes of " +
         std::to_string(hash_size) + " bytes");
}

std::string_view ProofReader::next() {
  if (rest_.empty()) reject("the proof has too few hashes");
  const std::string_view hash = rest_.substr(0, hash_size_);
  rest_.remove_prefix(hash_size_);
  return hash;
}

void ProofReader::finish(std::string_view computed, std::string_view root) const {
  if (!rest_.empty()) reject("the proof has too many hashes");
  if (root.size() != hash_size_) {
    reject("a root has " + std::to_string(hash_size_) + " bytes, not " +
           std::to_string(root.size()));
  }
  if (computed != root) reject("the proof does not lead to the root");
}

}  // namespace manylane::merkle
