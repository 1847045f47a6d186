// HKDF (RFC 5869). Another provider's HKDF gets every parameter, checks it and answers questions,
// so that nothing changes for other digests. Only the derivation over LSH is done here.
#include <openssl/evp.h>
#include <openssl/kdf.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "provider.hpp"

namespace manylane::provider {
namespace {

using Kdf = std::unique_ptr<EVP_KDF, Release<EVP_KDF_free>>;
using KdfContext = std::unique_ptr<EVP_KDF_CTX, Release<EVP_KDF_CTX_free>>;

constexpr size_t kMostBlocks = 255;

Kdf other_hkdf(void* context) {
  return Kdf(EVP_KDF_fetch(static_cast<Context*>(context)->library.get(), OSSL_KDF_NAME_HKDF,
                           other_providers));
}

class Octets {
 public:
  Octets() = default;
  Octets(const Octets&) = delete;
  Octets& operator=(const Octets&) = delete;
  ~Octets() { clear(); }

  [[nodiscard]] manylane_span span() const { return {data_, size_}; }
  [[nodiscard]] bool is_given() const { return data_ != nullptr; }

  void clear() {
    OPENSSL_clear_free(data_, size_);
    data_ = nullptr;
    size_ = 0;
  }

  int append(manylane_span more) {
    if (more.data == nullptr) more.size = 0;
    auto* grown = static_cast<unsigned char*>(OPENSSL_malloc(size_ + more.size + 1));
    if (grown == nullptr) return refuse("out of memory");
    std::copy_n(static_cast<const unsigned char*>(more.data), more.size,
                std::copy_n(data_, size_, grown));
    OPENSSL_clear_free(data_, size_);
    data_ = grown;
    size_ += more.size;
    return 1;
  }

  int copy(const Octets& other) { return !other.is_given() || append(other.span()); }

  // Takes the first parameter of that name, if there is one, or else all of them joined.
  int take(const OSSL_PARAM parameters[], const char* name, bool joined = false) {
    const OSSL_PARAM* next = OSSL_PARAM_locate_const(parameters, name);
    if (next != nullptr) clear();
    for (; next != nullptr; next = joined ? OSSL_PARAM_locate_const(next + 1, name) : nullptr) {
      if (!append({next->data, next->data_size})) return 0;
    }
    return 1;
  }

