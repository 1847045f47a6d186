#include <openssl/evp.h>

#include <new>

#include "provider.hpp"

namespace manylane::provider {
namespace {

struct Hmac {
  // Makes `other` when it is first needed. Null after a failure, which is on the error queue.
  EVP_MAC_CTX* delegate() {
    if (other) return other.get();
    const std::unique_ptr<EVP_MAC, Release<EVP_MAC_free>> mac(
        EVP_MAC_fetch(context.library.get(), OSSL_MAC_NAME_HMAC, other_providers));
    if (mac) other.reset(EVP_MAC_CTX_new(mac.get()));
    return other.get();
  }

  const Context& context;
  const manylane_algorithm* lsh = nullptr;  // null while the work is passed on
  Hasher hasher;
  std::unique_ptr<EVP_MAC_CTX, Release<EVP_MAC_CTX_free>> other;
};

Hmac& hmac_of(void* state) { return *static_cast<Hmac*>(state); }

void* create(void* context) { return new (std::nothrow) Hmac{*static_cast<Context*>(context)}; }

void destroy(void* state) { delete static_cast<Hmac*>(state); }

void* duplicate(void* state) {
  const Hmac& hmac = hmac_of(state);
  std::unique_ptr<Hmac> copy(new (std::nothrow) Hmac{hmac.context, hmac.lsh});
  if (!copy || !copy_hasher(hmac.hasher, copy->hasher)) return nullptr;
  if (hmac.other) copy->other.reset(EVP_MAC_CTX_dup(hmac.other.get()));
  return hmac.other && !copy->other ? nullptr : copy.release();
}

int set(void* state, const OSSL_PARAM parameters[]) {
  Hmac& hmac = hmac_of(state);
  if (parameters == nullptr) return 1;
  if (const OSSL_PARAM* digest = OSSL_PARAM_locate_const(parameters, OSSL_MAC_PARAM_DIGEST)) {
    const manylane_algorithm* lsh = hmac.context.find(*digest);
    if (lsh != hmac.lsh) {  // as in OpenSSL, a new digest needs a new key
      hmac.lsh = lsh;
      hmac.hasher.reset();
      hmac.other.reset();
    }
  }
  if (hmac.lsh == nullptr) {
    return hmac.delegate() != nullptr && EVP_MAC_CTX_set_params(hmac.other.get(), parameters) == 1;
  }
  const OSSL_PARAM* key = OSSL_PARAM_locate_const(parameters, OSSL_MAC_PARAM_KEY);
  if (key == nullptr) return 1;
  if (key->data_type != OSSL_PARAM_OCTET_STRING) return refuse("the key is not an octet string");
  return start_hmac(hmac.lsh, {key->data, key->data_size}, hmac.hasher);
}

int start(void* state, const unsigned char* key, size_t key_size, const OSSL_PARAM parameters[]) {
  Hmac& hmac = hmac_of(state);
  if (!set(state, parameters)) return 0;
  if (hmac.lsh == nullptr) {
    return hmac.delegate() != nullptr && EVP_MAC_init(hmac.other.get(), key, key_size, nullptr);
  }
  if (key != nullptr) return start_hmac(hmac.lsh, {key, key_size}, hmac.hasher);
  return hmac.hasher ? succeeded(manylane_hasher_reset(hmac.hasher.get()))
                     : refuse("HMAC needs a key");
}

int update(void* state, const unsigned char* data, size_t size) {
  Hmac& hmac = hmac_of(state);
  return hmac.other ? EVP_MAC_update(hmac.other.get(), data, size)
                    : succeeded(manylane_hasher_update(hmac.hasher.get(), data, size));
}

int finish(void* state, unsigned char* output, size_t* written, size_t capacity) {
  const Hmac& hmac = hmac_of(state);
  if (hmac.other) return EVP_MAC_final(hmac.other.get(), output, written, capacity);
  if (!hmac.hasher) return refuse("HMAC needs a digest and a key");
  return finish_hasher(hmac.hasher, manylane_algorithm_digest_size(hmac.lsh), output, written,
                       capacity);
}

int get(void* state, OSSL_PARAM parameters[]) {
  Hmac& hmac = hmac_of(state);
  if (hmac.lsh == nullptr) {
    return hmac.delegate() != nullptr && EVP_MAC_CTX_get_params(hmac.other.get(), parameters) == 1;
  }
  return answer(parameters, OSSL_MAC_PARAM_SIZE, manylane_algorithm_digest_size(hmac.lsh)) &&
         answer(parameters, OSSL_MAC_PARAM_BLOCK_SIZE, manylane_algorithm_block_size(hmac.lsh));
}

const OSSL_PARAM* gettable(void*, void*) {
  static const OSSL_PARAM parameters[] = {OSSL_PARAM_size_t(OSSL_MAC_PARAM_SIZE, nullptr),
                                          OSSL_PARAM_size_t(OSSL_MAC_PARAM_BLOCK_SIZE, nullptr),
                                          OSSL_PARAM_END};
  return parameters;
}

const OSSL_PARAM* settable(void*, void*) {
  static const OSSL_PARAM parameters[] = {
      OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, nullptr, 0),
      OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_PROPERTIES, nullptr, 0),
      OSSL_PARAM_octet_string(OSSL_MAC_PARAM_KEY, nullptr, 0),
      OSSL_PARAM_size_t(OSSL_MAC_PARAM_TLS_DATA_SIZE, nullptr), OSSL_PARAM_END};
  return parameters;
}

}  // namespace

const OSSL_ALGORITHM* macs() {
  static const OSSL_DISPATCH functions[] = {entry(OSSL_FUNC_MAC_NEWCTX, create),
                                            entry(OSSL_FUNC_MAC_FREECTX, destroy),
                                            entry(OSSL_FUNC_MAC_DUPCTX, duplicate),
                                            entry(OSSL_FUNC_MAC_INIT, start),
                                            entry(OSSL_FUNC_MAC_UPDATE, update),
                                            entry(OSSL_FUNC_MAC_FINAL, finish),
                                            entry(OSSL_FUNC_MAC_GETTABLE_CTX_PARAMS, gettable),
                                            entry(OSSL_FUNC_MAC_GET_CTX_PARAMS, get),
                                            entry(OSSL_FUNC_MAC_SETTABLE_CTX_PARAMS, settable),
                                            entry(OSSL_FUNC_MAC_SET_CTX_PARAMS, set),
                                            {}};
  static const OSSL_ALGORITHM algorithms[] = {
      {OSSL_MAC_NAME_HMAC, "provider=manylane", functions, "HMAC, over LSH-512 too"}, {}};
  return algorithms;
}

}  // namespace manylane::provider
