// PIPO on the GPU.
#include "primitives/pipo.hpp"
#include "gpu_targets/link.hpp"
#include "targets/packets.hpp"

namespace manylane::bench {
namespace {

constexpr size_t kBytes = 4 * kGiB;

// Of the integer pipe, for the rounds alone. Bit-sliced, a round of 32 blocks is eight S-boxes of
// 26 gates, with the key's addition.
double share_of_limit(const Gpu& gpu, size_t key_size, double blocks_per_second) {
  return blocks_per_second / 32 * pipo::round_count(key_size) * 8 * 26 /
         gpu.operations_per_second();
}

Figure measure_bulk(Gpu& gpu, const Cipher& cipher) {
  const uint8_t* input = gpu.input(kBytes);
  uint8_t* output = gpu.output(kBytes);
  Figure figure{cipher.name(), kBytes / 1e9 / gpu.seconds([&] {
                  cipher.run(input, kBytes, output, gpu.options());
                })};
  check_cipher(cipher, input, kBytes, output);
  figure.share = share_of_limit(gpu, cipher.key_size, figure.value * 1e9 / 8);
  return figure;
}

Figures measure_packets(Gpu& gpu) {
  constexpr size_t kCount = 32 * kMiB;
  const uint8_t* plain = gpu.input(kBytes);
  const uint8_t* keys = plain + kCount * Packets::kPlainSize;
  const Packets packets{kCount, keys, keys + kCount * Packets::kKeySize};
  uint8_t* sealed = gpu.output(kBytes);
  uint8_t* opened = sealed + kCount * Packets::kSealedSize;
  uint8_t* verdicts = opened + kCount * Packets::kPlainSize;

  const auto rate = [&](const char* name, const std::function<void()>& work) {
    Figure figure{name, kCount / 1e6 / gpu.seconds(work), "M packets/s"};
    figure.share = share_of_limit(gpu, Packets::kKeySize, figure.value * 1e6 * Packets::kBlocks);
    figure.target = 2500;
    return figure;
  };
  const Options unchecked =
      make_options("cuda:0").device(0, gpu.stream()).flags(MANYLANE_UNCHECKED_NONCES);
  const Figures figures{
      rate("encrypt, nonces unchecked", [&] { packets.seal(plain, sealed, verdicts, unchecked); }),
      rate("encrypt", [&] { packets.seal(plain, sealed, verdicts, gpu.options()); }),
      rate("decrypt", [&] { packets.open(sealed, opened, verdicts, gpu.options()); })};

  for_samples(kCount, [&](size_t first, size_t count) {
    const auto sample = [&](const uint8_t* all, size_t size) {
      return fetch(all + first * size, count * size);
    };
    const Buffer some_keys = sample(packets.keys, Packets::kKeySize);
    const Buffer some_nonces = sample(packets.nonces, Packets::kNonceSize);
    const Buffer some_plain = sample(plain, Packets::kPlainSize);
    expect_equal(sample(sealed, Packets::kSealedSize),
                 Packets{count, some_keys.data(), some_nonces.data()}.expected(some_plain),
                 "encrypt");
    expect_equal(sample(opened, Packets::kPlainSize), some_plain, "decrypt");
    expect_equal(sample(verdicts, 1), Buffer(count, 1), "the verdicts");
  });
  return figures;
}

Figures measure_pinned(Gpu& gpu) {
  const Cipher cipher{16, MANYLANE_PIPO_CTR};
  const uint8_t* input = gpu.pinned_input(kHostBytes);
  uint8_t* output = gpu.pinned_output(kHostBytes);
  const Options options = make_options("cuda", kAllThreads);
  const Figures figures =
      race_two_way_copy(gpu, [&] { cipher.run(input, kHostBytes, output, options); });
  check_cipher(cipher, input, kHostBytes, output);
  return figures;
}

void run(Session& session) {
  const auto gpu = [&]() -> Gpu& { return Gpu::get(session); };
  for (const manylane_pipo_mode mode : {MANYLANE_PIPO_ECB, MANYLANE_PIPO_CTR}) {
    const Cipher cipher{16, mode};
    session.row(cipher.name() + " and its variants", [&] {
      Figures figures{measure_bulk(gpu(), cipher)};
      figures[0].target = 1000;
      figures.push_back(measure_bulk(gpu(), {32, mode}).against(figures[0], 0.7));
      figures.push_back(measure_bulk(gpu(), {16, mode, MANYLANE_DECRYPT}).against(figures[0], 0.9));
      return figures;
    });
  }
  session.row("pipo-128 eax, 32 B packets", [&] { return measure_packets(gpu()); });
  session.row("pinned, pipo-128 ctr", [&] { return measure_pinned(gpu()); });
}

const Command kPipo("pipo", "PIPO in GPU memory and from pinned memory", run);

}  // namespace
}  // namespace manylane::bench
