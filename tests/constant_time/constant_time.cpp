// Runs under valgrind with every secret marked undefined, so that a branch or an address that
// depends on one is an error. The arguments are back ends, "manifest FOLDER" or "planted".
#include <manylane/manylane.h>
#include <valgrind/memcheck.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "api/boundary.hpp"
#include "sign/signatures.hpp"

// The linker puts this in place of manylane::declassify.
void declassify_for_valgrind(void* data, size_t size) asm("__wrap__ZN8manylane10declassifyEPvm");
void declassify_for_valgrind(void* data, size_t size) { VALGRIND_MAKE_MEM_DEFINED(data, size); }

namespace {

using Data = std::vector<uint8_t>;

// Empty, short, whole blocks, and enough for every width of kernel with a tail.
constexpr size_t kSizes[] = {0, 5, 64, 300, 4096 + 72};
// PIPO's independent blocks are bit-sliced from this size on, on every back end.
constexpr size_t kBulkSize = 32768 + 72;
constexpr size_t kCounts[] = {1, 70};

Data public_bytes(size_t size) {
  Data data(size);
  for (size_t i = 0; i < size; ++i) data[i] = static_cast<uint8_t>(i * 167 + size);
  return data;
}

Data secret(size_t size) {
  Data data = public_bytes(size);
  VALGRIND_MAKE_MEM_UNDEFINED(data.data(), size);
  return data;
}

void expect(manylane_status status, manylane_status expected = MANYLANE_OK) {
  if (status == expected) return;
  std::fprintf(stderr, "%s: %s\n", manylane_status_name(status), manylane_last_error());
  std::exit(2);
}

manylane_batch rows(const Data& data, size_t count) {
  return manylane_batch_strided(data.data(), data.size() / count, data.size() / count, count);
}

void check_mac(const char* name, const manylane_options* options) {
  for (const size_t key_size : {16, 300}) {
    const Data key = secret(key_size);
    const manylane_parameters parameters = {.key = {key.data(), key.size()}};
    manylane_algorithm* mac = nullptr;
    expect(manylane_algorithm_new(name, &parameters, &mac));
    Data tag(manylane_algorithm_digest_size(mac));
    manylane_hasher* hasher = nullptr;
    expect(manylane_hasher_new(mac, options, &hasher));
    for (const size_t size : kSizes) {
      const Data message = secret(size);
      expect(manylane_hash(mac, message.data(), size, tag.data(), tag.size(), options));
      expect(manylane_hasher_update(hasher, message.data(), size));
    }
    expect(manylane_hasher_finish(hasher, tag.data(), tag.size()));

    constexpr size_t kCount = 19;
    const Data messages = secret(kCount * 300);
    Data tags(kCount * tag.size());
    int32_t offsets[kCount + 1];
    for (size_t i = 0; i <= kCount; ++i) offsets[i] = static_cast<int32_t>(15 * i * i);
    const manylane_batch ragged =
        manylane_batch_offsets32(messages.data(), messages.size(), offsets, kCount);
    expect(manylane_hash_batch(mac, &ragged, tags.data(), tags.size(), options));
    manylane_hasher_free(hasher);
    manylane_algorithm_free(mac);

    expect(manylane_algorithm_new(name, nullptr, &mac));
    const Data keys = secret(kCount * key_size);
    const manylane_batch key_rows = rows(keys, kCount);
    const manylane_batch message_rows = rows(messages, kCount);
    expect(manylane_mac_batch(mac, &key_rows, &message_rows, tags.data(), tags.size(), options));
    manylane_algorithm_free(mac);
  }
}

void check_pbkdf2(const char* name, const manylane_options* options) {
  manylane_algorithm* hash = nullptr;
  expect(manylane_algorithm_new(name, nullptr, &hash));
  const Data password = secret(20);
  const Data salt = public_bytes(16);
  for (const size_t size : {20, 1100}) {
    Data key(size);
    expect(manylane_pbkdf2(hash, password.data(), password.size(), salt.data(), salt.size(), 3,
                           key.data(), size, options));
  }
  constexpr size_t kCount = 19;
  const Data passwords = secret(kCount * 20);
  const manylane_batch password_rows = rows(passwords, kCount);
  const manylane_batch salts = manylane_batch_strided(salt.data(), salt.size(), 0, kCount);
  Data keys(kCount * 20);
  expect(manylane_pbkdf2_batch(hash, &password_rows, &salts, 3, keys.data(), keys.size(), options));
  manylane_algorithm_free(hash);
}

void check_kdfs_and_drbgs(const char* name, const manylane_options* options) {
  constexpr size_t kCount = 19;
  constexpr size_t kLength = 70;
  manylane_algorithm* hash = nullptr;
  expect(manylane_algorithm_new(name, nullptr, &hash));
  const Data secrets = secret(kCount * 64);
  const manylane_batch each = rows(secrets, kCount);
  Data output(kCount * kLength);
  for (const manylane_batch keys : {each, manylane_batch_strided(secrets.data(), 300, 0, kCount)}) {
    expect(manylane_hkdf_batch(hash, &keys, &keys, &each, kLength, output.data(), output.size(),
                               options));
    expect(manylane_kbkdf_batch(hash, nullptr, &keys, &each, kLength, output.data(), output.size(),
                                options));
  }
  expect(manylane_kbkdf(hash, nullptr, secrets.data(), 32, secrets.data(), 9, output.data(),
                        output.size(), options));

  const manylane_drbg_seed seed = {{secrets.data(), 32}, {secrets.data(), 16}, {secrets.data(), 5}};
  for (const manylane_drbg_kind kind : {MANYLANE_HASH_DRBG, MANYLANE_HMAC_DRBG}) {
    manylane_drbg* drbg = nullptr;
    expect(manylane_drbg_new(kind, hash, &seed, options, &drbg));
    expect(manylane_drbg_generate(drbg, secrets.data(), 9, output.data(), output.size()));
    expect(manylane_drbg_reseed(drbg, secrets.data(), 32, secrets.data(), 9));
    expect(manylane_drbg_generate(drbg, nullptr, 0, output.data(), 5));
    manylane_drbg_free(drbg);
  }
  manylane_algorithm_free(hash);
}

void check_pipo_modes(const Data& key, const manylane_options* options) {
  const Data iv = public_bytes(8);
  for (const manylane_pipo_mode mode :
       {MANYLANE_PIPO_ECB, MANYLANE_PIPO_CTR, MANYLANE_PIPO_CBC, MANYLANE_PIPO_CBC_PKCS7}) {
    std::vector<size_t> sizes(std::begin(kSizes), std::end(kSizes));
    if (mode != MANYLANE_PIPO_CBC_PKCS7) sizes.push_back(kBulkSize);
    for (size_t size : sizes) {
      if (mode == MANYLANE_PIPO_ECB || mode == MANYLANE_PIPO_CBC) size -= size % 8;
      manylane_pipo_parameters parameters = {mode, MANYLANE_ENCRYPT, {key.data(), key.size()}};
      if (mode != MANYLANE_PIPO_ECB) parameters.iv = {iv.data(), iv.size()};
      Data text = secret(size + 8);
      expect(manylane_pipo_crypt(&parameters, text.data(), size, text.data(), text.size(), &size,
                                 options));
      parameters.direction = MANYLANE_DECRYPT;
      expect(manylane_pipo_crypt(&parameters, text.data(), size, text.data(), text.size(), &size,
                                 options));
    }
  }
}

void check_cmac_and_eax(const Data& key, const manylane_options* options) {
  const Data nonce = public_bytes(12);
  for (const size_t size : kSizes) {
    Data text = secret(size);
    uint8_t tag[8];
    expect(manylane_pipo_cmac(key.data(), key.size(), text.data(), size, tag, 8, options));

    const auto with_eax = [&](auto use) {
      manylane_eax* eax = nullptr;
      expect(manylane_eax_new(key.data(), key.size(), nonce.data(), nonce.size(), options, &eax));
      expect(manylane_eax_associate(eax, nonce.data(), nonce.size()));
      use(eax);
      manylane_eax_free(eax);
    };
    with_eax([&](manylane_eax* eax) {
      expect(manylane_eax_encrypt(eax, text.data(), size, text.data()));
      expect(manylane_eax_finish(eax, tag, 8));
    });
    for (const manylane_status verdict : {MANYLANE_ERROR_AUTHENTICATION, MANYLANE_OK}) {
      tag[3] ^= 1;
      with_eax([&](manylane_eax* eax) {
        expect(manylane_eax_verify(eax, text.data(), size, text.data(), tag, 8), verdict);
      });
    }
  }
}

void check_packets(size_t key_size, const manylane_options* options) {
  constexpr size_t kLength = 43;
  for (const size_t count : kCounts) {
    const Data keys = secret(count * key_size);
    Data nonces = public_bytes(count * 12);
    for (size_t i = 0; i < count; ++i) nonces[12 * i] = static_cast<uint8_t>(i);
    Data plain = secret(count * kLength);
    Data sealed(count * (kLength + 8));
    Data verdicts(count);
    manylane_packets packets = {.keys = rows(keys, count),
                                .nonces = rows(nonces, count),
                                .associated = rows(nonces, count),
                                .inputs = rows(plain, count),
                                .outputs = rows(sealed, count)};
    expect(manylane_pipo_encrypt_batch(&packets, verdicts.data(), options));
    sealed[0] ^= 1;
    std::swap(packets.inputs, packets.outputs);
    expect(manylane_pipo_decrypt_batch(&packets, verdicts.data(), options));
  }
}

void check_ctr_and_cmac_packets(size_t key_size, const manylane_options* options) {
  constexpr size_t kCount = 70;
  // Packets share keys, so that their counters have to be compared.
  const Data keys = secret(7 * key_size);
  const Data counters = public_bytes(kCount * 9);
  std::vector<uint32_t> indices(kCount);
  for (size_t i = 0; i < kCount; ++i) indices[i] = i % 7;
  Data text = secret(kCount * 43);
  Data tags(kCount * 8);
  Data verdicts(kCount);
  manylane_packets packets = {.keys = rows(keys, 7),
                              .key_indices = indices.data(),
                              .nonces = manylane_batch_strided(counters.data(), 8, 9, kCount),
                              .inputs = rows(text, kCount),
                              .outputs = rows(text, kCount)};
  expect(manylane_pipo_ctr_encrypt_batch(&packets, verdicts.data(), options));
  packets.nonces = manylane_batch_strided(counters.data(), 8, 0, kCount);
  expect(manylane_pipo_ctr_encrypt_batch(&packets, verdicts.data(), options),
         MANYLANE_ERROR_ARGUMENT);
  const manylane_batch tag_rows = rows(tags, kCount);
  packets.nonces = {};
  packets.outputs = tag_rows;
  expect(manylane_pipo_cmac_batch(&packets, verdicts.data(), options));
  tags[0] ^= 1;
  packets.outputs = {};
  expect(manylane_pipo_cmac_verify_batch(&packets, &tag_rows, verdicts.data(), options));
}

void check_file_format(const Data& key, const manylane_options* options) {
  Data plain = secret(300);
  Data sealed(manylane_encrypted_size(plain.size()));
  expect(manylane_encrypt(key.data(), key.size(), plain.data(), plain.size(), sealed.data(),
                          sealed.size(), options));
  VALGRIND_MAKE_MEM_DEFINED(sealed.data(), sealed.size());
  for (const manylane_status verdict : {MANYLANE_ERROR_AUTHENTICATION, MANYLANE_OK}) {
    sealed.back() ^= 1;
    expect(manylane_decrypt(key.data(), key.size(), sealed.data(), sealed.size(), plain.data(),
                            plain.size(), options),
           verdict);
  }
}

// The sets are small ones of no standard, since valgrind is slow. The code is the same for all.
void check_signing(const manylane_options* options) {
  namespace sign = manylane::sign;
  const manylane::runtime::Options resolved = manylane::api::resolve(options);
  for (const uint32_t n : {16, 24, 32}) {
    const sign::Set set{{n, 2, 1, 3, 5}, "small", 0};
    const Data seed = secret(set.seed_size());
    const auto made = sign::PrivateKey::generate(set, {{seed.data(), seed.size()}}, resolved);
    const std::string raw = made.to_bytes().text;
    const auto key = sign::PrivateKey::from_bytes(
        set, {reinterpret_cast<const uint8_t*>(raw.data()), raw.size()}, resolved);
    static_cast<void>(key.to_pem());
    const Data message = secret(300);
    const Data hedge = secret(n);
    Data signature(set.signature_size());
    sign::sign(std::array{&key}, sign::Framing(),
               manylane::Messages::one(message.data(), message.size()), {.given = hedge.data()},
               signature.data(), resolved);
  }
}

// A closing line that was made under another key is compared with the right one, and refused.
void check_manifest(const std::string& folder) {
  const std::string manifest = folder + ".manifest";
  const Data other_key = public_bytes(16);
  const Data key = secret(32);
  manylane_report* report = nullptr;
  expect(manylane_seal(folder.c_str(), manifest.c_str(), nullptr, other_key.data(),
                       other_key.size(), nullptr, &report));
  manylane_report_free(report);
  expect(
      manylane_verify(folder.c_str(), manifest.c_str(), key.data(), key.size(), nullptr, &report),
      MANYLANE_ERROR_AUTHENTICATION);
  std::puts("checked manifest");
}

void check_row(const manylane::CpuBackend& row) {
  manylane_options* options = nullptr;
  expect(manylane_options_new(&options));
  expect(manylane_options_set_backend(options, row.name));
  options->options.backend.cpu = &row;

  for (const char* name : {"hmac-sha3-256", "hmac-lsh-256-256", "hmac-lsh-512-512", "kmac128"}) {
    check_mac(name, options);
  }
  for (const char* name : {"sha3-512", "lsh-256-224", "lsh-512-384"}) {
    check_pbkdf2(name, options);
    check_kdfs_and_drbgs(name, options);
  }
  for (const size_t key_size : {16, 32}) {
    const Data key = secret(key_size);
    check_pipo_modes(key, options);
    check_cmac_and_eax(key, options);
    check_packets(key_size, options);
    check_ctr_and_cmac_packets(key_size, options);
    check_file_format(key, options);
  }
  check_signing(options);
  manylane_options_free(options);
  std::printf("checked %s\n", row.name);
}

// What a table-based S-box would do. The check is worthless unless it catches this.
int planted_lookup() {
  const Data table = public_bytes(256);
  const Data key = secret(1);
  volatile uint8_t entry = table[key[0]];
  return entry & 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string_view> names(argv + 1, argv + argc);
  if (std::ranges::count(names, "planted") != 0) return planted_lookup();
  if (names.size() == 2 && names[0] == "manifest") check_manifest(argv[2]);

  volatile int verdict = manylane_equal(secret(64).data(), secret(64).data(), 64);
  static_cast<void>(verdict);
  for (const manylane::CpuBackend& row : manylane::cpu_backends()) {
    if (row.usable() && std::ranges::count(names, row.name) != 0) check_row(row);
  }
}
