#include "kernels/cuda/chain_thread.hpp"
#include "kernels/cuda/kernels.cuh"

namespace manylane::gpu {
namespace {

template <class Hasher, int size>
__global__ void __launch_bounds__(kBlockThreads)
    pbkdf2_kernel(const __grid_constant__ Pbkdf2Job job) {
  if (thread_index() < job.count) run_chain<Hasher, size>(job, thread_index());
}

}  // namespace

void launch(const Pbkdf2Job& job, Stream stream) {
  if (try_launch_sliced(job, stream)) return;
  with_chain_hasher(job, [&]<class Hasher, int size>() {
    launch_threads(pbkdf2_kernel<Hasher, size>, job.count, stream, job);
  });
}

}  // namespace manylane::gpu
