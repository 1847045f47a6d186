// PIPO's kernels on the simulated GPU: the real threads, one after another between the barriers.
#include <algorithm>
#include <vector>

#include "kernels/cuda/pipo_threads.hpp"
#include "tests/simulated_gpu/simulation.hpp"

namespace manylane::gpu {
namespace {

using namespace pipo_threads;  // NOLINT(google-build-using-namespace)
using simulation::require_device_memory;

template <Operation operation>
void run_bit_sliced(const PipoJob& share) {
  std::vector<BitSlicedThread<operation>> threads(kThreads);
  Keys keys;
  for (unsigned i = 0; i < kThreads; ++i) {
    threads[i].read(share, i);
    spread_key(share, i, keys);
  }
  for (unsigned i = 0; i < kThreads; ++i) threads[i].compute(share, i, keys);
  for (unsigned i = 0; i < kThreads; ++i) threads[i].write(share, i);
}

template <Operation operation>
void run_byte_sliced(const PipoJob& share) {
  // Threads past the end have no effect, and would only slow the many short jobs of the tests.
  const auto count =
      static_cast<unsigned>(std::min<size_t>(divide_up(share.size, kBlockSize) + 1, kThreads));
  std::vector<ByteSlicedThread<operation>> threads(count);
  for (auto& thread : threads) thread.start(share);
  for (int strip = ByteSlicedThread<operation>::last_strip(share); strip >= 0; --strip) {
    for (unsigned i = 0; i < count; ++i) threads[i].compute(share, strip, i);
    for (unsigned i = 0; i < count; ++i) threads[i].write(share, strip, i);
  }
}

void run_shares(const PipoJob& job, size_t bit_sliced, Stream stream) {
  std::vector<uint64_t> saved;
  const size_t shares = divide_up(job.size, kShareSize);
  for (size_t i = 0; job.operation == Operation::cbc_decrypt && i < shares; ++i) {
    saved.push_back(block_before(job, i));
  }
  for (size_t i = 0; i < shares; ++i) {
    const PipoJob share = share_of(job, i, saved.empty() ? nullptr : saved.data());
    require_device_memory(share.key, share.key_size, stream);
    require_device_memory(share.input, share.size, stream);
    require_device_memory(share.output, share.size, stream);
    with_operation(job.operation, [&]<Operation operation>() {
      return i < bit_sliced ? run_bit_sliced<operation>(share) : run_byte_sliced<operation>(share);
    });
  }
}

void require_strings(const PipoPacketJob& job, Stream stream) {
  require_device_memory(job.verdicts, job.inputs.count, stream);
  for (size_t i = 0; i < job.inputs.count; ++i) {
    for (const Bytes string :
         {job.key_of(i), job.nonces[i], job.associated[i], job.inputs[i], job.outputs[i]}) {
      if (string.size != 0) require_device_memory(string.data, string.size, stream);
    }
  }
}

struct SerialAtomics {
  static uint64_t compare_and_swap(uint64_t* word, uint64_t expected, uint64_t value) {
    return std::exchange(*word, *word == expected ? value : *word);
  }
  static uint64_t minimum(uint64_t* word, uint64_t value) {
    return std::exchange(*word, lesser(*word, value));
  }
  static void set_bits(uint64_t* word, uint64_t bits) { *word |= bits; }
};

void require_table(const pipo::NonceTable& table, Stream stream) {
  require_device_memory(table.slots, table.slot_count * sizeof(uint64_t), stream);
  require_device_memory(table.first_repeat, sizeof(uint64_t), stream);
}

}  // namespace

// The searches go backwards, since a real GPU keeps no order either.
void launch(const pipo::NonceSearchJob& job, Stream stream) {
  simulation::enqueue_kernel(stream, [=] {
    require_strings(job.packets, stream);
    require_table(job.table, stream);
    for (size_t i = job.packets.inputs.count; i-- > 0;) job.insert<SerialAtomics>(i);
  });
}

void launch(const pipo::CounterSearchJob& job, Stream stream) {
  simulation::enqueue_kernel(stream, [=] {
    require_strings(job.keyed, stream);
    require_device_memory(job.counters.data, job.counters.size, stream);
    require_table(job.table, stream);
    for (size_t i = job.counters.count; i-- > 0;) job.insert<SerialAtomics>(i);
    for (size_t i = job.counters.count; i-- > 0;) job.look_around<SerialAtomics>(i);
  });
}

void launch(const PipoJob& job, Stream stream, PipoForm form) {
  simulation::enqueue_kernel(stream,
                             [=] { run_shares(job, bit_sliced_shares(job, form), stream); });
}

void launch(const PipoChainJob& job, Stream stream) {
  simulation::enqueue_kernel(stream, [=] {
    require_device_memory(job.key, job.key_size, stream);
    require_device_memory(job.state, kBlockSize, stream);
    require_device_memory(job.input, job.size, stream);
    run_chain(job);
  });
}

void launch(const PipoPacketJob& job, Stream stream) {
  simulation::enqueue_kernel(stream, [=] {
    require_strings(job, stream);
    const size_t threads = divide_up(job.inputs.count, kPacketsInShare) * kThreads;
    for (size_t key_size = job.first_key_size(); key_size <= job.last_key_size(); key_size *= 2) {
      for (size_t i = 0; i < threads; ++i) {
        run_packets(job, job.mode, job.decrypt, key_size, i / kThreads, i % kThreads);
      }
    }
  });
}

}  // namespace manylane::gpu
