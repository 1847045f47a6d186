// Batches of SLH-DSA on the GPU.
#include "gpu_harness/gpu.hpp"
#include "targets/signer.hpp"

namespace manylane::bench {
namespace {

struct SigningWork {
  const char* set;
  size_t count;
  std::optional<double> signing_target;
  std::optional<double> verifying_target;
};

constexpr SigningWork kSigningWork[] = {{"128f", 16384, 38'000, 400'000}, {"128s", 512, 1'900, {}}};

Figures measure_signatures(Gpu& gpu, const SigningWork& work) {
  const Signer signer(work.set);
  const size_t count = work.count;
  const size_t size = count * signer.size();
  const auto rate = [&](const char* name, double seconds, std::optional<double> target = {}) {
    Figure figure{name, static_cast<double>(count) / seconds, "signatures/s"};
    figure.target = target;
    return figure;
  };
  const auto check_results = [&](const uint8_t* messages, const uint8_t* signatures) {
    constexpr size_t kSampled = 64;
    for (const size_t first : {size_t{0}, count / 2, count - kSampled}) {
      signer.expect_valid(
          fetch(messages + first * Signer::kMessageSize, kSampled * Signer::kMessageSize),
          fetch(signatures + first * signer.size(), kSampled * signer.size()));
    }
    expect_equal(fetch(signatures + size, count), Buffer(count, 1), "the verdicts");
  };

  const uint8_t* messages = gpu.input(count * Signer::kMessageSize);
  uint8_t* signatures = gpu.output(size + count);
  const Options* options = &gpu.options();
  const auto sign = [&] { signer.sign(messages, count, signatures, *options); };
  const auto verify = [&] {
    signer.verify(messages, count, signatures, signatures + size, *options);
  };
  Figures figures{rate("signing", gpu.seconds(sign, 2), work.signing_target),
                  rate("verifying", gpu.seconds(verify), work.verifying_target)};
  check_results(messages, signatures);

  const Options from_host = make_options("cuda", kAllThreads);
  options = &from_host;
  messages = gpu.pinned_input(count * Signer::kMessageSize);
  signatures = gpu.pinned_output(size + count);
  figures.push_back(rate("signing, pinned", best_seconds({{"", sign}}, {0.1, 1})[0]));
  figures.push_back(rate("verifying, pinned", best_seconds({{"", verify}}, {0.1, 2})[0]));
  check_results(messages, signatures);
  return figures;
}

void run_signatures(Session& session) {
  for (const SigningWork& work : kSigningWork) {
    session.row(
        std::string("slh-dsa-shake-") + work.set + ", batch of " + std::to_string(work.count),
        [&] { return measure_signatures(Gpu::get(session), work); });
  }
}

const Command kSignatures("slh-dsa", "batches in GPU memory and in pinned memory", run_signatures);

}  // namespace
}  // namespace manylane::bench
