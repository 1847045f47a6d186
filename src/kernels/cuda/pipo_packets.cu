#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/pipo_threads.hpp"

namespace manylane::gpu {
namespace {

using namespace pipo_threads;  // NOLINT(google-build-using-namespace)

template <PacketMode mode, bool decrypt>
__global__ void __launch_bounds__(kThreads, 3)
    pipo_packets(const PipoPacketJob job, size_t key_size) {
  run_packets(job, mode, decrypt, key_size, blockIdx.x, threadIdx.x);
}

auto kernel_for(const PipoPacketJob& job) {
  using enum PacketMode;
  if (job.mode == ctr) return pipo_packets<ctr, false>;
  if (job.mode == cmac) return job.decrypt ? pipo_packets<cmac, true> : pipo_packets<cmac, false>;
  return job.decrypt ? pipo_packets<eax, true> : pipo_packets<eax, false>;
}

struct DeviceAtomics {
  using Word = unsigned long long;

  static __device__ uint64_t compare_and_swap(uint64_t* word, uint64_t expected, uint64_t value) {
    return atomicCAS(reinterpret_cast<Word*>(word), expected, value);
  }
  static __device__ uint64_t minimum(uint64_t* word, uint64_t value) {
    return atomicMin(reinterpret_cast<Word*>(word), Word{value});
  }
  // Nearly every thread finds its bits set, and a read is cheaper than a queue at one word.
  static __device__ void set_bits(uint64_t* word, uint64_t bits) {
    auto* const shared = reinterpret_cast<Word*>(word);
    if ((__ldcg(shared) & bits) != bits) atomicOr(shared, Word{bits});
  }
};

__global__ void insert_nonces(const pipo::NonceSearchJob job) {
  if (thread_index() < job.packets.inputs.count) job.insert<DeviceAtomics>(thread_index());
}

__global__ void insert_counters(const pipo::CounterSearchJob job) {
  if (thread_index() < job.counters.count) job.insert<DeviceAtomics>(thread_index());
}

__global__ void look_around_counters(const pipo::CounterSearchJob job) {
  if (thread_index() < job.counters.count) job.look_around<DeviceAtomics>(thread_index());
}

}  // namespace

void launch(const pipo::NonceSearchJob& job, Stream stream) {
  launch_threads(insert_nonces, job.packets.inputs.count, stream, job);
}

void launch(const pipo::CounterSearchJob& job, Stream stream) {
  launch_threads(insert_counters, job.counters.count, stream, job);
  launch_threads(look_around_counters, job.counters.count, stream, job);
}

void launch(const PipoPacketJob& job, Stream stream) {
  const size_t shares = divide_up(job.inputs.count, kPacketsInShare);
  if (shares == 0) return;
  for (size_t key_size = job.first_key_size(); key_size <= job.last_key_size(); key_size *= 2) {
    launch_grid(kernel_for(job), shares, kThreads, stream, job, key_size);
  }
}

}  // namespace manylane::gpu
