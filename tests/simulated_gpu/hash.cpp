// The hashing kernels' per-thread code, run in a loop.
#include <cstring>

#include "backends/cuda/hash_thread.hpp"
#include "backends/cuda/pbkdf2_thread.hpp"
#include "backends/cuda/short_thread.hpp"
#include "tests/simulated_gpu/simulation.hpp"

namespace manylane::gpu {
namespace {

using simulation::enqueue_kernel;
using simulation::require_device_memory;

template <class Offset>
void survey_offsets(const Messages& messages, size_t long_size, Survey& survey) {
  for (size_t i = 0; i < messages.count; ++i) {
    const Offset* const offsets = static_cast<const Offset*>(messages.index) + i;
    if (!offsets_are_sound(offsets, messages.size)) {
      survey.first_bad = lesser(survey.first_bad, i);
    } else if (messages[i].size >= long_size) {
      survey.long_messages.push_back({i, static_cast<size_t>(offsets[0]), messages[i].size});
    }
  }
}

void require_job_on_device(const HashJob& job, Stream stream) {
  const size_t count = job.messages.count;
  if (job.starts != nullptr) require_device_memory(job.starts, count * sizeof(State), stream);
  if (job.ends != nullptr) require_device_memory(job.ends, count * sizeof(State), stream);
  if (job.digests != nullptr) require_device_memory(job.digests, count * job.digest_size, stream);
  if (job.messages.index != nullptr) require_device_memory(job.messages.index, count, stream);
  for (const Bytes message : {job.messages[0], job.messages[count - 1]}) {
    require_device_memory(message.data, message.size, stream);
  }
}

void hash_messages(const HashLaunch& launch) {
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

Survey survey(const Messages& messages, size_t long_size, size_t most, Stream stream) {
  Survey found;
  enqueue_kernel(stream, [&] {
    (messages.layout == Layout::offsets32 ? survey_offsets<int32_t>
                                          : survey_offsets<int64_t>)(messages, long_size, found);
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
    if (ShortLaunch::suits(job)) {
      const ShortLaunch launch(job);
      with_short_hasher(launch, [&]<class Hasher, uint32_t next_word, int most_digest_size>() {
        for (size_t i = 0; i < count; ++i) {
          hash_short_message<Hasher, next_word, most_digest_size>(launch, i);
        }
      });
      return;
    }
    hash_messages({job, skip_size});
  });
}

void launch_on_each(const HashJob& job, std::span<const Bytes> buffers, Stream stream) {
  require_device_memory(buffers.data(), buffers.size_bytes(), stream);
  enqueue_kernel(stream, [=] {
    const HashLaunch launch(job, buffers);
    for (const Bytes buffer : buffers) require_device_memory(buffer.data, buffer.size, stream);
    require_device_memory(job.digests, launch.count * job.digest_size, stream);
    hash_messages(launch);
  });
}

void launch(const Pbkdf2Job& job, Stream stream) {
  require_device_memory(job.inner, job.count * sizeof(State), stream);
  require_device_memory(job.outer, job.count * sizeof(State), stream);
  require_device_memory(job.values, job.count * job.digest_size, stream);
  enqueue_kernel(stream, [=] {
    const Trailer trailer({}, job.scheme.pad_byte);
    with_primitive<KeccakForChains>(job.scheme, [&]<class Hasher>() {
      for (size_t i = 0; i < job.count; ++i) run_chain<Hasher>(job, trailer, i);
    });
  });
}

}  // namespace manylane::gpu
