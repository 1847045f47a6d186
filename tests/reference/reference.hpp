// Slow, plain twins of every algorithm, written to be read beside the standards.
// They share no code with src/. Lengths are bytes, and `strength` is 128 or 256.
#pragma once

#include <optional>

#include "tests/support/data.hpp"

namespace manylane::reference {

using test::Data;
using test::View;

// ---- Any hash, XOF, MAC or tree, by its lower-case name in the library ----
// To TupleHash, the message is the only element.

struct Parameters {
  std::optional<size_t> length = {};
  Data key = {};
  Data custom = {};
  Data function_name = {};
};

Data digest(const std::string& name, View message, const Parameters& parameters = {});

// `hash` is an LSH or SHA-3 name.
Data hmac(const std::string& hash, View key, View message);
Data pbkdf2(const std::string& hash, View password, View salt, uint64_t iterations, size_t length);

// ---- Key derivation and random bits, over an LSH or SHA-3 name ----

Data hkdf(const std::string& hash, const Data& key, const Data& salt, const Data& info,
          size_t length);
Data hkdf_expand(const std::string& hash, const Data& key, const Data& info, size_t length);
Data kbkdf(const std::string& hash, const Data& key, const Data& label, const Data& context,
           size_t length, size_t counter_size = 4, size_t length_size = 4);
Data kbkdf_raw(const std::string& hash, const Data& key, const Data& before, size_t counter_size,
               const Data& after, size_t length);

class Drbg {
 public:
  Drbg(bool is_hmac, const std::string& hash, const Data& entropy, const Data& nonce,
       const Data& personal);

  void reseed(const Data& entropy, const Data& extra);
  Data generate(size_t length, const Data& extra = {});  // one request

 private:
  void seed(const Data& material);
  void update(const Data& input);

  bool is_hmac_;
  std::string hash_;
  Data v_;
  Data other_;  // K or C
  uint64_t counter_ = 0;
};

// ---- Keccak ----

// On the 200 bytes of a state.
void keccak_p(std::span<uint8_t> state, int rounds);

Data sponge(size_t rate, int rounds, View message, uint8_t domain, size_t length);
Data cshake(int strength, View message, size_t length, View function_name, View custom);
Data kmac(int strength, bool xof, View key, View message, size_t length, View custom);
Data tuple_hash(int strength, bool xof, const std::vector<View>& tuple, size_t length, View custom);
Data parallel_hash(int strength, bool xof, View message, size_t block, size_t length, View custom);
Data turboshake(int strength, View message, uint8_t domain, size_t length);
Data kangaroo_twelve(int strength, View message, View custom, size_t length);
Data li_tree(View message, size_t height, size_t degree, size_t block, size_t length);

// ---- SLH-DSA with SHAKE256. `message` is M', and `h` the height of one XMSS tree ----

struct SlhDsaSet {
  size_t n, d, h, a, k;
};

Data slh_dsa_key(const SlhDsaSet& set, View seed);
Data slh_dsa_sign(const SlhDsaSet& set, View key, View message, View randomness);

// ---- LSH ----

// The size of the chaining value, 64 or 128 bytes, selects LSH-256 or LSH-512.
void lsh_compress(std::span<uint8_t> chaining_value, View block);

// The XOR of a chaining value's halves, of which a digest is a prefix.
Data lsh_fold(View chaining_value);

// LSH-`family`-`digest_bits`
Data lsh(int family, int digest_bits, View message);

// ---- PIPO: the key's size, 16 or 32 bytes, selects the cipher ----

Data pipo_ecb_encrypt(View key, View plaintext);
Data pipo_ecb_decrypt(View key, View ciphertext);
Data pipo_ctr(View key, View iv, View data);
Data pipo_cbc_encrypt(View key, View iv, View plaintext);  // whole blocks
Data pipo_cbc_decrypt(View key, View iv, View ciphertext);
Data pkcs7_pad(View data);
std::optional<Data> pkcs7_unpad(View data);
Data pipo_cmac(View key, View message);

// What is sealed is the ciphertext and then the 8-byte tag.
Data pipo_eax_seal(View key, View nonce, View associated, View plaintext);
std::optional<Data> pipo_eax_open(View key, View nonce, View associated, View sealed);

}  // namespace manylane::reference
