#include <openssl/evp.h>
#include <openssl/kdf.h>

#include <cstdint>
#include <cstring>
#include <new>

#include "provider.hpp"

namespace manylane::provider {
namespace {

// Every parameter is kept until the key is derived, since the digest may be the last to come.
class Settings {
 public:
  Settings() = default;
  Settings(const Settings&) = delete;
  Settings& operator=(const Settings&) = delete;
  ~Settings() { clear(); }

  const OSSL_PARAM* all() const { return parameters_; }
  const OSSL_PARAM* find(const char* name) const {
    return OSSL_PARAM_locate_const(parameters_, name);
  }

  // A later value replaces an earlier one.
  int add(const OSSL_PARAM more[]) {
    for (; more != nullptr && more->key != nullptr; ++more) {
      const OSSL_PARAM* known = OSSL_PARAM_locate_const(names(), more->key);
      if (known == nullptr) continue;
      OSSL_PARAM* slot = parameters_;
      while (slot->key != nullptr && slot->key != known->key) ++slot;
      if (!store(*slot, known->key, *more)) return 0;
    }
    return 1;
  }

  void clear() {
    for (OSSL_PARAM& parameter : parameters_) {
      OPENSSL_clear_free(parameter.data, parameter.data_size);
      parameter = {};
    }
  }

  static const OSSL_PARAM* names() {
    static const OSSL_PARAM known[capacity] = {
        OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_DIGEST, nullptr, 0),
        OSSL_PARAM_utf8_string(OSSL_KDF_PARAM_PROPERTIES, nullptr, 0),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_PASSWORD, nullptr, 0),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SALT, nullptr, 0),
        OSSL_PARAM_uint64(OSSL_KDF_PARAM_ITER, nullptr),
        OSSL_PARAM_int(OSSL_KDF_PARAM_PKCS5, nullptr),
        OSSL_PARAM_END};
    return known;
  }

 private:
  static constexpr size_t capacity = 7;

  static int store(OSSL_PARAM& slot, const char* name, const OSSL_PARAM& value) {
    const size_t size = value.data != nullptr ? value.data_size : 0;
    void* data = OPENSSL_zalloc(size + 1);  // text keeps a NUL after it
    if (data == nullptr) return refuse("out of memory");
    if (size != 0) std::memcpy(data, value.data, size);
    OPENSSL_clear_free(slot.data, slot.data_size);
    slot = {name, value.data_type, data, size, OSSL_PARAM_UNMODIFIED};
    return 1;
  }

  OSSL_PARAM parameters_[capacity] = {};
};

struct Pbkdf2 {
  const Context& context;
  Settings settings;
};

Pbkdf2& pbkdf2_of(void* state) { return *static_cast<Pbkdf2*>(state); }

void* create(void* context) { return new (std::nothrow) Pbkdf2{*static_cast<Context*>(context)}; }

void destroy(void* state) { delete static_cast<Pbkdf2*>(state); }

void* duplicate(void* state) {
  std::unique_ptr<Pbkdf2> copy(new (std::nothrow) Pbkdf2{pbkdf2_of(state).context});
  return copy && copy->settings.add(pbkdf2_of(state).settings.all()) ? copy.release() : nullptr;
}

void reset(void* state) { pbkdf2_of(state).settings.clear(); }

int set(void* state, const OSSL_PARAM parameters[]) {
  return pbkdf2_of(state).settings.add(parameters);
}

int pass_on(const Pbkdf2& pbkdf2, unsigned char* key, size_t key_size) {
  const std::unique_ptr<EVP_KDF, Release<EVP_KDF_free>> kdf(
      EVP_KDF_fetch(pbkdf2.context.library.get(), OSSL_KDF_NAME_PBKDF2, other_providers));
  if (!kdf) return 0;
  const std::unique_ptr<EVP_KDF_CTX, Release<EVP_KDF_CTX_free>> other(EVP_KDF_CTX_new(kdf.get()));
  return other && EVP_KDF_derive(other.get(), key, key_size, pbkdf2.settings.all()) == 1;
}

int derive_with_lsh(const manylane_algorithm* lsh, const Settings& settings, unsigned char* key,
                    size_t key_size) {
  const OSSL_PARAM* password = settings.find(OSSL_KDF_PARAM_PASSWORD);
  const OSSL_PARAM* salt = settings.find(OSSL_KDF_PARAM_SALT);
  if (password == nullptr || salt == nullptr) return refuse("PBKDF2 needs a password and a salt");
  uint64_t iterations = PKCS5_DEFAULT_ITER;
  int pkcs5 = 1;
  const OSSL_PARAM* count = settings.find(OSSL_KDF_PARAM_ITER);
  const OSSL_PARAM* mode = settings.find(OSSL_KDF_PARAM_PKCS5);
  if ((count != nullptr && OSSL_PARAM_get_uint64(count, &iterations) != 1) ||
      (mode != nullptr && OSSL_PARAM_get_int(mode, &pkcs5) != 1)) {
    return refuse("iter and pkcs5 must be whole numbers");
  }
  if (pkcs5 == 0 && (key_size < 14 || salt->data_size < 16 || iterations < 1000)) {
    return refuse("SP 800-132 asks for a key of 14 bytes, a salt of 16, and 1000 iterations");
  }
  return succeeded(manylane_pbkdf2(lsh, password->data, password->data_size, salt->data,
                                   salt->data_size, iterations, key, key_size, nullptr));
}

int derive(void* state, unsigned char* key, size_t key_size, const OSSL_PARAM parameters[]) {
  Pbkdf2& pbkdf2 = pbkdf2_of(state);
  if (!pbkdf2.settings.add(parameters)) return 0;
  const OSSL_PARAM* digest = pbkdf2.settings.find(OSSL_KDF_PARAM_DIGEST);
  const manylane_algorithm* lsh = digest != nullptr ? pbkdf2.context.find(*digest) : nullptr;
  return lsh != nullptr ? derive_with_lsh(lsh, pbkdf2.settings, key, key_size)
                        : pass_on(pbkdf2, key, key_size);
}

int get(void*, OSSL_PARAM parameters[]) {
  return answer(parameters, OSSL_KDF_PARAM_SIZE, SIZE_MAX);
}

const OSSL_PARAM* gettable(void*, void*) {
  static const OSSL_PARAM parameters[] = {OSSL_PARAM_size_t(OSSL_KDF_PARAM_SIZE, nullptr),
                                          OSSL_PARAM_END};
  return parameters;
}

const OSSL_PARAM* settable(void*, void*) { return Settings::names(); }

}  // namespace

OSSL_ALGORITHM pbkdf2() {
  static const OSSL_DISPATCH functions[] = {
      entry(OSSL_FUNC_KDF_NEWCTX, create),      entry(OSSL_FUNC_KDF_FREECTX, destroy),
      entry(OSSL_FUNC_KDF_DUPCTX, duplicate),   entry(OSSL_FUNC_KDF_RESET, reset),
      entry(OSSL_FUNC_KDF_DERIVE, derive),      entry(OSSL_FUNC_KDF_GETTABLE_CTX_PARAMS, gettable),
      entry(OSSL_FUNC_KDF_GET_CTX_PARAMS, get), entry(OSSL_FUNC_KDF_SETTABLE_CTX_PARAMS, settable),
      entry(OSSL_FUNC_KDF_SET_CTX_PARAMS, set), {}};
  return {OSSL_KDF_NAME_PBKDF2, "provider=manylane", functions, "PBKDF2, over LSH-512 too"};
}

}  // namespace manylane::provider
