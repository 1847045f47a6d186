// A fleet's work, as a batch and as a call for each device: deriving keys, CTR and CMAC.
#include "harness/timing.hpp"
#include "targets/packets.hpp"

namespace manylane::bench {
namespace {

constexpr size_t kFleetSize = 4096;

Figures race_fleet(const std::function<void()>& batch, const std::function<void(size_t)>& one,
                   Buffer& output, const char* unit) {
  const auto one_by_one = [&](size_t count) {
    for (size_t i = 0; i < count; ++i) one(i);
  };
  one_by_one(kFleetSize);
  check_contenders({{"batch", batch}}, output, Buffer(output));
  constexpr size_t kParts = 64;
  Figures figures = race(
      {{"batch", batch}, {"a call each", [&] { one_by_one(kFleetSize / kParts); }, 1.0 / kParts}},
      kFleetSize);
  for (Figure& figure : figures) {
    figure.value *= 1e3;
    figure.unit = unit;
  }
  return against_the_best(figures);
}

// 16 bytes from a key of 32 and a serial number of 8.
Figures race_derivation(const Settings& settings, const char* name, bool is_hkdf, bool key_each) {
  const Hash hash(name);
  const Options options = make_options(settings.backend);
  const Buffer secrets = random_bytes(kFleetSize * 32);
  const Buffer serials = random_bytes(kFleetSize * 8, kMiB);
  const size_t stride = key_each ? 32 : 0;
  Buffer keys(kFleetSize * 16);
  const auto derive = [&](size_t first, size_t count) {
    const manylane_batch masters =
        manylane_batch_strided(&secrets[first * stride], 32, stride, count);
    const manylane_batch salts = manylane_batch_strided(nullptr, 0, 0, count);
    const manylane_batch infos = rows_of(8, &serials[8 * first], 8 * count);
    uint8_t* const to = &keys[16 * first];
    check(is_hkdf ? manylane_hkdf_batch(hash.get(), &masters, &salts, &infos, 16, to, 16 * count,
                                        options.get())
                  : manylane_kbkdf_batch(hash.get(), nullptr, &masters, &infos, 16, to, 16 * count,
                                         options.get()));
  };
  return race_fleet([&] { derive(0, kFleetSize); }, [&](size_t i) { derive(i, 1); }, keys,
                    "M keys/s");
}

enum class FleetWork { eax, ctr, ctr_unchecked, cmac, cmac_verify };

// The packets take turns among the devices' keys, and each device counts upwards.
Figures race_fleet_packets(const Settings& settings, FleetWork work, size_t devices) {
  using enum FleetWork;
  constexpr size_t kKey = Packets::kKeySize;
  constexpr size_t kText = Packets::kPlainSize;
  const bool is_cmac = work == cmac || work == cmac_verify;
  const size_t size = work == eax ? Packets::kSealedSize : is_cmac ? 8 : kText;
  const Options options =
      make_options(settings.backend).flags(work == ctr_unchecked ? MANYLANE_UNCHECKED_NONCES : 0);
  const Buffer keys = random_bytes(devices * kKey, kMiB);
  const Buffer plain = random_bytes(kFleetSize * kText);
  Buffer nonces(kFleetSize * 8), results(kFleetSize * size), verdicts(kFleetSize);
  std::vector<uint32_t> indices(kFleetSize);
  for (size_t i = 0; i < kFleetSize; ++i) {
    indices[i] = static_cast<uint32_t>(i % devices);
    store(&nonces[8 * i], __builtin_bswap64(i / devices * kText / 8));
  }
  const manylane_batch rows = rows_of(size, results.data(), results.size());
  manylane_packets packets{.keys = rows_of(kKey, keys.data(), keys.size()),
                           .key_indices = indices.data(),
                           .inputs = rows_of(kText, plain.data(), plain.size())};
  if (!is_cmac) packets.nonces = rows_of(8, nonces.data(), nonces.size());
  if (work != cmac_verify) packets.outputs = rows;

  const auto batch = [&] {
    const auto call = work == eax ? manylane_pipo_encrypt_batch
                      : is_cmac   ? manylane_pipo_cmac_batch
                                  : manylane_pipo_ctr_encrypt_batch;
    check(work == cmac_verify
              ? manylane_pipo_cmac_verify_batch(&packets, &rows, verdicts.data(), options.get())
              : call(&packets, verdicts.data(), options.get()));
  };
  const auto one = [&](const uint8_t* key, const uint8_t* nonce, const uint8_t* text, uint8_t* to) {
    if (is_cmac) return check(manylane_pipo_cmac(key, kKey, text, kText, to, 8, options.get()));
    const manylane_pipo_parameters mode{
        MANYLANE_PIPO_CTR, MANYLANE_ENCRYPT, {key, kKey}, {nonce, 8}};
    if (work != eax) {
      return check(manylane_pipo_crypt(&mode, text, kText, to, kText, nullptr, options.get()));
    }
    manylane_eax* handle = nullptr;
    check(manylane_eax_new(key, kKey, nonce, 8, options.get(), &handle));
    const std::unique_ptr<manylane_eax, Release<manylane_eax_free>> owner(handle);
    check(manylane_eax_encrypt(handle, text, kText, to));
    check(manylane_eax_finish(handle, to + kText, 8));
  };
  const auto write = [&](size_t i, uint8_t* to) {
    one(&keys[kKey * indices[i]], &nonces[8 * i], &plain[kText * i], to);
  };
  if (work != cmac_verify) {
    return race_fleet(
        batch, [&](size_t i) { write(i, &results[size * i]); }, results, "M packets/s");
  }
  for (size_t i = 0; i < kFleetSize; i += 2) write(i, &results[size * i]);  // the rest are wrong
  const auto verify = [&](size_t i) {
    uint8_t tag[Packets::kSealedSize];
    write(i, tag);
    verdicts[i] = static_cast<uint8_t>(manylane_equal(tag, &results[size * i], size));
  };
  return race_fleet(batch, verify, verdicts, "M packets/s");
}

Figures race_generator(const Settings& settings, manylane_drbg_kind kind) {
  const Hash hash("lsh-256-256");
  const Buffer entropy = random_bytes(48);
  const manylane_drbg_seed seed{{entropy.data(), entropy.size()}};
  Buffer output(2 * MANYLANE_DRBG_REQUEST_SIZE);
  const auto generate = [&](const Options& options) {
    manylane_drbg* drbg = nullptr;
    check(manylane_drbg_new(kind, hash.get(), &seed, options.get(), &drbg));
    const std::unique_ptr<manylane_drbg, Release<manylane_drbg_free>> owner(drbg);
    check(manylane_drbg_generate(drbg, nullptr, 0, output.data(), output.size()));
  };
  generate(make_options("portable"));
  const Buffer expected(output.begin(), output.end());
  const Options options = make_options(settings.backend);
  const std::vector<Contender> contenders{{"manylane", [&] { generate(options); }}};
  check_contenders(contenders, output, expected);
  return race(contenders, output.size());
}

void fleet(Session& session) {
  const Settings& settings = session.settings();
  const auto packets = [&](const char* name, FleetWork work, size_t devices = kFleetSize) {
    session.row(name, [&] { return race_fleet_packets(settings, work, devices); });
  };
  packets("eax, a key each", FleetWork::eax);
  packets("ctr, a key each", FleetWork::ctr);
  packets("ctr, 256 keys", FleetWork::ctr, 256);
  packets("ctr, unchecked", FleetWork::ctr_unchecked);
  packets("cmac, a key each", FleetWork::cmac);
  packets("cmac, verifying", FleetWork::cmac_verify);
  for (const char* name : {"lsh-256-256", "sha3-256"}) {
    for (const bool is_hkdf : {true, false}) {
      for (const bool key_each : {false, true}) {
        session.row(std::string(is_hkdf ? "hkdf " : "kbkdf ") + name +
                        (key_each ? ", a key each" : ", one master key"),
                    [&] { return race_derivation(settings, name, is_hkdf, key_each); });
      }
    }
  }
  session.row("hash_drbg lsh-256-256",
              [&] { return race_generator(settings, MANYLANE_HASH_DRBG); });
  session.row("hmac_drbg lsh-256-256",
              [&] { return race_generator(settings, MANYLANE_HMAC_DRBG); });
}

const Command kDevices("devices", "key derivation, packets of each mode, and random bytes", fleet);

}  // namespace
}  // namespace manylane::bench
