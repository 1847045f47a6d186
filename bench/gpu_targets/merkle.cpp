// Merkle trees over entries in GPU memory. The time includes getting the nodes' memory and
// fetching the root.
#include "harness/merkle.hpp"

#include "gpu_harness/gpu.hpp"

namespace manylane::bench {
namespace {

Figures measure_merkle(Gpu& gpu, const char* algorithm, unsigned flags,
                       std::optional<double> target) {
  constexpr size_t kLeaves = size_t{1} << 24;
  constexpr size_t kSize = 32 * kLeaves;
  const Hash hash(algorithm);
  const manylane_batch entries = rows_of(32, gpu.input(kSize), kSize);
  Buffer root;
  const double seconds =
      gpu.seconds([&] { root = root_of(make_tree(hash, flags, entries, gpu.options())); });
  const Buffer on_host = fetch(entries.data, kSize);
  expect_equal(
      root,
      root_of(make_tree(hash, MANYLANE_MERKLE_ROOT_ONLY, rows_of(32, on_host.data(), kSize),
                        make_options("cpu", kAllThreads))),
      "the GPU");
  return {{.variant = "manylane",
           .value = (2 * kLeaves - 1) / seconds / 1e9,
           .unit = "G nodes/s",
           .target = target}};
}

void merkle_trees(Session& session) {
  session.row("sha3-256, 2^24 entries of 32 B",
              [&] { return measure_merkle(Gpu::get(session), "sha3-256", 0, 3.8); });
  session.row("sha3-256, their root only", [&] {
    return measure_merkle(Gpu::get(session), "sha3-256", MANYLANE_MERKLE_ROOT_ONLY, 3.8);
  });
  session.row("lsh-256-256, 2^24 entries of 32 B",
              [&] { return measure_merkle(Gpu::get(session), "lsh-256-256", 0, {}); });
}

const Command kMerkleCommand("device-merkle", "Merkle trees in GPU memory", merkle_trees);

}  // namespace
}  // namespace manylane::bench
