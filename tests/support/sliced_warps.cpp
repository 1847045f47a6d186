#include "tests/support/sliced_warps.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>

#include "kernels/cuda/sliced/chain.hpp"
#include "kernels/cuda/sliced/hash.hpp"

namespace manylane::test {
namespace {

// What shared memory holds when a warp starts.
constexpr uint8_t kRubbish = 0xa5;

template <class Secrets>
void require_wiped(const Secrets& secrets) {
  const std::span bytes(reinterpret_cast<const uint8_t*>(&secrets), sizeof secrets);
  if (std::ranges::all_of(bytes, [](uint8_t byte) { return byte == 0 || byte == kRubbish; }))
    return;
  std::fputs("a warp left data in shared memory\n", stderr);
  std::abort();
}

template <class Memory, class Warp>
void for_each_warp(size_t count, Warp warp) {
  for (size_t first = 0; first < count; first += gpu::kWarpSize) {
    Memory memory;
    std::memset(static_cast<void*>(&memory), kRubbish, sizeof memory);
    warp(first, memory);
  }
}

}  // namespace

void run_sliced_warps(const gpu::HashLaunch& launch, const uint32_t* order) {
  using Memory = gpu::SlicedHash::Memory;
  for_each_warp<Memory>(launch.count, [&](size_t first, Memory& memory) {
    gpu::SlicedHash(launch, order, first, memory).run();
    require_wiped(memory.tiles.ring);
  });
}

void run_sliced_warps(const gpu::OneBlockLaunch& launch) {
  const HashJob& job = launch.job;
  const auto hash = job.digest_size <= 32 ? gpu::hash_one_block<32> : gpu::hash_one_block<64>;
  for_each_warp<gpu::OneBlockRing>(job.messages.count, [&](size_t first, gpu::OneBlockRing& ring) {
    hash(launch, first, ring);
    require_wiped(ring);
  });
}

void run_sliced_warps(const Pbkdf2Job& job) {
  with_digest_size<uint64_t>(job.digest_size, [&]<int size>() {
    for_each_warp<gpu::ChainMemory>(job.count, [&](size_t first, gpu::ChainMemory& memory) {
      gpu::run_sliced_chains<size>(job, first, memory);
      require_wiped(memory);
    });
  });
}

}  // namespace manylane::test
