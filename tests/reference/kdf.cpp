// RFC 5869, NIST SP 800-108 and NIST SP 800-90A.
#include "tests/reference/reference.hpp"
#include "tests/reference/strings.hpp"

namespace manylane::reference {
namespace {

// The first bytes of block(1) || block(2) || ...
template <class Block>
Data first_bytes(size_t length, Block block) {
  Data output;
  for (uint64_t i = 1; output.size() < length; ++i) test::append(output, block(i));
  output.resize(length);
  return output;
}

// Modulo 256 to the power of a's size.
Data sum_of(Data a, const Data& b) {
  unsigned carry = 0;
  for (size_t i = 1; i <= a.size(); ++i, carry >>= 8) {
    carry += a[a.size() - i] + (i <= b.size() ? b[b.size() - i] : 0);
    a[a.size() - i] = static_cast<uint8_t>(carry);
  }
  return a;
}

}  // namespace

Data hkdf_expand(const std::string& hash, const Data& key, const Data& info, size_t length) {
  Data t;
  return first_bytes(
      length, [&](uint64_t i) { return t = hmac(hash, key, join(t, info, big_endian(i, 1))); });
}

Data hkdf(const std::string& hash, const Data& key, const Data& salt, const Data& info,
          size_t length) {
  return hkdf_expand(hash, hmac(hash, salt, key), info, length);
}

Data kbkdf_raw(const std::string& hash, const Data& key, const Data& before, size_t counter_size,
               const Data& after, size_t length) {
  return first_bytes(length, [&](uint64_t i) {
    return hmac(hash, key, join(before, big_endian(i, counter_size), after));
  });
}

Data kbkdf(const std::string& hash, const Data& key, const Data& label, const Data& context,
           size_t length, size_t counter_size, size_t length_size) {
  const Data fixed = join(label, Data{0}, context, big_endian(8 * length, length_size));
  return kbkdf_raw(hash, key, {}, counter_size, fixed, length);
}

Drbg::Drbg(bool is_hmac, const std::string& hash, const Data& entropy, const Data& nonce,
           const Data& personal)
    : is_hmac_(is_hmac), hash_(hash), v_(digest(hash, {}).size(), 1), other_(v_.size(), 0) {
  seed(join(entropy, nonce, personal));
}

void Drbg::reseed(const Data& entropy, const Data& extra) {
  seed(is_hmac_ ? join(entropy, extra) : join(Data{1}, v_, entropy, extra));
}

void Drbg::seed(const Data& material) {
  counter_ = 1;
  if (is_hmac_) return update(material);
  const size_t size = digest(hash_, {}).size() <= 32 ? 55 : 111;
  const auto df = [&](const Data& input) {
    return first_bytes(size, [&](uint64_t i) {
      return digest(hash_, join(big_endian(i, 1), big_endian(8 * size, 4), input));
    });
  };
  v_ = df(material);
  other_ = df(join(Data{0}, v_));
}

void Drbg::update(const Data& input) {
  const uint8_t rounds = input.empty() ? 1 : 2;
  for (uint8_t round = 0; round < rounds; ++round) {
    other_ = hmac(hash_, other_, join(v_, Data{round}, input));
    v_ = hmac(hash_, other_, v_);
  }
}

Data Drbg::generate(size_t length, const Data& extra) {
  if (is_hmac_) {
    if (!extra.empty()) update(extra);
    const Data output = first_bytes(length, [&](uint64_t) { return v_ = hmac(hash_, other_, v_); });
    update(extra);
    return output;
  }
  if (!extra.empty()) v_ = sum_of(v_, digest(hash_, join(Data{2}, v_, extra)));
  const Data output = first_bytes(
      length, [&](uint64_t i) { return digest(hash_, sum_of(v_, big_endian(i - 1, 8))); });
  v_ = sum_of(v_, digest(hash_, join(Data{3}, v_)));
  v_ = sum_of(sum_of(v_, other_), big_endian(counter_++, 8));
  return output;
}

}  // namespace manylane::reference
