#include "provider.hpp"

#include <openssl/crypto.h>
#include <openssl/err.h>

#include <algorithm>
#include <cstdio>
#include <new>

namespace manylane::provider {
namespace {

const OSSL_PARAM* gettable(void*) {
  static const OSSL_PARAM parameters[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, nullptr, 0),
                                          OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, nullptr, 0),
                                          OSSL_PARAM_size_t(OSSL_PROV_PARAM_STATUS, nullptr),
                                          OSSL_PARAM_END};
  return parameters;
}

int get(void*, OSSL_PARAM parameters[]) {
  const auto answer_text = [&](const char* name, const char* text) {
    OSSL_PARAM* parameter = OSSL_PARAM_locate(parameters, name);
    return parameter == nullptr || OSSL_PARAM_set_utf8_ptr(parameter, text) == 1;
  };
  return answer_text(OSSL_PROV_PARAM_NAME, "manylane") &&
         answer_text(OSSL_PROV_PARAM_VERSION, manylane_version()) &&
         answer(parameters, OSSL_PROV_PARAM_STATUS, 1);
}

const OSSL_ALGORITHM* kdfs() {
  static const OSSL_ALGORITHM algorithms[] = {hkdf(), pbkdf2(), {}};
  return algorithms;
}

const OSSL_ALGORITHM* query(void*, int operation, int* no_cache) {
  *no_cache = 0;
  switch (operation) {
    case OSSL_OP_DIGEST: return digests();
    case OSSL_OP_MAC: return macs();
    case OSSL_OP_KDF: return kdfs();
    default: return nullptr;
  }
}

int self_test(void*) { return succeeded(manylane_selftest(nullptr)); }

void tear_down(void* context) { delete static_cast<Context*>(context); }

int set_up(const OSSL_CORE_HANDLE* core, const OSSL_DISPATCH* core_functions,
           const OSSL_DISPATCH** functions, void** result) {
  std::unique_ptr<Context> context(new (std::nothrow) Context);
  if (!context) return refuse("out of memory");
  for (size_t i = 0; i < lsh_names.size(); ++i) {
    manylane_algorithm* algorithm = nullptr;
    if (!succeeded(manylane_algorithm_new(lsh_names[i], nullptr, &algorithm))) return 0;
    context->lsh[i].reset(algorithm);
  }
  context->library.reset(OSSL_LIB_CTX_new_child(core, core_functions));
  if (!context->library) return 0;
  static const OSSL_DISPATCH table[] = {entry(OSSL_FUNC_PROVIDER_GETTABLE_PARAMS, gettable),
                                        entry(OSSL_FUNC_PROVIDER_GET_PARAMS, get),
                                        entry(OSSL_FUNC_PROVIDER_QUERY_OPERATION, query),
                                        entry(OSSL_FUNC_PROVIDER_SELF_TEST, self_test),
                                        entry(OSSL_FUNC_PROVIDER_TEARDOWN, tear_down),
                                        {}};
  *functions = table;
  *result = context.release();
  return 1;
}

}  // namespace

const manylane_algorithm* Context::find(const OSSL_PARAM& digest) const {
  const char* name = nullptr;
  if (OSSL_PARAM_get_utf8_string_ptr(&digest, &name) != 1 || name == nullptr) return nullptr;
  for (size_t i = 0; i < lsh_names.size(); ++i) {
    if (same_name(name, lsh_names[i])) return lsh[i].get();
  }
  return nullptr;
}

bool same_name(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

int refuse(const char* reason) {
  ERR_raise_data(ERR_LIB_PROV, ERR_R_OPERATION_FAIL, "manylane: %s", reason);
  return 0;
}

int succeeded(manylane_status status) {
  return status == MANYLANE_OK ? 1 : refuse(manylane_last_error());
}

int start_hasher(const manylane_algorithm* algorithm, Hasher& hasher) {
  manylane_hasher* made = nullptr;
  const manylane_status status = manylane_hasher_new(algorithm, nullptr, &made);
  hasher.reset(made);
  return succeeded(status);
}

int start_hmac(const manylane_algorithm* lsh, manylane_span key, Hasher& hasher) {
  char name[32];
  std::snprintf(name, sizeof name, "hmac-%s", manylane_algorithm_name(lsh));
  const manylane_parameters parameters{.key = Input(key.data, key.size)};
  manylane_algorithm* made = nullptr;
  hasher.reset();
  if (!succeeded(manylane_algorithm_new(name, &parameters, &made))) return 0;
  const Algorithm keyed(made);
  return start_hasher(made, hasher);
}

int copy_hasher(const Hasher& from, Hasher& to) {
  manylane_hasher* made = nullptr;
  const manylane_status status = from ? manylane_hasher_copy(from.get(), &made) : MANYLANE_OK;
  to.reset(made);
  return succeeded(status);
}

int finish_hasher(const Hasher& hasher, size_t digest_size, unsigned char* digest, size_t* written,
                  size_t capacity) {
  if (capacity < digest_size) return refuse("the output buffer is too small");
  if (!succeeded(manylane_hasher_finish(hasher.get(), digest, digest_size))) return 0;
  *written = digest_size;
  return 1;
}

int answer(OSSL_PARAM parameters[], const char* name, size_t value) {
  OSSL_PARAM* parameter = OSSL_PARAM_locate(parameters, name);
  return parameter == nullptr || OSSL_PARAM_set_size_t(parameter, value) == 1;
}

}  // namespace manylane::provider

extern "C" MANYLANE_API int OSSL_provider_init(const OSSL_CORE_HANDLE* handle,
                                               const OSSL_DISPATCH* in, const OSSL_DISPATCH** out,
                                               void** provctx) {
  return manylane::provider::set_up(handle, in, out, provctx);
}
