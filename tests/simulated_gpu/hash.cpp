// The hashing kernels' per-thread code, run in a loop.
#include <cstring>

#include "kernels/cuda/chain_thread.hpp"
#include "kernels/cuda/hash_thread.hpp"
#include "kernels/cuda/short_thread.hpp"
#include "kernels/cuda/sliced/choice.hpp"
#include "tests/simulated_gpu/simulation.hpp"
#include "tests/support/sliced_warps.hpp"

namespace manylane::gpu {
namespace {

using simulation::enqueue_kernel;
using simulation::kGpus;
using simulation::require_device_memory;

template <class Offset>
void inspect_each(const Messages& messages, size_t long_size, OffsetReport& found) {
  for (size_t i = 0; i < messages.count; ++i) {
    const Offset* const offsets = static_cast<const Offset*>(messages.index) + i;
    if (!offsets_are_sound(offsets, messages.size)) {
      found.first_bad = lesser(found.first_bad, i);
    } else if (messages[i].size >= long_size) {
      found.long_messages.push_back({i, static_cast<size_t>(offsets[0]), messages[i].size});
    }
  }
}

void require_job_on_device(const HashJob& job, Stream stream) {
  const size_t count = job.messages.count;
  if (job.starts != nullptr) require_device_memory(job.starts, count * sizeof(State), stream);
  if (job.ends != nullptr) require_device_memory(job.ends, count * sizeof(State), stream);
  if (job.digests != nullptr) require_device_memory(job.digests, count * job.digest_size, stream);
  if (job.messages.index != nullptr) require_device_memory(job.messages.index, count, stream);
  if (job.prefixes.index != nullptr) require_device_memory(job.prefixes.index, count, stream);
  for (const Bytes message : {job.messages[0], job.messages[count - 1], job.prefix(count - 1)}) {
    require_device_memory(message.data, message.size, stream);
  }
}

void hash_messages(const HashLaunch& launch, Stream stream) {
  if (slicing_wins(launch, kGpus[stream.device])) return test::run_sliced_warps(launch);
  if (has_plain_pieces(launch)) {
    for (size_t i = 0; i < launch.count; ++i) hash_message<LeafHasher, true>(launch, i);
    return;
  }
  with_hasher(launch.job.scheme, [&]<class Hasher>() {
    for (size_t i = 0; i < launch.count; ++i) hash_message<Hasher>(launch, i);
  });
}

}  // namespace

void copy_many(const Copy* copies, size_t count, Stream stream) {
  require_device_memory(copies, count * sizeof(Copy), stream);
  enqueue_kernel(stream, [=] {
    for (const Copy& copy : std::span(copies, count)) {
      require_device_memory(copy.to, copy.size, stream);
      require_device_memory(copy.from, copy.size, stream);
      if (copy.size != 0) std::memcpy(copy.to, copy.from, copy.size);
    }
  });
}

OffsetReport inspect_offsets(const Messages& messages, size_t long_size, size_t most,
                             Stream stream) {
  OffsetReport found;
  enqueue_kernel(stream, [&] {
    (messages.layout == Layout::offsets32 ? inspect_each<int32_t>
                                          : inspect_each<int64_t>)(messages, long_size, found);
  });
  synchronize(stream);
  if (found.long_messages.size() > most) found.long_messages.clear();
  return found;
}

void launch(const HashJob& job, Stream stream, size_t skip_size) {
  const size_t count = job.messages.count;
  if (count == 0) return;
  enqueue_kernel(stream, [=] {
    require_job_on_device(job, stream);
    if (one_block_slicing_wins(job, kGpus[stream.device])) {
      return test::run_sliced_warps(OneBlockLaunch(job));
    }
    if (ShortLaunch::suits(job)) {
      const ShortLaunch launch(job);
      with_short_hasher(launch, [&]<class Hasher, uint32_t next_word, int most_digest_size>() {
        for (size_t i = 0; i < count; ++i) {
          hash_short_message<Hasher, next_word, most_digest_size>(launch, i);
        }
      });
      return;
    }
    hash_messages({job, skip_size}, stream);
  });
}

void launch_on_each(const HashJob& job, std::span<const Bytes> buffers, Stream stream) {
  require_device_memory(buffers.data(), buffers.size_bytes(), stream);
  enqueue_kernel(stream, [=] {
    const HashLaunch launch(job, buffers);
    for (const Bytes buffer : buffers) require_device_memory(buffer.data, buffer.size, stream);
    require_device_memory(job.digests, launch.count * job.digest_size, stream);
    hash_messages(launch, stream);
  });
}

void launch(const Pbkdf2Job& job, Stream stream) {
  require_device_memory(job.inner, job.count * sizeof(State), stream);
  require_device_memory(job.outer, job.count * sizeof(State), stream);
  require_device_memory(job.values, job.count * job.digest_size, stream);
  enqueue_kernel(stream, [=] {
    if (slicing_wins(job, kGpus[stream.device])) {
      return test::run_sliced_warps(job);
    }
    with_chain_hasher(job, [&]<class Hasher, int size>() {
      for (size_t i = 0; i < job.count; ++i) run_chain<Hasher, size>(job, i);
    });
  });
}

}  // namespace manylane::gpu
