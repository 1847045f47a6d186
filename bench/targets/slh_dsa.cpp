// SLH-DSA on one core beside the peers, and one signature on all cores.
#include <deque>
#include <stdexcept>

#include "harness/timing.hpp"
#include "targets/peers.hpp"
#include "targets/signer.hpp"
#include "targets/target.hpp"

namespace manylane::bench {
namespace {

Figures signatures_a_second(const std::vector<Contender>& contenders, size_t count) {
  const std::vector<double> seconds = best_seconds(contenders, {0.5, 2});
  Figures figures;
  for (size_t i = 0; i < seconds.size(); ++i) {
    figures.push_back(
        {contenders[i].name, static_cast<double>(count) / seconds[i], "signatures/s"});
  }
  return figures;
}

// SPHINCS+ does the same work as SLH-DSA, but its signatures differ. So a peer checks its own.
struct PeerSignature {
  PeerSignature(const SignaturePeer& peer, const Signer& ours, const Buffer& message)
      : peer(peer), message(message), signature(ours.size()) {
    peer.generate(public_key, private_key, ours.seed.data());
    sign();
  }

  void sign() {
    size_t size = 0;
    peer.sign(signature.data(), &size, message.data(), Signer::kMessageSize, private_key);
  }

  void verify() const {
    if (peer.verify(signature.data(), signature.size(), message.data(), Signer::kMessageSize,
                    public_key) != 0) {
      throw std::runtime_error(peer.name + " rejects its own signature");
    }
  }

  const SignaturePeer& peer;
  const Buffer& message;
  Buffer signature;
  uint8_t public_key[64] = {};
  uint8_t private_key[128] = {};
};

Figures race_signers(const char* set, bool verifying, const Settings& settings) {
  // Signing so many would take minutes in an "s" set, so a few signatures take turns.
  constexpr size_t kDistinct = 8;
  const size_t count = verifying ? 64 : 1;
  const Signer signer(set);
  const Options options = make_options(settings.backend);
  Buffer messages = random_bytes(std::min(count, kDistinct) * Signer::kMessageSize);
  Buffer signatures(std::min(count, kDistinct) * signer.size());
  Buffer verdicts(count);
  std::vector<Contender> contenders{
      {"manylane", [&] { signer.sign(messages.data(), 1, signatures.data(), options); }}};
  if (verifying) {
    signer.sign(messages.data(), kDistinct, signatures.data(), make_options("cpu", kAllThreads));
    for (size_t held = kDistinct; held < count; held *= 2) {
      for (Buffer* rows : {&messages, &signatures}) {
        const Buffer copy = *rows;
        rows->insert(rows->end(), copy.begin(), copy.end());
      }
    }
    contenders[0].run = [&] {
      signer.verify(messages.data(), count, signatures.data(), verdicts.data(), options);
    };
  }
  std::deque<PeerSignature> theirs;
  for (const SignaturePeer& peer : peers(settings).signers) {
    if (peer.signature_size != signer.size()) continue;
    PeerSignature& own = theirs.emplace_back(peer, signer, messages);
    const auto verify_all = [&own, count] {
      for (size_t i = 0; i < count; ++i) own.verify();
    };
    contenders.push_back({peer.name, [&own] { own.sign(); }});
    if (verifying) contenders.back().run = verify_all;
  }

  const Figures figures = signatures_a_second(contenders, count);
  signer.expect_valid(messages, signatures);
  if (verifying) expect_equal(verdicts, Buffer(count, 1), "the verdicts");
  for (const PeerSignature& own : theirs) own.verify();
  const Target target = verifying ? Target{1.2, 1.4} : Target{1.15, 1.35};
  return against_the_best(figures, target.here(settings));
}

Figures race_cores(const char* set, const Settings& settings) {
  const Signer signer(set);
  const Buffer message = random_bytes(Signer::kMessageSize);
  Buffer signature(signer.size());
  const auto on = [&](size_t threads) {
    return [&, threads] {
      signer.sign(message.data(), 1, signature.data(), make_options(settings.backend, threads));
    };
  };
  const Figures figures =
      signatures_a_second({{"all cores", on(kAllThreads)}, {"one core", on(1)}}, 1);
  on(kAllThreads)();
  signer.expect_valid(message, signature);
  const bool has_target = manylane_default_threads() == 16 && std::string(set) == "128s";
  return against_the_best(figures, has_target ? std::optional(8.0) : std::nullopt);
}

void slh_dsa(Session& session) {
  const Settings& settings = session.settings();
  for (const char* set : {"128f", "128s"}) {
    const std::string name = std::string("slh-dsa-shake-") + set;
    session.row(name + ", signing", [&] { return race_signers(set, false, settings); });
    session.row(name + ", verifying a batch", [&] { return race_signers(set, true, settings); });
    session.row(name + ", one signature", [&] { return race_cores(set, settings); });
  }
}

const Command kSlhDsa("slh-dsa", "signing and verifying, beside the peers", slh_dsa);

}  // namespace
}  // namespace manylane::bench
