// Algorithms by name, and HMAC (RFC 2104) and PBKDF2 (RFC 8018) over them.
#include <stdexcept>

#include "tests/reference/strings.hpp"

namespace manylane::reference {
namespace {

// The number after `marker`, as in "-b8192".
size_t number_after(const std::string& name, const char* marker, size_t fallback, int base = 10) {
  const size_t at = name.find(marker);
  return at == std::string::npos ? fallback : std::stoull(name.substr(at + 2), nullptr, base);
}

int last_number(const std::string& name) { return std::stoi(name.substr(name.rfind('-') + 1)); }

size_t block_size_of(const std::string& hash) {
  if (hash.starts_with("lsh-")) return std::stoi(hash.substr(4)) / 2;
  return 200 - last_number(hash) / 4;
}

// The families with 128 or 256 after their name.
Data digest_of_strength(const std::string& name, View message, const Parameters& parameters) {
  const size_t digits = name.find_first_of("12");
  if (digits == std::string::npos) throw std::invalid_argument("no reference for " + name);
  const std::string family = name.substr(0, digits);
  const int strength = std::stoi(name.substr(digits));
  const size_t length = parameters.length.value_or(strength / 4);
  const bool xof = family.ends_with("xof");
  const Data& custom = parameters.custom;

  if (family == "shake") return cshake(strength, message, length, {}, {});
  if (family == "cshake")
    return cshake(strength, message, length, parameters.function_name, custom);
  if (family.starts_with("kmac"))
    return kmac(strength, xof, parameters.key, message, length, custom);
  if (family.starts_with("tuplehash")) return tuple_hash(strength, xof, {message}, length, custom);
  if (family == "kt") return kangaroo_twelve(strength, message, custom, length);
  if (family == "turboshake") {
    return turboshake(strength, message, number_after(name, "-d", 0x1f, 16), length);
  }
  if (family.starts_with("parallelhash")) {
    return parallel_hash(strength, xof, message, number_after(name, "-b", 8192), length, custom);
  }
  throw std::invalid_argument("no reference for " + name);
}

}  // namespace

Data digest(const std::string& name, View message, const Parameters& parameters) {
  if (name.starts_with("hmac-")) return hmac(name.substr(5), parameters.key, message);
  if (name.starts_with("lsh-")) return lsh(std::stoi(name.substr(4)), last_number(name), message);
  if (name.starts_with("keccak-li")) {
    return li_tree(message, number_after(name, "-h", 6), number_after(name, "-d", 4),
                   number_after(name, "-b", 128), parameters.length.value_or(32));
  }
  if (name == "keccak-r1024-c576") {
    return sponge(128, 24, message, 0x01, parameters.length.value_or(32));
  }
  if (name.starts_with("sha3-") || name.starts_with("keccak-")) {
    const uint8_t domain = name.starts_with("sha3-") ? 0x06 : 0x01;
    return sponge(block_size_of(name), 24, message, domain, last_number(name) / 8);
  }
  return digest_of_strength(name, message, parameters);
}

Data hmac(const std::string& hash, View key, View message) {
  const size_t block_size = block_size_of(hash);
  Data k0 = key.size() > block_size ? digest(hash, key) : join(key);
  k0.resize(block_size);
  const Data inner = digest(hash, join(exclusive_or(k0, Data(block_size, 0x36)), message));
  return digest(hash, join(exclusive_or(k0, Data(block_size, 0x5c)), inner));
}

Data pbkdf2(const std::string& hash, View password, View salt, uint64_t iterations, size_t length) {
  Data key;
  for (uint32_t i = 1; key.size() < length; ++i) {
    Data u = hmac(hash, password, join(salt, big_endian(i, 4)));
    Data t = u;
    for (uint64_t k = 1; k < iterations; ++k) {
      u = hmac(hash, password, u);
      t = exclusive_or(t, u);
    }
    test::append(key, t);
  }
  key.resize(length);
  return key;
}

}  // namespace manylane::reference
