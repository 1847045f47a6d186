// Hashes of data in GPU memory, as a share of what the integer pipe could do.
#include <algorithm>

#include "gpu_harness/gpu.hpp"
#include "primitives/lsh.hpp"

namespace manylane::bench {
namespace {

constexpr size_t kBatchBytes = 4 * kGiB;
constexpr size_t kMostMessages = 64 * kMiB;

// Bit-sliced, with three-input logic: 70 for theta and 50 for chi. Rotations are shuffles, and the
// multiplier pipe takes iota.
constexpr double kKeccakRoundOperations = 120;

// What one block needs of the integer pipe: XORs, rotations, and the additions that yield a carry.
// The multiplier pipe can take the other additions.
double block_operations(const std::string& algorithm, size_t length) {
  if (algorithm.starts_with("lsh-256")) return lsh::Parameters<uint32_t>::kSteps * (24 + 22);
  if (algorithm.starts_with("lsh-512")) {
    // The expansion never mixes its groups of four words. A group that a short message does not
    // reach is constant, and zero unless it holds the padding.
    const size_t variable_groups = std::min<size_t>(4, divide_up(length, 32));
    const size_t nonzero_groups = std::min<size_t>(4, length / 32 + 1);
    constexpr size_t kMix = 16 + 44 + 24;
    return lsh::Parameters<uint64_t>::kSteps *
           static_cast<double>(kMix + 8 * nonzero_groups + 4 * variable_groups);
  }
  return kKeccakRoundOperations * (algorithm.starts_with("kt") ? 12 : 24);
}

double share_of_limit(const Gpu& gpu, const std::string& algorithm, size_t length, size_t blocks,
                      double seconds) {
  return static_cast<double>(blocks) * block_operations(algorithm, length) / seconds /
         gpu.operations_per_second();
}

struct Batch {
  const char* algorithm;
  size_t length;
  std::optional<double> target;  // G/s for messages under 1 KiB, and GB/s for the rest
  bool unaligned = false;        // 3 bytes lie between the messages
};

constexpr Batch kBatches[] = {
    {"sha3-256", 64, 4.3},
    {"sha3-256", 55},
    {"sha3-256", 4 * kKiB, 600},
    {"sha3-256", 4 * kKiB, 570, true},
    {"sha3-512", 4 * kKiB, 330},
    {"lsh-512-512", 32, 4.7},
    {"lsh-512-512", 64, 4.7},
    {"lsh-512-512", 55, 4.0},
    {"lsh-512-512", 4 * kKiB, 970},
    {"lsh-512-512", 4 * kKiB, {}, true},
    {"lsh-256-256", 64},
    {"lsh-256-256", 55},
    {"lsh-256-256", 4 * kKiB, 1380},
    {"lsh-256-256", 4 * kKiB, {}, true},
};

double time_batch(Gpu& gpu, const Hash& hash, const manylane_batch& messages) {
  uint8_t* digests = gpu.output(messages.count * hash.digest_size());
  const double seconds = gpu.seconds([&] { hash.batch(messages, digests, gpu.options()); });
  check_digests(hash, messages, digests);
  return seconds;
}

Figures measure_batch(Gpu& gpu, const Batch& batch, size_t bytes) {
  const Hash hash(batch.algorithm);
  const size_t stride = batch.length + (batch.unaligned ? 3 : 0);
  const size_t count = std::min(bytes / stride, kMostMessages);
  const double seconds = time_batch(
      gpu, hash, manylane_batch_strided(gpu.input(kBatchBytes), batch.length, stride, count));

  const double billions = static_cast<double>(count) / seconds / 1e9;
  Figure figure = batch.length < kKiB
                      ? Figure{"manylane", billions, "G/s"}
                      : Figure{"manylane", billions * static_cast<double>(batch.length)};
  figure.target = batch.target;
  figure.share = share_of_limit(gpu, batch.algorithm, batch.length,
                                count * padded_blocks(batch.length, hash.block_size()), seconds);
  return {figure};
}

void check_ragged(const Hash& hash, const std::vector<int64_t>& offsets, const uint8_t* digests) {
  for_samples(offsets.size() - 1, [&](size_t first, size_t count) {
    std::vector<int64_t> sample(&offsets[first], &offsets[first] + count + 1);
    for (int64_t& offset : sample) offset -= offsets[first];
    const Buffer data = random_bytes(sample.back(), offsets[first]);
    expect_equal(
        fetch(digests + first * hash.digest_size(), count * hash.digest_size()),
        hash.digests(manylane_batch_offsets64(data.data(), data.size(), sample.data(), count),
                     make_options("cpu")),
        "the GPU");
  });
}

Figures measure_ragged(Gpu& gpu, const char* algorithm) {
  static const std::vector<int64_t> offsets = ragged_offsets(kBatchBytes);
  const Hash hash(algorithm);
  const uint8_t* data = gpu.input(kBatchBytes);
  auto* index = reinterpret_cast<int64_t*>(gpu.scratch(8 * offsets.size()));
  check(
      cudaMemcpyAsync(index, offsets.data(), 8 * offsets.size(), cudaMemcpyDefault, gpu.stream()));
  const manylane_batch ragged =
      manylane_batch_offsets64(data, kBatchBytes, index, offsets.size() - 1);
  uint8_t* digests = gpu.output(ragged.count * hash.digest_size());
  const double ragged_seconds = gpu.seconds([&] { hash.batch(ragged, digests, gpu.options()); });
  check_ragged(hash, offsets, digests);

  const manylane_batch even = rows_of(4 * kKiB, data, kBatchBytes);
  const auto rate = [&](const char* name, size_t blocks, double seconds) {
    Figure figure{name, static_cast<double>(blocks) / seconds / 1e9, "G blocks/s"};
    figure.share = share_of_limit(gpu, algorithm, even.length, blocks, seconds);
    return figure;
  };
  return against_the_best(
      {rate("ragged", padded_blocks(offsets, hash.block_size()), ragged_seconds),
       rate("batch of 4 KiB", even.count * padded_blocks(even.length, hash.block_size()),
            time_batch(gpu, hash, even))},
      0.8);
}

// As ML-KEM expands its matrix: three blocks of SHAKE128 from each seed of 34 bytes.
Figures measure_long_outputs(Gpu& gpu) {
  constexpr size_t kCount = 8 * kMiB;
  constexpr size_t kSeedSize = 34;
  constexpr size_t kBlocks = 3;
  const Hash hash("shake128", {.length = kBlocks * 168});
  const double seconds =
      time_batch(gpu, hash, rows_of(kSeedSize, gpu.input(kBatchBytes), kCount * kSeedSize));
  Figure figure{"manylane", static_cast<double>(kCount * hash.digest_size()) / seconds / 1e9};
  figure.share = share_of_limit(gpu, "shake128", kSeedSize, kCount * kBlocks, seconds);
  return {figure};
}

struct Tree {
  const char* algorithm;
  size_t size;
  size_t rate;
  std::optional<double> target;
};

constexpr Tree kTrees[] = {
    {"keccak-li-h6-d4-b128", 4 * kGiB, 128, 155},
    {"keccak-li-h6-d4-b128", kGiB, 128, 155},
    {"kt128", 4 * kGiB, 168, 250},
    {"kt128", kGiB, 168, 250},
    {"parallelhash128", 4 * kGiB, 168},
    {"keccak-li-h9-d4-b128", 16 * kGiB, 128, 550},
};

// A tree's digest depends on every byte, so the CPU goes through them all.
Buffer digest_on_cpu(Gpu& gpu, const Hash& hash, const uint8_t* data, size_t size) {
  Hasher hasher(hash, make_options("cpu", kAllThreads));
  uint8_t* piece = gpu.pinned_output(kGiB);
  for (size_t done = 0; done < size; done += kGiB) {
    check(cudaMemcpy(piece, data + done, kGiB, cudaMemcpyDefault));
    hasher.update({piece, kGiB});
  }
  return hasher.finish();
}

Figures measure_tree(Gpu& gpu, const Tree& tree) {
  const Hash hash(tree.algorithm);
  const uint8_t* data = gpu.input(tree.size);
  uint8_t* digest = gpu.output(hash.digest_size());
  const double seconds = gpu.seconds([&] { hash.one(data, tree.size, digest, gpu.options()); }, 3);
  const Buffer actual = fetch(digest, hash.digest_size());
  expect_equal(actual, digest_on_cpu(gpu, hash, data, tree.size), "the GPU");

  Figure figure{"manylane", static_cast<double>(tree.size) / seconds / 1e9};
  figure.target = tree.target;
  figure.share = share_of_limit(gpu, tree.algorithm, tree.size, tree.size / tree.rate, seconds);
  return {figure};
}

void batches(Session& session) {
  for (const Batch& batch : kBatches) {
    const std::string name = batch.algorithm + (", " + size_name(batch.length)) + " messages" +
                             (batch.unaligned ? ", unaligned" : "");
    session.row(name, [&] { return measure_batch(Gpu::get(session), batch, kBatchBytes); });
    if (!batch.target) continue;
    session.row(name + ", 1 GiB in all",
                [&] { return measure_batch(Gpu::get(session), batch, kGiB); });
  }
  for (const char* algorithm : {"sha3-256", "lsh-512-512", "lsh-256-256"}) {
    session.row(algorithm + std::string(", ragged batch"),
                [&] { return measure_ragged(Gpu::get(session), algorithm); });
  }
  session.row("shake128, 504 B of output from each 34 B",
              [&] { return measure_long_outputs(Gpu::get(session)); });
}

void trees(Session& session) {
  for (const Tree& tree : kTrees) {
    session.row(tree.algorithm + (", " + size_name(tree.size)),
                [&] { return measure_tree(Gpu::get(session), tree); });
  }
}

const Command kBatchesCommand("device-batches", "batches in GPU memory", batches);
const Command kTreesCommand("device-trees", "one large message in GPU memory", trees);

}  // namespace
}  // namespace manylane::bench
