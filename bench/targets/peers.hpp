// Other implementations: the system's OpenSSL and Crypto++, and shared objects that the user names.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "harness/session.hpp"

namespace manylane::bench {

struct HashPeer {
  std::string name;
  std::string algorithm;
  std::function<void(const uint8_t* data, size_t size, uint8_t* digest)> hash;
};

// The designers' code: one block, in place, under round keys that the caller expands.
struct PipoPeer {
  using Function = void (*)(void* block, const void* round_keys, void* unused);
  std::string name;
  size_t key_size;
  Function encrypt;
  Function decrypt;
};

// The interface of NIST's competition. Its set is told by the size of a signature.
struct SignaturePeer {
  using In = const uint8_t*;
  std::string name;
  size_t signature_size;
  int (*generate)(uint8_t* public_key, uint8_t* private_key, In seed);
  int (*sign)(uint8_t* signature, size_t* signature_size, In message, size_t size, In private_key);
  int (*verify)(In signature, size_t signature_size, In message, size_t size, In public_key);
};

struct Peers {
  std::vector<HashPeer> hashes;
  std::vector<PipoPeer> ciphers;
  std::vector<SignaturePeer> signers;
};

// Loads them on the first call. One that needs instructions that this processor lacks is left out.
const Peers& peers(const Settings& settings);

}  // namespace manylane::bench
