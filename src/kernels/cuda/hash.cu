// One thread to each message, and the choice between this kernel and the others.
#include "kernels/cuda/kernels.cuh"

namespace manylane::gpu {
namespace {

// Bounds the memory that the order takes.
constexpr size_t kMostOrdered = size_t{1} << 24;

// A warp hashes one message twice as fast as a thread, until the shuffle units are full.
constexpr size_t kMostWarpsPerMultiprocessor = 10;

template <class Hasher, bool plain_pieces = false>
__global__ void __launch_bounds__(kBlockThreads)
    hash_kernel(const __grid_constant__ HashLaunch launch, const uint32_t* order) {
  const size_t place = thread_index();
  if (place >= launch.count) return;
  hash_message<Hasher, plain_pieces>(launch, order != nullptr ? order[place] : place);
}

void launch_in_order(const HashLaunch& launch, const uint32_t* order, Stream stream) {
  if (try_launch_sliced(launch, order, stream)) return;
  if (has_plain_pieces(launch)) {
    return launch_threads(hash_kernel<LeafHasher, true>, launch.count, stream, launch, order);
  }
  with_hasher(launch.job.scheme, [&]<class Hasher>() {
    launch_threads(hash_kernel<Hasher>, launch.count, stream, launch, order);
  });
}

// Returns false, having done nothing, if one thread to each message is faster.
bool try_launch_teams(const HashLaunch& launch, Stream stream) {
  if (launch.job.scheme.primitive != Primitive::keccak) return false;
  const size_t units = multiprocessors(stream.device);
  // Pairs win for as long as each of their warps has a scheduler to itself.
  if (2 * launch.count > units * kBlockThreads) return false;
  const bool warps_win =
      launch.count <= units * kMostWarpsPerMultiprocessor && !launch.job.has_prefixes();
  warps_win ? launch_warps(launch, stream) : launch_pairs(launch, stream);
  return true;
}

}  // namespace

void launch_on_each(const HashJob& job, std::span<const Bytes> buffers, Stream stream) {
  const HashLaunch launch(job, buffers);
  if (!try_launch_teams(launch, stream)) launch_in_order(launch, nullptr, stream);
}

void launch(const HashJob& job, Stream stream, size_t skip_size) {
  const size_t count = job.messages.count;
  if (count == 0 || try_launch_one_block(job, stream) || try_launch_short(job, stream)) return;
  if (try_launch_teams({job, skip_size}, stream)) return;
  const Layout layout = job.messages.layout;
  if (layout == Layout::strided || layout == Layout::interleaved || count <= kWarpSize) {
    return launch_in_order({job, skip_size}, nullptr, stream);
  }
  const Scratch<uint32_t> order(lesser(count, kMostOrdered), stream);
  for (size_t begin = 0; begin < count; begin += kMostOrdered) {
    const HashJob part = job.slice(begin, lesser(count, begin + kMostOrdered));
    order_by_length(part.messages, job.scheme.block_size, order.data(), stream);
    launch_in_order({part, skip_size}, order.data(), stream);
  }
}

}  // namespace manylane::gpu
