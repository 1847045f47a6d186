#include "kernels/cuda/kernels.cuh"
#include "kernels/cuda/short_thread.hpp"

namespace manylane::gpu {
namespace {

template <class Hasher, uint32_t next_word, int most_digest_size>
__global__ void __launch_bounds__(kBlockThreads)
    short_kernel(const __grid_constant__ ShortLaunch launch) {
  if (thread_index() >= launch.job.messages.count) return;
  hash_short_message<Hasher, next_word, most_digest_size>(launch, thread_index());
}

}  // namespace

bool try_launch_short(const HashJob& job, Stream stream) {
  if (!ShortLaunch::suits(job)) return false;
  const ShortLaunch launch(job);
  with_short_hasher(launch, [&]<class Hasher, uint32_t next_word, int most_digest_size>() {
    launch_threads(short_kernel<Hasher, next_word, most_digest_size>, job.messages.count, stream,
                   launch);
  });
  return true;
}

}  // namespace manylane::gpu
