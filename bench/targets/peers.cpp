#include "targets/peers.hpp"

#include <dirent.h>
#include <dlfcn.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <memory>
#include <stdexcept>

#ifdef MANYLANE_BENCH_CRYPTOPP
#include <cryptopp/lsh.h>
#include <cryptopp/sha3.h>
#endif
#ifdef MANYLANE_BENCH_OPENSSL
#include <openssl/crypto.h>
#include <openssl/evp.h>
#endif

#include "harness/data.hpp"
#include "harness/process.hpp"

namespace manylane::bench {
namespace {

using In = const uint8_t*;
using Out = uint8_t*;

#ifdef MANYLANE_BENCH_CRYPTOPP
template <class Hasher>
HashPeer cryptopp(const char* algorithm) {
  return {"Crypto++", algorithm,
          [hasher = std::make_shared<Hasher>()](In data, size_t size, Out digest) {
            hasher->CalculateDigest(digest, data, size);
          }};
}
#endif

void add_system_peers([[maybe_unused]] Peers& all) {
#ifdef MANYLANE_BENCH_OPENSSL
  // Fetched once, and with one context for all messages, which is OpenSSL at its best.
  const std::shared_ptr<EVP_MD> sha3(EVP_MD_fetch(nullptr, "SHA3-256", nullptr), EVP_MD_free);
  const std::shared_ptr<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  all.hashes.push_back({std::string("OpenSSL ") + OpenSSL_version(OPENSSL_VERSION_STRING),
                        "sha3-256", [=](In data, size_t size, Out digest) {
                          EVP_DigestInit_ex2(context.get(), sha3.get(), nullptr);
                          EVP_DigestUpdate(context.get(), data, size);
                          EVP_DigestFinal_ex(context.get(), digest, nullptr);
                        }});
#endif
#ifdef MANYLANE_BENCH_CRYPTOPP
  all.hashes.push_back(cryptopp<CryptoPP::SHA3_256>("sha3-256"));
  all.hashes.push_back(cryptopp<CryptoPP::LSH256>("lsh-256-256"));
  all.hashes.push_back(cryptopp<CryptoPP::LSH512>("lsh-512-512"));
#endif
}

template <class Signature>
Signature* symbol(void* library, const char* name) {
  return reinterpret_cast<Signature*>(dlsym(library, name));
}

// A peer is known by the functions that it exports, and named after its file.
Peers open_peer(const std::string& path) {
  const std::string located = path.find('/') == std::string::npos ? "./" + path : path;
  void* library = dlopen(located.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  std::string name = located.substr(located.rfind('/') + 1);
  name = name.substr(0, name.find(".so"));

  Peers found;
  const auto add = [&](const char* algorithm, auto hash) {
    found.hashes.push_back({name, algorithm, hash});
  };
  if (auto* kisa = symbol<unsigned(unsigned, In, size_t, Out)>(library, "lsh_digest")) {
    // The type holds the digest's size, and in bit 16 whether words have 64 bits.
    add("lsh-256-256", [=](In data, size_t size, Out out) { kisa(0x00020, data, 8 * size, out); });
    add("lsh-512-512", [=](In data, size_t size, Out out) { kisa(0x10040, data, 8 * size, out); });
  }
  if (auto* kim = symbol<int(int, In, uint64_t, Out)>(library, "Hash256")) {
    add("lsh-256-256", [=](In data, size_t size, Out out) { kim(256, data, 8 * size, out); });
  }
  if (auto* kim = symbol<int(int, In, uint64_t, Out)>(library, "Hash512")) {
    add("lsh-512-512", [=](In data, size_t size, Out out) { kim(512, data, 8 * size, out); });
  }
  if (auto* xkcp = symbol<int(Out, In, size_t)>(library, "SHA3_256")) {
    add("sha3-256", [=](In data, size_t size, Out out) { xkcp(out, data, size); });
  }
  if (auto* xkcp = symbol<int(In, size_t, Out, size_t, In, size_t)>(library, "KT128")) {
    add("kt128", [=](In data, size_t size, Out out) { xkcp(data, size, out, 32, data, 0); });
  }
  auto* encrypt = symbol<void(void*, const void*, void*)>(library, "ENC");
  auto* decrypt = symbol<void(void*, const void*, void*)>(library, "DEC");
  if (encrypt != nullptr && decrypt != nullptr) {
    const size_t key_size = name.find("256") == std::string::npos ? 16 : 32;
    found.ciphers.push_back({"the designers' " + name, key_size, encrypt, decrypt});
  }
  if (auto* size = symbol<unsigned long long()>(library, "crypto_sign_bytes")) {
    found.signers.push_back(
        {name, size(), symbol<int(Out, Out, In)>(library, "crypto_sign_seed_keypair"),
         symbol<int(Out, size_t*, In, size_t, In)>(library, "crypto_sign_signature"),
         symbol<int(In, size_t, In, size_t, In)>(library, "crypto_sign_verify")});
  }
  if (found.hashes.empty() && found.ciphers.empty() && found.signers.empty()) {
    throw std::runtime_error(path + " exports no function of a known peer");
  }
  return found;
}

// Most peers are built for one instruction set and do not check for it, so a child tries them.
bool is_illegal_here(const Peers& peer) {
  return -SIGILL == wait_for(start_child([&] {
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    Buffer data(256 * kKiB);
    uint8_t out[64] = {};
    for (const HashPeer& hash : peer.hashes) hash.hash(data.data(), data.size(), out);
    for (const PipoPeer& cipher : peer.ciphers) cipher.encrypt(out, data.data(), nullptr);
    for (const SignaturePeer& signer : peer.signers) signer.generate(out, &data[kKiB], data.data());
  }));
}

std::vector<std::string> shared_objects(const std::string& path) {
  DIR* folder = opendir(path.c_str());
  if (folder == nullptr) return {path};
  std::vector<std::string> paths;
  while (const dirent* entry = readdir(folder)) {
    const std::string file = path + '/' + entry->d_name;
    if (file.ends_with(".so")) paths.push_back(file);
  }
  closedir(folder);
  if (paths.empty()) throw std::runtime_error(path + " holds no .so file");
  std::ranges::sort(paths);
  return paths;
}

Peers load(const Settings& settings) {
  Peers all;
  for (const std::string& given : settings.peers) {
    for (const std::string& path : shared_objects(given)) {
      const Peers peer = open_peer(path);
      if (is_illegal_here(peer)) {
        std::fprintf(stderr, "left out: %s, which this processor cannot run\n", path.c_str());
        continue;
      }
      all.hashes.insert(all.hashes.end(), peer.hashes.begin(), peer.hashes.end());
      all.ciphers.insert(all.ciphers.end(), peer.ciphers.begin(), peer.ciphers.end());
      all.signers.insert(all.signers.end(), peer.signers.begin(), peer.signers.end());
    }
  }
  add_system_peers(all);
  return all;
}

}  // namespace

const Peers& peers(const Settings& settings) {
  static const Peers all = load(settings);
  return all;
}

}  // namespace manylane::bench
