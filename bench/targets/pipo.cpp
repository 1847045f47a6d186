// PIPO on one core, beside the designers' code and beside itself.
#include <algorithm>
#include <array>

#include "harness/timing.hpp"
#include "targets/packets.hpp"
#include "targets/peers.hpp"
#include "targets/target.hpp"

namespace manylane::bench {
namespace {

// The designers' code has no modes, and its key schedule is not callable. These add both. Keys are
// expanded outside the timings, in the peer's favour.
class PeerCipher {
 public:
  PeerCipher(const PipoPeer& peer, const uint8_t* key) : peer_(&peer) {
    for (size_t i = 0; i < round_keys_.size(); ++i) {
      round_keys_[i] = load<uint64_t>(key + 8 * i % peer.key_size) ^ i;
    }
  }

  void run(const Cipher& cipher, std::span<const uint8_t> input, uint8_t* output) const {
    if (cipher.mode == MANYLANE_PIPO_CTR) {
      return ctr(load<uint64_t>(cipher.iv.data()), input.data(), input.size(), output);
    }
    const auto function = cipher.direction == MANYLANE_ENCRYPT ? peer_->encrypt : peer_->decrypt;
    std::ranges::copy(input, output);
    for (size_t i = 0; i < input.size(); i += 8) function(output + i, round_keys_.data(), nullptr);
  }

  // EAX with no associated data.
  void seal(const uint8_t* nonce, const uint8_t* plain, uint8_t* sealed) const {
    const uint64_t mask = __builtin_bswap64(doubled(__builtin_bswap64(encrypt(0))));
    const auto omac = [&](uint64_t tweak, const uint8_t* data, size_t size) {
      uint64_t state = __builtin_bswap64(tweak);
      for (size_t i = 0; i < size; i += 8) state = encrypt(state) ^ load<uint64_t>(data + i);
      return encrypt(state ^ mask);
    };
    const uint64_t iv = omac(0, nonce, Packets::kNonceSize);
    ctr(iv, plain, Packets::kPlainSize, sealed);
    store(sealed + Packets::kPlainSize,
          iv ^ omac(1, nullptr, 0) ^ omac(2, sealed, Packets::kPlainSize));
  }

 private:
  static uint64_t doubled(uint64_t x) { return x << 1 ^ (x >> 63) * 0x1b; }

  [[nodiscard]] uint64_t encrypt(uint64_t block) const {
    peer_->encrypt(&block, round_keys_.data(), nullptr);
    return block;
  }

  void ctr(uint64_t iv, const uint8_t* input, size_t size, uint8_t* output) const {
    uint64_t counter = __builtin_bswap64(iv);
    for (size_t i = 0; i < size; i += 8) {
      store(output + i, load<uint64_t>(input + i) ^ encrypt(__builtin_bswap64(counter++)));
    }
  }

  const PipoPeer* peer_;
  std::array<uint64_t, 18> round_keys_{};
};

// One input for several contenders, each of which is checked as it is made.
class Bulk {
 public:
  explicit Bulk(const Settings& settings) : options_(make_options(settings.backend)) {}

  Contender ours(const std::string& name, const Cipher& cipher) {
    return checked(
        cipher, {name, [=, this] { cipher.run(input_.data(), kMiB, output_.data(), options_); }});
  }

  Contender theirs(const PipoPeer& peer, const Cipher& cipher) {
    const PeerCipher keyed(peer, cipher.key.data());
    checked(cipher, {peer.name, [&] { keyed.run(cipher, input_, output_.data()); }});
    constexpr size_t kParts = 32;
    const std::span part(input_.data(), kMiB / kParts);
    return {peer.name, [=, this] { keyed.run(cipher, part, output_.data()); }, 1.0 / kParts};
  }

 private:
  Contender checked(const Cipher& cipher, Contender contender) {
    check_contenders({contender}, output_, cipher.output(input_, make_options("portable")));
    return contender;
  }

