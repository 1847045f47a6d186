// A fleet's work on rows in GPU memory, beside all cores on the same rows in host memory.
#include "gpu_harness/gpu.hpp"
#include "targets/packets.hpp"

namespace manylane::bench {
namespace {

constexpr size_t kCount = 4 * kMiB;

// Each row has a key, a number and a text.
struct Fleet {
  static constexpr size_t kSize =
      kCount * (Packets::kKeySize + Packets::kNonceSize + Packets::kPlainSize);

  manylane_batch keys, numbers, texts, results;
  uint8_t* output;
  size_t output_size;
  uint8_t* verdicts;

  Fleet(const uint8_t* input, uint8_t* to, size_t result_size)
      : output(to), output_size(kCount * result_size), verdicts(to + output_size) {
    const auto column = [&](size_t width) {
      return rows_of(width, std::exchange(input, input + kCount * width), kCount * width);
    };
    keys = column(Packets::kKeySize);
    numbers = column(Packets::kNonceSize);
    texts = column(Packets::kPlainSize);
    results = rows_of(result_size, to, output_size);
  }

  [[nodiscard]] manylane_batch first_key(size_t count) const {
    return manylane_batch_strided(keys.data, Packets::kKeySize, 0, count);
  }
};

using FleetJob = std::function<manylane_status(const Fleet&, const manylane_options*)>;

Figures measure_fleet(Gpu& gpu, size_t result_size, unsigned flags, const FleetJob& job) {
  const size_t size = kCount * (result_size + 1);
  Buffer expected(size);
  const Fleet on_host(gpu.pageable_input(Fleet::kSize), expected.data(), result_size);
  const Fleet on_gpu(gpu.input(Fleet::kSize), gpu.output(size), result_size);
  const Options cores = make_options("cpu", kAllThreads).flags(flags);
  const Options device = make_options("cuda:0", kAllThreads).device(0, gpu.stream()).flags(flags);

  const double gpu_seconds = gpu.seconds([&] { check(job(on_gpu, device.get())); });
  const double cpu_seconds = best_seconds({{"cpu", [&] { check(job(on_host, cores.get())); }}})[0];
  expect_equal(fetch(on_gpu.output, size), expected, "the GPU");
  return against_the_best({{"manylane", kCount / 1e6 / gpu_seconds, "M rows/s"},
                           {"all cores", kCount / 1e6 / cpu_seconds, "M rows/s"}});
}

manylane_status encrypt_ctr(const Fleet& fleet, const manylane_options* options) {
  const manylane_packets packets{
      .keys = fleet.keys, .nonces = fleet.numbers, .inputs = fleet.texts, .outputs = fleet.results};
  return manylane_pipo_ctr_encrypt_batch(&packets, fleet.verdicts, options);
}

manylane_status authenticate(const Fleet& fleet, const manylane_options* options) {
  const manylane_packets packets{
      .keys = fleet.keys, .inputs = fleet.texts, .outputs = fleet.results};
  return manylane_pipo_cmac_batch(&packets, fleet.verdicts, options);
}

FleetJob derivation(const Hash& hash, bool is_hkdf, bool key_each) {
  return [=, &hash](const Fleet& fleet, const manylane_options* options) {
    const manylane_batch keys = key_each ? fleet.keys : fleet.first_key(kCount);
    const manylane_batch salts = manylane_batch_strided(nullptr, 0, 0, kCount);
    const size_t size = fleet.output_size;
    return is_hkdf ? manylane_hkdf_batch(hash.get(), &keys, &salts, &fleet.numbers, size / kCount,
                                         fleet.output, size, options)
                   : manylane_kbkdf_batch(hash.get(), nullptr, &keys, &fleet.numbers, size / kCount,
                                          fleet.output, size, options);
  };
}

FleetJob salted_hash(const Hash& hash, bool salt_each) {
  return [=, &hash](const Fleet& fleet, const manylane_options* options) {
    const manylane_batch salts = salt_each ? fleet.keys : fleet.first_key(1);
    return manylane_hash_batch_prefixed(hash.get(), &salts, &fleet.texts, fleet.output,
                                        fleet.output_size, options);
  };
}

void fleet_rows(Session& session) {
  const auto row = [&](const std::string& name, size_t result_size, const FleetJob& job,
                       unsigned flags = 0) {
    session.row(name, [&] { return measure_fleet(Gpu::get(session), result_size, flags, job); });
  };
  row("ctr, a key each", Packets::kPlainSize, encrypt_ctr);
  row("ctr, unchecked", Packets::kPlainSize, encrypt_ctr, MANYLANE_UNCHECKED_NONCES);
  row("cmac, a key each", MANYLANE_PIPO_TAG_SIZE, authenticate);
  for (const std::string name : {"lsh-256-256", "sha3-256"}) {
    const Hash hash(name);
    for (const bool each : {false, true}) {
      const std::string keys = name + (each ? ", a key each" : ", one master key");
      row("hkdf " + keys, Packets::kKeySize, derivation(hash, true, each));
      row("kbkdf " + keys, Packets::kKeySize, derivation(hash, false, each));
      row(name + (each ? ", a salt each" : ", one salt"), 32, salted_hash(hash, each));
    }
  }
}

const Command kFleet("device-fleet", "key derivation, salts, CTR and CMAC in GPU memory",
                     fleet_rows);

}  // namespace
}  // namespace manylane::bench