 private:
  unsigned char* data_ = nullptr;
  size_t size_ = 0;
};

struct Hkdf {
  const Context& context;
  KdfContext other;
  const manylane_algorithm* lsh = nullptr;  // null for any other digest
  int mode = EVP_KDF_HKDF_MODE_EXTRACT_AND_EXPAND;
  Octets key, salt, info;
};

Hkdf& hkdf_of(void* state) { return *static_cast<Hkdf*>(state); }

void* create(void* context) {
  const Kdf kdf = other_hkdf(context);
  KdfContext other(kdf ? EVP_KDF_CTX_new(kdf.get()) : nullptr);
  if (!other) return nullptr;
  return new (std::nothrow) Hkdf{*static_cast<Context*>(context), std::move(other)};
}

void destroy(void* state) { delete static_cast<Hkdf*>(state); }

void* duplicate(void* state) {
  const Hkdf& hkdf = hkdf_of(state);
  KdfContext other(EVP_KDF_CTX_dup(hkdf.other.get()));
  if (!other) return nullptr;
  std::unique_ptr<Hkdf> copy(new (std::nothrow)
                                 Hkdf{hkdf.context, std::move(other), hkdf.lsh, hkdf.mode});
  const bool copied =
      copy && copy->key.copy(hkdf.key) && copy->salt.copy(hkdf.salt) && copy->info.copy(hkdf.info);
  return copied ? copy.release() : nullptr;
}

void reset(void* state) {
  Hkdf& hkdf = hkdf_of(state);
  EVP_KDF_CTX_reset(hkdf.other.get());
  hkdf.lsh = nullptr;
  hkdf.mode = EVP_KDF_HKDF_MODE_EXTRACT_AND_EXPAND;
  for (Octets* octets : {&hkdf.key, &hkdf.salt, &hkdf.info}) octets->clear();
}

// A number, or one of three names.
int take_mode(const OSSL_PARAM& parameter, int& mode) {
  const char* name = nullptr;
  if (parameter.data_type != OSSL_PARAM_UTF8_STRING) return OSSL_PARAM_get_int(&parameter, &mode);
  if (OSSL_PARAM_get_utf8_string_ptr(&parameter, &name) != 1) return 0;
  mode = same_name(name, "EXTRACT_ONLY")  ? EVP_KDF_HKDF_MODE_EXTRACT_ONLY
         : same_name(name, "EXPAND_ONLY") ? EVP_KDF_HKDF_MODE_EXPAND_ONLY
                                          : EVP_KDF_HKDF_MODE_EXTRACT_AND_EXPAND;
  return 1;
}

int set(void* state, const OSSL_PARAM parameters[]) {
  Hkdf& hkdf = hkdf_of(state);
  if (parameters == nullptr) return 1;
  if (EVP_KDF_CTX_set_params(hkdf.other.get(), parameters) != 1) return 0;
  if (const OSSL_PARAM* digest = OSSL_PARAM_locate_const(parameters, OSSL_KDF_PARAM_DIGEST)) {
    hkdf.lsh = hkdf.context.find(*digest);
  }
  const OSSL_PARAM* mode = OSSL_PARAM_locate_const(parameters, OSSL_KDF_PARAM_MODE);
  return (mode == nullptr || take_mode(*mode, hkdf.mode)) &&
         hkdf.key.take(parameters, OSSL_KDF_PARAM_KEY) &&
         hkdf.salt.take(parameters, OSSL_KDF_PARAM_SALT) &&
         hkdf.info.take(parameters, OSSL_KDF_PARAM_INFO, true);
}

// The tag of these parts, one after another.
int tag_of(const Hasher& hmac, std::initializer_list<manylane_span> parts, unsigned char* tag,
           size_t size) {
  if (!succeeded(manylane_hasher_reset(hmac.get()))) return 0;
  for (const manylane_span part : parts) {
    if (!succeeded(manylane_hasher_update(hmac.get(), part.data, part.size))) return 0;
  }
  return succeeded(manylane_hasher_finish(hmac.get(), tag, size));
}

// OpenSSL allows keys that manylane_hkdf refuses as too short. `block` is scratch for one digest.
int derive_with_lsh(const Hkdf& hkdf, unsigned char* block, unsigned char* output, size_t size) {
  const size_t block_size = manylane_algorithm_digest_size(hkdf.lsh);
  if (!hkdf.key.is_given()) return refuse("HKDF needs a key");
  if (size == 0 || size > kMostBlocks * block_size) {
    return refuse("HKDF gives from 1 byte to 255 times the digest's size");
  }
  Hasher hmac;
  manylane_span key = hkdf.key.span();
  if (hkdf.mode != EVP_KDF_HKDF_MODE_EXPAND_ONLY) {
    if (!start_hmac(hkdf.lsh, hkdf.salt.span(), hmac)) return 0;
    if (hkdf.mode == EVP_KDF_HKDF_MODE_EXTRACT_ONLY) {
      return size == block_size ? tag_of(hmac, {key}, output, size)
                                : refuse("HKDF's extract step gives exactly one digest");
    }
    if (!tag_of(hmac, {key}, block, block_size)) return 0;
    key = {block, block_size};
  }
  if (!start_hmac(hkdf.lsh, key, hmac)) return 0;
  for (size_t done = 0; done < size; done += block_size) {
    const auto counter = static_cast<unsigned char>(done / block_size + 1);
    const manylane_span previous{block, done == 0 ? 0 : block_size};
    if (!tag_of(hmac, {previous, hkdf.info.span(), {&counter, 1}}, block, block_size)) return 0;
    std::memcpy(output + done, block, std::min(block_size, size - done));
  }
  return 1;
}

int derive(void* state, unsigned char* output, size_t size, const OSSL_PARAM parameters[]) {
  if (!set(state, parameters)) return 0;
  const Hkdf& hkdf = hkdf_of(state);
  if (hkdf.lsh == nullptr) return EVP_KDF_derive(hkdf.other.get(), output, size, nullptr) == 1;
  unsigned char block[EVP_MAX_MD_SIZE];
  const int result = derive_with_lsh(hkdf, block, output, size);
  manylane_wipe(block, sizeof block);
  return result;
}

int get(void* state, OSSL_PARAM parameters[]) {
  return EVP_KDF_CTX_get_params(hkdf_of(state).other.get(), parameters);
}

// The lists belong to the other provider, and outlive this handle.
template <auto list>
const OSSL_PARAM* list_of_other(void*, void* context) {
  const Kdf kdf = other_hkdf(context);
  return kdf ? list(kdf.get()) : nullptr;
}

}  // namespace

OSSL_ALGORITHM hkdf() {
  static const OSSL_DISPATCH functions[] = {
      entry(OSSL_FUNC_KDF_NEWCTX, create),
      entry(OSSL_FUNC_KDF_FREECTX, destroy),
      entry(OSSL_FUNC_KDF_DUPCTX, duplicate),
      entry(OSSL_FUNC_KDF_RESET, reset),
      entry(OSSL_FUNC_KDF_DERIVE, derive),
      entry(OSSL_FUNC_KDF_GETTABLE_CTX_PARAMS, list_of_other<EVP_KDF_gettable_ctx_params>),
      entry(OSSL_FUNC_KDF_GET_CTX_PARAMS, get),
      entry(OSSL_FUNC_KDF_SETTABLE_CTX_PARAMS, list_of_other<EVP_KDF_settable_ctx_params>),
      entry(OSSL_FUNC_KDF_SET_CTX_PARAMS, set),
      {}};
  return {OSSL_KDF_NAME_HKDF, "provider=manylane", functions, "HKDF, over LSH-512 too"};
}

}  // namespace manylane::provider
