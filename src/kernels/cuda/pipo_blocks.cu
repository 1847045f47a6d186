#include <optional>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/pipo_threads.hpp"

namespace manylane::gpu {
namespace {

using namespace pipo_threads;  // NOLINT(google-build-using-namespace)

__global__ void save_blocks_before(const PipoJob job, size_t shares, uint64_t* blocks_before) {
  const size_t share = thread_index();
  if (share < shares) blocks_before[share] = block_before(job, share);
}

// Four blocks on a multiprocessor leave a thread 128 registers, which is too few for CBC.
template <Operation operation>
__global__ void __launch_bounds__(kThreads, operation == Operation::cbc_decrypt ? 3 : 4)
    pipo_bit_sliced(const PipoJob job, const uint64_t* blocks_before) {
  __shared__ Keys keys;
  const PipoJob share = share_of(job, blockIdx.x, blocks_before);
  BitSlicedThread<operation> thread;
  thread.read(share, threadIdx.x);
  spread_key(share, threadIdx.x, keys);
  __syncthreads();
  thread.compute(share, threadIdx.x, keys);
  __syncthreads();
  thread.write(share, threadIdx.x);

  // Shared memory passes to the next kernel as it is.
  auto* const masks = reinterpret_cast<volatile uint32_t*>(keys);
  constexpr unsigned kMaskBytes = sizeof keys;
  constexpr unsigned kMasks = kMaskBytes / sizeof *masks;
  for (unsigned i = 0; i < kMasks; i += kThreads) masks[i + threadIdx.x] = 0;
  static_assert(kMasks % kThreads == 0);
}

template <Operation operation>
__global__ void __launch_bounds__(kThreads)
    pipo_byte_sliced(const PipoJob job, size_t first_share, const uint64_t* blocks_before) {
  const PipoJob share = share_of(job, first_share + blockIdx.x, blocks_before);
  ByteSlicedThread<operation> thread;
  thread.start(share);
  for (int strip = thread.last_strip(share); strip >= 0; --strip) {
    thread.compute(share, strip, threadIdx.x);
    if constexpr (operation == Operation::cbc_decrypt) __syncthreads();
    thread.write(share, strip, threadIdx.x);
  }
}

__global__ void pipo_chain(const PipoChainJob job) { run_chain(job); }

}  // namespace

void launch(const PipoJob& job, Stream stream, PipoForm form) {
  const size_t shares = divide_up(job.size, kShareSize);
  const size_t bit_sliced = bit_sliced_shares(job, form);
  std::optional<Scratch<uint64_t>> saved;
  if (job.operation == Operation::cbc_decrypt && shares > 1) {
    launch_threads(save_blocks_before, shares, stream, job, shares,
                   saved.emplace(shares, stream).data());
  }
  const uint64_t* const blocks_before = saved ? saved->data() : nullptr;
  with_operation(job.operation, [&]<Operation operation>() {
    if (bit_sliced != 0) {
      launch_grid(pipo_bit_sliced<operation>, bit_sliced, kThreads, stream, job, blocks_before);
    }
    if (bit_sliced != shares) {
      launch_grid(pipo_byte_sliced<operation>, shares - bit_sliced, kThreads, stream, job,
                  bit_sliced, blocks_before);
    }
  });
}

void launch(const PipoChainJob& job, Stream stream) { launch_grid(pipo_chain, 1, 1, stream, job); }

}  // namespace manylane::gpu
