// LSH and Keccak on one core, beside the peers.
#include "harness/library.hpp"
#include "harness/timing.hpp"
#include "targets/peers.hpp"
#include "targets/target.hpp"

namespace manylane::bench {
namespace {

enum class Call { one_message, batch };

struct Work {
  const char* algorithm;
  Call call;
  size_t length;
  Target target;

  [[nodiscard]] std::string name() const {
    return algorithm + (call == Call::batch ? ", batch of " + size_name(length)
                                            : ", one " + size_name(length) + " message");
  }
};

constexpr Work kWork[] = {
    {"lsh-512-512", Call::one_message, kMiB, {1.1, 1.3}},
    {"lsh-512-512", Call::one_message, 64, {1.1, 1.3}},
    {"lsh-256-256", Call::one_message, kMiB, {1.1, 1.3}},
    {"lsh-512-512", Call::batch, 4 * kKiB, {1.9, 2.7}},
    {"lsh-256-256", Call::batch, 4 * kKiB, {2.4, 4.5}},
    {"sha3-256", Call::one_message, kMiB, {1.0, 1.1}},
    {"sha3-256", Call::batch, 4 * kKiB, {2.9, 4.7}},
    {"sha3-256", Call::batch, 64, {3.4, 5}},
    {"kt128", Call::one_message, kMiB, {1.2, 1.1}},
};

bool is_system_peer(const HashPeer& peer) {
  return peer.name == "Crypto++" || peer.name.starts_with("OpenSSL");
}

// Peers take one message after another. `isa`, unless empty, picks peers by their names.
Figures race_peers(const Work& work, const std::string& backend, const Settings& settings,
                   const std::string& isa, std::optional<double> target) {
  const Buffer data = random_bytes(work.length < kKiB ? 256 * kKiB : kMiB);
  const manylane_batch messages = rows_of(work.length, data.data(), data.size());
  const Hash hash(work.algorithm);
  const Options options = make_options(backend);
  const Buffer expected = hash.digests(messages, make_options("portable"));
  Buffer digests(expected.size());

  const auto one_by_one = [&](const auto& hash_one) -> std::function<void()> {
    return [&, hash_one, size = hash.digest_size()] {
      for (size_t i = 0; i < messages.count; ++i) {
        hash_one(&data[i * work.length], work.length, &digests[i * size]);
      }
    };
  };
  std::vector<Contender> contenders{{"manylane", one_by_one([&](auto in, size_t size, auto out) {
                                       hash.one(in, size, out, options);
                                     })}};
  if (work.call == Call::batch) {
    contenders[0].run = [&] { hash.batch(messages, digests.data(), options); };
  }
  bool has_named_peer = false;
  for (const HashPeer& peer : peers(settings).hashes) {
    if (peer.algorithm != work.algorithm || peer.name.find(isa) == std::string::npos) continue;
    contenders.push_back({peer.name, one_by_one(peer.hash)});
    has_named_peer |= !is_system_peer(peer);
  }
  check_contenders(contenders, digests, expected);
  // A target is set against the fastest code known, which the system's libraries alone are not.
  return against_the_best(race_on_one_core(contenders, data.size(), {0.4}),
                          has_named_peer ? target : std::nullopt);
}

void one_core(Session& session) {
  const Settings& settings = session.settings();
  for (const Work& work : kWork) {
    session.row(work.name(), [&] {
      return race_peers(work, settings.backend, settings, "", work.target.here(settings));
    });
  }
}

void forced(Session& session) {
  for (const char* isa : {"sse2", "ssse3"}) {
    for (const char* algorithm : {"lsh-256-256", "lsh-512-512"}) {
      const Work work{algorithm, Call::one_message, kMiB, {}};
      session.row(work.name() + ", " + isa, [&] {
        if (!runs_here(isa)) throw Skip{manylane_last_error()};
        return race_peers(work, isa, session.settings(), isa, 1.0);
      });
    }
  }
}

Figures race_ragged(const char* algorithm, const Settings& settings) {
  const Buffer data = random_bytes(8 * kMiB);
  const std::vector<int64_t> offsets = ragged_offsets(data.size());
  const manylane_batch ragged =
      manylane_batch_offsets64(data.data(), data.size(), offsets.data(), offsets.size() - 1);
  const manylane_batch even = rows_of(4 * kKiB, data.data(), data.size());
  const Hash hash(algorithm);
  const Options options = make_options(settings.backend);
  Buffer ragged_digests(ragged.count * hash.digest_size());
  Buffer even_digests(even.count * hash.digest_size());

  const std::vector<double> seconds =
      best_seconds({{"", [&] { hash.batch(ragged, ragged_digests.data(), options); }},
                    {"", [&] { hash.batch(even, even_digests.data(), options); }}});
  const Options portable = make_options("portable");
  expect_equal(ragged_digests, hash.digests(ragged, portable), "the ragged batch");
  expect_equal(even_digests, hash.digests(even, portable), "the even batch");

  const auto rate = [](const char* name, size_t blocks, double time) {
    return Figure{name, static_cast<double>(blocks) / time / 1e6, "M blocks/s"};
  };
  const size_t even_blocks = even.count * padded_blocks(even.length, hash.block_size());
  return against_the_best({rate("ragged", padded_blocks(offsets, hash.block_size()), seconds[0]),
                           rate("batch of 4 KiB", even_blocks, seconds[1])},
                          0.9);
}

void ragged(Session& session) {
  for (const char* algorithm : {"sha3-256", "lsh-256-256", "lsh-512-512"}) {
    session.row(algorithm + std::string(", ragged batch"),
                [&] { return race_ragged(algorithm, session.settings()); });
  }
}

const Command kOneCore("one-core", "LSH, SHA-3 and KT128 beside the fastest peer", one_core);
const Command kForced("forced", "one LSH message on sse2 and ssse3, beside peers so named", forced);
const Command kRagged("ragged", "lengths from 16 B to 16 KiB, beside an even batch", ragged);

}  // namespace
}  // namespace manylane::bench
