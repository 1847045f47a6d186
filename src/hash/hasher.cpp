#include "hash/hasher.hpp"

#include "hash/encodings.hpp"
#include "hash/hash.hpp"
#include "hash/keys.hpp"
#include "hash/tree/tree.hpp"
#include "support/error.hpp"

namespace manylane::hash {

using runtime::SerialHash;

Hasher::Hasher(const Algorithm& algorithm, const runtime::Options& options)
    : algorithm_(&algorithm),
      options_(options.with_secrets(algorithm.has_key)),
      tree_(algorithm.tree ? algorithm.tree->stream(options) : nullptr),
      serial_(algorithm.scheme, algorithm.start) {}

Hasher::Hasher(const Hasher& other, const runtime::Options& options)
    : algorithm_(other.algorithm_),
      options_(options.with_secrets(algorithm_->has_key)),
      phase_(other.phase_),
      message_size_(other.message_size_),
      tree_(other.tree_ ? other.tree_->clone() : nullptr),
      serial_(other.serial_) {}

Hasher::Hasher(Hasher&& other) noexcept = default;
Hasher& Hasher::operator=(Hasher&& other) noexcept = default;
Hasher::~Hasher() = default;

void Hasher::reset() { *this = Hasher(*algorithm_, options_); }

void Hasher::require_absorbing() const {
  if (phase_ == Phase::absorbing) return;
  throw Error(MANYLANE_ERROR_STATE,
              phase_ == Phase::squeezing
                  ? "the message ended when its output was first read: reset the hasher, or copy "
                    "it before reading"
                  : "an earlier call on this hasher failed, and it lost its place: reset it");
}

void Hasher::update_joined(std::span<const Bytes> parts) {
  require_absorbing();
  phase_ = Phase::failed;
  uint64_t size = 0;
  for (const Bytes part : parts) size += part.size;
  if (algorithm_->construction == Construction::tuple) {
    serial_.absorb(bytes_of(element_header(size)), runtime::for_host_memory(options_));
  }
  for (const Bytes part : parts) {
    tree_ ? tree_->update(part, options_) : serial_.absorb(part, options_);
  }
  message_size_ += size;
  phase_ = Phase::absorbing;
}

void Hasher::flush() {
  require_absorbing();
  phase_ = Phase::failed;
  if (tree_) tree_->flush(runtime::for_host_memory(options_));
  phase_ = Phase::absorbing;
}

void Hasher::pack(Packer& saved) const {
  if (phase_ != Phase::squeezing) require_absorbing();
  saved << message_size_ << static_cast<uint64_t>(phase_);
  if (phase_ == Phase::squeezing) return serial_.pack_squeezing(saved);
  if (!tree_) return serial_.pack(saved);
  const std::unique_ptr<TreeStream> flushed = tree_->clone();
  flushed->flush(runtime::for_host_memory(options_));
  flushed->pack(saved);
}

void Hasher::unpack(Unpacker& saved) {
  // A final node's size, at 64 bytes for each byte of the message, must not overflow.
  constexpr uint64_t kSizeLimit = uint64_t{1} << 57;
  message_size_ = saved.number();
  saved.require(message_size_ < kSizeLimit, "its message has 2^57 bytes or more");
  const uint64_t phase = saved.number();
  if (phase == static_cast<uint64_t>(Phase::squeezing) && algorithm_->has(MANYLANE_TRAIT_XOF)) {
    phase_ = Phase::squeezing;
    tree_.reset();
    return serial_.unpack_squeezing(saved);
  }
  saved.require(phase == static_cast<uint64_t>(Phase::absorbing),
                "its algorithm has no such phase");
  if (tree_) return tree_->unpack(saved, message_size_, runtime::for_host_memory(options_));
  if (algorithm_->construction != Construction::tuple) return serial_.unpack(saved, message_size_);
  serial_.unpack(saved, std::nullopt);
}

void Hasher::finish(uint8_t* digest, size_t size) const {
  require_absorbing();
  if (tree_) {
    const runtime::Options host = runtime::for_host_memory(options_);
    if (const auto message = tree_->whole_message()) {
      return hash(*algorithm_, *message, digest, size, host);
    }
    return tree_->padded(host).squeeze(digest, size, host);
  }
  serial_.finish(algorithm_->suffix, digest, size, options_);
  if (algorithm_->construction == Construction::hmac) {
    finish_hmac(*algorithm_, digest, runtime::for_host_memory(options_));
  }
}

void Hasher::squeeze(uint8_t* output, size_t size) {
  const runtime::Options host = runtime::for_host_memory(options_);
  if (phase_ != Phase::squeezing) {
    require_absorbing();
    if (tree_) {
      serial_ = tree_->padded(host);
      tree_.reset();
    } else {
      phase_ = Phase::failed;
      serial_.pad(algorithm_->suffix, host);
    }
  }
  phase_ = Phase::failed;
  serial_.squeeze(output, size, host);
  phase_ = Phase::squeezing;
}

void Hasher::update_many(std::span<Hasher* const> hashers, std::span<const Bytes> data,
                         const runtime::Options& options) {
  if (hashers.empty()) return;
  const Algorithm& algorithm = hashers[0]->algorithm();
  std::vector<SerialHash*> hashes;
  hashes.reserve(hashers.size());
  for (Hasher* hasher : hashers) {
    hasher->require_absorbing();
    hashes.push_back(&hasher->serial_);
  }
  for (Hasher* hasher : hashers) hasher->phase_ = Phase::failed;
  if (algorithm.tree) {
    // A tree fills the lanes by itself, or else only gathers.
    for (size_t i = 0; i < hashers.size(); ++i) hashers[i]->tree_->update(data[i], options);
  } else {
    SerialHash::absorb_many(hashes, data, options.with_secrets(algorithm.has_key));
  }
  for (size_t i = 0; i < hashers.size(); ++i) {
    hashers[i]->message_size_ += data[i].size;
    hashers[i]->phase_ = Phase::absorbing;
  }
}

void Hasher::finish_many(std::span<Hasher* const> hashers, uint8_t* digests,
                         const runtime::Options& options) {
  if (hashers.empty()) return;
  for (const Hasher* hasher : hashers) hasher->require_absorbing();
  const Algorithm& algorithm = hashers[0]->algorithm();
  if (algorithm.tree) return finish_trees(hashers, digests, options);

  const runtime::Options keyed = options.with_secrets(algorithm.has_key);
  const size_t size = algorithm.digest_size;
  std::vector<const SerialHash*> hashes;
  hashes.reserve(hashers.size());
  for (const Hasher* hasher : hashers) hashes.push_back(&hasher->serial_);
  if (algorithm.construction != Construction::hmac) {
    return SerialHash::finish_many(hashes, algorithm.suffix, digests, size, keyed);
  }
  const runtime::Buffer inner(hashers.size() * size, keyed);
  SerialHash::finish_many(hashes, {}, inner.data(), size, keyed);
  run_outer_hashes(algorithm, nullptr, inner, digests, keyed);
}

void Hasher::finish_trees(std::span<Hasher* const> hashers, uint8_t* digests,
                          const runtime::Options& options) {
  const Algorithm& algorithm = hashers[0]->algorithm();
  const size_t size = algorithm.digest_size;
  std::vector<Bytes> messages;
  std::vector<runtime::Target> targets;
  for (size_t i = 0; i < hashers.size(); ++i) {
    if (const auto message = hashers[i]->tree_->whole_message()) {
      messages.push_back(*message);
      targets.push_back({digests + i * size, size});
    } else {
      hashers[i]->tree_->padded(options).squeeze(digests + i * size, size, options);
    }
  }
  runtime::write_scattered(targets, options, [&](uint8_t* to) {
    hash_batch(algorithm, runtime::as_messages(messages), to, options);
  });
}

}  // namespace manylane::hash
