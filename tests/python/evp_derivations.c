/* What the openssl command cannot reach. Byte strings are in hex, and so is the output.
 *
 *   hkdf DIGEST SIZE KEY SALT INFO                         through EVP_PKEY
 *   HASH-DRBG|HMAC-DRBG DIGEST SIZE ENTROPY NONCE PERSONAL [reseed|generate ENTROPY EXTRA]... */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kMostBytes = 512, kStrength = 112 };

typedef struct {
  unsigned char data[kMostBytes];
  size_t size;
} Bytes;

static void require(int ok) {
  if (ok > 0) return;
  ERR_print_errors_fp(stderr);
  exit(1);
}

static Bytes from_hex(const char* hex) {
  Bytes bytes = {{0}, 0};
  require(*hex == '\0' || OPENSSL_hexstr2buf_ex(bytes.data, kMostBytes, &bytes.size, hex, '\0'));
  return bytes;
}

static void hkdf(const char* digest, char** inputs, Bytes* output) {
  EVP_MD* md = EVP_MD_fetch(NULL, digest, NULL);
  EVP_PKEY_CTX* context = EVP_PKEY_CTX_new_from_name(NULL, "HKDF", NULL);
  const Bytes key = from_hex(inputs[0]), salt = from_hex(inputs[1]), info = from_hex(inputs[2]);
  require(md != NULL && context != NULL);
  require(EVP_PKEY_derive_init(context));
  require(EVP_PKEY_CTX_set_hkdf_md(context, md));
  require(EVP_PKEY_CTX_set1_hkdf_key(context, key.data, (int)key.size));
  require(EVP_PKEY_CTX_set1_hkdf_salt(context, salt.data, (int)salt.size));
  /* In one piece: before 3.0.14, a second call replaces the first. */
  require(EVP_PKEY_CTX_add1_hkdf_info(context, info.data, (int)info.size));
  require(EVP_PKEY_derive(context, output->data, &output->size));
  EVP_PKEY_CTX_free(context);
  EVP_MD_free(md);
}

static EVP_RAND_CTX* generator(const char* name, EVP_RAND_CTX* parent) {
  EVP_RAND* kind = EVP_RAND_fetch(NULL, name, NULL);
  EVP_RAND_CTX* context = EVP_RAND_CTX_new(kind, parent);
  require(context != NULL);
  EVP_RAND_free(kind);
  return context;
}

static void supply(EVP_RAND_CTX* source, const char* name, const char* hex) {
  Bytes bytes = from_hex(hex);
  const OSSL_PARAM parameters[] = {OSSL_PARAM_construct_octet_string(name, bytes.data, bytes.size),
                                   OSSL_PARAM_END};
  require(EVP_RAND_CTX_set_params(source, parameters));
}

static void drbg(const char* name, char* digest, char** inputs, Bytes* output) {
  unsigned strength = 256;
  const OSSL_PARAM of_source[] = {OSSL_PARAM_construct_uint(OSSL_RAND_PARAM_STRENGTH, &strength),
                                  OSSL_PARAM_END};
  EVP_RAND_CTX* source = generator("TEST-RAND", NULL);
  require(EVP_RAND_instantiate(source, 0, 0, NULL, 0, of_source));
  supply(source, OSSL_RAND_PARAM_TEST_ENTROPY, inputs[0]);
  supply(source, OSSL_RAND_PARAM_TEST_NONCE, inputs[1]);

  const OSSL_PARAM of_drbg[] = {OSSL_PARAM_construct_utf8_string(OSSL_DRBG_PARAM_DIGEST, digest, 0),
                                OSSL_PARAM_construct_utf8_string(OSSL_DRBG_PARAM_MAC, "HMAC", 0),
                                OSSL_PARAM_END};
  EVP_RAND_CTX* context = generator(name, source);
  const Bytes personal = from_hex(inputs[2]);
  require(EVP_RAND_instantiate(context, kStrength, 0, personal.data, personal.size, of_drbg));
  for (inputs += 3; *inputs != NULL; inputs += 3) {
    const Bytes extra = from_hex(inputs[2]);
    if (strcmp(inputs[0], "reseed") == 0) {
      supply(source, OSSL_RAND_PARAM_TEST_ENTROPY, inputs[1]);
      require(EVP_RAND_reseed(context, 0, NULL, 0, extra.data, extra.size));
    } else {
      require(EVP_RAND_generate(context, output->data, output->size, kStrength, 0, extra.data,
                                extra.size));
    }
  }
  EVP_RAND_CTX_free(context);
  EVP_RAND_CTX_free(source);
}

int main(int count, char** arguments) {
  require(count >= 7);
  Bytes output = {{0}, strtoul(arguments[3], NULL, 10)};
  require(output.size <= kMostBytes);
  if (strcmp(arguments[1], "hkdf") == 0) {
    hkdf(arguments[2], arguments + 4, &output);
  } else {
    drbg(arguments[1], arguments[2], arguments + 4, &output);
  }
  for (size_t i = 0; i < output.size; ++i) printf("%02x", output.data[i]);
  return 0;
}
