// Signing and verifying with SLH-DSA (FIPS 205, section 9). Messages, signatures and verdicts lie
// at options.place, and the caller has checked the pointers, sizes and offsets. Output may be
// partly written when these throw.
#pragma once

#include "sign/keys.hpp"

namespace manylane::sign {

inline constexpr size_t kMostContextSize = 255;

struct Prehash {
  const char* name;
  uint8_t oid;  // the last arc of 2.16.840.1.101.3.4.2
  size_t digest_size;
};

// How a caller's message becomes the M' that is signed (FIPS 205, section 10.2).
struct Framing {
  // Pure signing. Throws MANYLANE_ERROR_LIMIT if the context is too long.
  explicit Framing(std::string_view context = {});

  // Pre-hash signing. With `are_digests`, the caller has hashed the messages.
  Framing(std::string_view context, std::string_view prehash_name, bool are_digests);

  // What follows the header for each message. It may lie in `storage`, at options.place.
  Messages bodies(const Messages& messages, runtime::Buffer& storage,
                  const runtime::Options& options) const;

  std::string header;
  const Prehash* prehash = nullptr;
  bool are_digests = false;
};

// What is mixed into each signature's R.
struct Hedging {
  bool deterministic = false;
  const uint8_t* given = nullptr;  // n bytes in host memory, in place of fresh random ones
};

// Writes set.signature_size() bytes for each message. Key i signs message i, unless there is only
// one key. All are of the same set.
void sign(std::span<const PrivateKey* const> keys, const Framing& framing, const Messages& messages,
          Hedging hedging, uint8_t* signatures, const runtime::Options& options);

// Writes 1 or 0 for each message. A key or signature of the wrong size gets 0.
void verify(const Set& set, const Messages& keys, const Framing& framing, const Messages& messages,
            const Messages& signatures, uint8_t* verdicts, const runtime::Options& options);
void verify(const PublicKey& key, const Framing& framing, const Messages& messages,
            const Messages& signatures, uint8_t* verdicts, const runtime::Options& options);

// For one signature. Throws MANYLANE_ERROR_AUTHENTICATION unless it is valid.
void require_valid(const PublicKey& key, const Framing& framing, Bytes message, Bytes signature,
                   const runtime::Options& options);

}  // namespace manylane::sign
