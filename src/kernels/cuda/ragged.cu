// Checking a ragged batch, and ordering it by length so that the threads of a warp end together.
#include "kernels/cuda/kernels.cuh"

namespace manylane::gpu {
namespace {

// A counting sort. A class is a count of blocks cut to its six leading bits, so that the messages
// of a class differ by 3% at most.
constexpr int kExactBits = 6;
constexpr unsigned kClasses = 512;  // also the threads of a block
constexpr unsigned kMessagesPerThread = 4;

struct Tally {
  unsigned sizes[kClasses];
  unsigned placed[kClasses];
};

// Class 0 holds the longest.
__device__ unsigned class_of(size_t size, unsigned block_size) {
  const unsigned blocks = static_cast<unsigned>(lesser<size_t>(size, UINT32_MAX)) / block_size;
  const int cut = max(32 - __clz(static_cast<int>(blocks)) - kExactBits, 0);
  return kClasses - 1 - min((cut << (kExactBits - 1)) + (blocks >> cut), kClasses - 1);
}

__device__ size_t message_of_thread(unsigned turn) {
  return (size_t{blockIdx.x} * kMessagesPerThread + turn) * kClasses + threadIdx.x;
}

__global__ void __launch_bounds__(kClasses)
    count_kernel(const Messages messages, unsigned block_size, Tally* tally) {
  __shared__ unsigned sizes[kClasses];
  sizes[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned turn = 0; turn < kMessagesPerThread; ++turn) {
    const size_t i = message_of_thread(turn);
    if (i < messages.count) atomicAdd(&sizes[class_of(messages[i].size, block_size)], 1);
  }
  __syncthreads();
  if (sizes[threadIdx.x] != 0) atomicAdd(&tally->sizes[threadIdx.x], sizes[threadIdx.x]);
}

// The sum of `value` over the block's threads before this one.
__device__ unsigned sum_before(unsigned value) {
  __shared__ unsigned warp_sums[kClasses / kWarpSize];
  const unsigned lane = threadIdx.x % kWarpSize;
  unsigned sum = value;
  for (unsigned distance = 1; distance < kWarpSize; distance *= 2) {
    const unsigned earlier = __shfl_up_sync(kWholeWarp, sum, distance);
    if (lane >= distance) sum += earlier;
  }
  if (lane == kWarpSize - 1) warp_sums[threadIdx.x / kWarpSize] = sum;
  __syncthreads();
  for (unsigned warp = 0; warp < threadIdx.x / kWarpSize; ++warp) sum += warp_sums[warp];
  return sum - value;
}

__global__ void __launch_bounds__(kClasses)
    place_kernel(const Messages messages, unsigned block_size, Tally* tally, uint32_t* order) {
  __shared__ unsigned sizes[kClasses];
  __shared__ unsigned starts[kClasses];
  sizes[threadIdx.x] = 0;
  __syncthreads();
  unsigned classes[kMessagesPerThread] = {};
  unsigned ranks[kMessagesPerThread] = {};
#pragma unroll
  for (unsigned turn = 0; turn < kMessagesPerThread; ++turn) {
    const size_t i = message_of_thread(turn);
    if (i >= messages.count) continue;
    classes[turn] = class_of(messages[i].size, block_size);
    ranks[turn] = atomicAdd(&sizes[classes[turn]], 1);
  }
  const unsigned class_start = sum_before(tally->sizes[threadIdx.x]);
  if (sizes[threadIdx.x] != 0) {
    starts[threadIdx.x] = class_start + atomicAdd(&tally->placed[threadIdx.x], sizes[threadIdx.x]);
  }
  __syncthreads();
#pragma unroll
  for (unsigned turn = 0; turn < kMessagesPerThread; ++turn) {
    const size_t i = message_of_thread(turn);
    if (i < messages.count) order[starts[classes[turn]] + ranks[turn]] = static_cast<uint32_t>(i);
  }
}

struct Findings {
  unsigned long long first_bad_inverted;  // so that zeroed memory means none
  unsigned long long long_count;
};

template <class Offset>
__global__ void inspect_kernel(const Messages messages, size_t long_size, size_t most,
                               Findings* findings, OffsetReport::Message* long_messages) {
  const size_t i = thread_index();
  if (i >= messages.count) return;
  const Offset* const offsets = static_cast<const Offset*>(messages.index) + i;
  if (!offsets_are_sound(offsets, messages.size)) {
    atomicMax(&findings->first_bad_inverted, ~i);
  } else if (const size_t size = offsets[1] - offsets[0]; size >= long_size) {
    const size_t place = atomicAdd(&findings->long_count, 1);
    if (place < most) long_messages[place] = {i, static_cast<size_t>(offsets[0]), size};
  }
}

}  // namespace

void order_by_length(const Messages& messages, size_t block_size, uint32_t* order, Stream stream) {
  const Scratch<Tally> tally(1, stream);
  zero(tally.data(), sizeof(Tally), stream);
  const size_t blocks = divide_up(messages.count, size_t{kClasses} * kMessagesPerThread);
  const auto size = static_cast<unsigned>(block_size);
  launch_grid(count_kernel, blocks, kClasses, stream, messages, size, tally.data());
  launch_grid(place_kernel, blocks, kClasses, stream, messages, size, tally.data(), order);
}

OffsetReport inspect_offsets(const Messages& messages, size_t long_size, size_t most,
                             Stream stream) {
  const Scratch<uint8_t> memory(sizeof(Findings) + most * sizeof(OffsetReport::Message), stream);
  auto* const findings = reinterpret_cast<Findings*>(memory.data());
  auto* const long_messages = reinterpret_cast<OffsetReport::Message*>(findings + 1);
  zero(findings, sizeof(Findings), stream);
  launch_threads(
      messages.layout == Layout::offsets32 ? inspect_kernel<int32_t> : inspect_kernel<int64_t>,
      messages.count, stream, messages, long_size, most, findings, long_messages);
  Findings found{};
  copy(&found, findings, sizeof found, stream);
  synchronize(stream);

  OffsetReport result{~found.first_bad_inverted};
  if (found.long_count != 0 && found.long_count <= most) {
    result.long_messages.resize(found.long_count);
    copy(result.long_messages.data(), long_messages,
         found.long_count * sizeof(OffsetReport::Message), stream);
    synchronize(stream);
  }
  return result;
}

}  // namespace manylane::gpu