  Options options_;
  Buffer input_ = random_bytes(kMiB);
  Buffer output_ = Buffer(kMiB);
};

Figures race_designers(const Cipher& cipher, const Settings& settings, const Target& target) {
  Bulk bulk(settings);
  std::vector<Contender> contenders{bulk.ours("manylane", cipher)};
  for (const PipoPeer& peer : peers(settings).ciphers) {
    if (peer.key_size == cipher.key_size) contenders.push_back(bulk.theirs(peer, cipher));
  }
  return against_the_best(race_on_one_core(contenders, kMiB), target.here(settings));
}

Figures race_own_128(const Cipher& cipher, const Settings& settings, double target) {
  Bulk bulk(settings);
  const Cipher plain{16, cipher.mode};
  return against_the_best(
      race_on_one_core({bulk.ours(cipher.name(), cipher), bulk.ours(plain.name(), plain)}, kMiB,
                       {0.15}),
      target);
}

Figures in_packets(Figures figures) {
  for (Figure& figure : figures) {
    figure.value *= 1e3 / Packets::kPlainSize;
    figure.unit = "M packets/s";
  }
  return figures;
}

Figures race_packets(const Settings& settings) {
  constexpr size_t kCount = 2048;
  const Buffer keys = random_bytes(kCount * Packets::kKeySize, kMiB);
  const Buffer nonces = random_bytes(kCount * Packets::kNonceSize, 2 * kMiB);
  const Buffer plain = random_bytes(kCount * Packets::kPlainSize);
  const Packets packets{kCount, keys.data(), nonces.data()};
  // The peer checks no nonces either.
  const Options options = make_options(settings.backend).flags(MANYLANE_UNCHECKED_NONCES);
  const Buffer expected = packets.expected(plain);
  Buffer sealed(expected.size());
  Buffer verdicts(kCount);

  std::vector<Contender> contenders{
      {"manylane", [&] { packets.seal(plain.data(), sealed.data(), verdicts.data(), options); }}};
  for (const PipoPeer& peer : peers(settings).ciphers) {
    if (peer.key_size != Packets::kKeySize) continue;
    std::vector<PeerCipher> keyed;
    for (size_t i = 0; i < kCount; ++i) keyed.emplace_back(peer, &keys[i * Packets::kKeySize]);
    contenders.push_back({peer.name, [&, keyed] {
                            for (size_t i = 0; i < kCount; ++i) {
                              keyed[i].seal(&nonces[i * Packets::kNonceSize],
                                            &plain[i * Packets::kPlainSize],
                                            &sealed[i * Packets::kSealedSize]);
                            }
                          }});
  }
  check_contenders(contenders, sealed, expected);
  return against_the_best(in_packets(race_on_one_core(contenders, plain.size())),
                          Target{12, {}}.here(settings));
}

// Every packet has the same nonce, as when devices count from zero, so the keys must be compared.
Figures race_nonce_check(const Settings& settings, size_t count, size_t threads) {
  const Buffer keys = random_bytes(count * Packets::kKeySize, kMiB);
  const Buffer nonces(count * Packets::kNonceSize);
  const Buffer plain = random_bytes(count * Packets::kPlainSize);
  const Packets packets{count, keys.data(), nonces.data()};
  const Options checked = make_options(settings.backend, threads);
  const Options unchecked =
      make_options(settings.backend, threads).flags(MANYLANE_UNCHECKED_NONCES);
  Buffer sealed(count * Packets::kSealedSize);
  Buffer verdicts(count);
  const auto contender = [&](const char* name, const Options& options) {
    return Contender{name,
                     [&] { packets.seal(plain.data(), sealed.data(), verdicts.data(), options); }};
  };
  const std::vector contenders{contender("checked", checked), contender("unchecked", unchecked)};
  check_contenders(contenders, sealed, packets.expected(plain));
  return against_the_best(in_packets(race(contenders, plain.size(), {0.4})), 0.7);
}

Figures race_file_format(const Settings& settings, size_t threads) {
  constexpr size_t kSegmentSize = 64 * kKiB;
  constexpr size_t kTagSize = 16;
  const Buffer plain = random_bytes(8 * kMiB * threads);
  const Options options = make_options(settings.backend, threads);
  const Cipher ctr{32, MANYLANE_PIPO_CTR};
  const Buffer& key = ctr.key;
  const Hash kmac("kmac256", {.length = kTagSize, .key = {key.data(), key.size()}});
  Buffer file(manylane_encrypted_size(plain.size()));
  Buffer scratch(plain.size());
  Buffer tags(plain.size() / kSegmentSize * kTagSize);

  const auto encrypt = [&] {
    check(manylane_encrypt(key.data(), key.size(), plain.data(), plain.size(), file.data(),
                           file.size(), options.get()));
  };
  const auto parts = [&] {
    ctr.run(plain.data(), plain.size(), scratch.data(), options);
    kmac.batch(rows_of(kSegmentSize, scratch.data(), scratch.size()), tags.data(), options);
  };
  const auto decrypt = [&] {
    check(manylane_decrypt(key.data(), key.size(), file.data(), file.size(), scratch.data(),
                           scratch.size(), options.get()));
  };
  Figures figures = race({{"encrypt", encrypt}, {"CTR, then KMAC", parts}, {"decrypt", decrypt}},
                         plain.size(), {0.4});
  expect_equal(scratch, plain, "decrypt");
  return {figures[0].against(figures[1], 0.8), figures[2].against(figures[1], 0.8), figures[1]};
}

void pipo(Session& session) {
  const Settings& settings = session.settings();
  const auto beside_designers = [&](const Cipher& cipher, const Target& target) {
    session.row(cipher.name() + ", 1 MiB",
                [&] { return race_designers(cipher, settings, target); });
  };
  const auto beside_own_128 = [&](const Cipher& cipher, double target) {
    session.row(cipher.name() + ", beside pipo-128",
                [&] { return race_own_128(cipher, settings, target); });
  };
  beside_designers({16, MANYLANE_PIPO_ECB}, {35, 55});
  beside_designers({16, MANYLANE_PIPO_CTR}, {35, 55});
  beside_designers({32, MANYLANE_PIPO_ECB, MANYLANE_DECRYPT}, {});
  beside_own_128({32, MANYLANE_PIPO_ECB}, 0.7);
  beside_own_128({32, MANYLANE_PIPO_CTR}, 0.7);
  beside_own_128({16, MANYLANE_PIPO_ECB, MANYLANE_DECRYPT}, 0.9);
  beside_own_128({16, MANYLANE_PIPO_CTR, MANYLANE_DECRYPT}, 0.9);
  session.row("pipo-128 eax, 32 B packets", [&] { return race_packets(settings); });
  session.row("nonce check, 2,048 packets", [&] { return race_nonce_check(settings, 2048, 1); });
  session.row("nonce check, a million packets",
              [&] { return race_nonce_check(settings, kMiB, 1); });
  session.row("nonce check, a million, all threads",
              [&] { return race_nonce_check(settings, kMiB, manylane_default_threads()); });
  session.row("file format, one thread", [&] { return race_file_format(settings, 1); });
  session.row("file format, all threads",
              [&] { return race_file_format(settings, manylane_default_threads()); });
}

const Command kPipo("pipo", "PIPO's bulk modes, packets and file format", pipo);

}  // namespace
}  // namespace manylane::bench
