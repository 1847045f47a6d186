#include "runtime/slh_dsa.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/slh_dsa/gpu.hpp"
#include "runtime/buffer.hpp"
#include "runtime/hash_cost.hpp"
#include "runtime/messages.hpp"
#include "runtime/split.hpp"
#include "runtime/threads.hpp"
#include "runtime/work.hpp"
#include "support/secret.hpp"
#include "support/wipe_stack.hpp"

namespace manylane::runtime {
namespace {

using slh_dsa::Batch;
using slh_dsa::Call;
using slh_dsa::HashStep;
using slh_dsa::kChainEnd;
using slh_dsa::Task;

// A tenth of a millisecond or two: enough to repay waking a thread.
constexpr size_t kHashesInTask = 2048;
constexpr size_t kCallsAtOnce = 64;  // a multiple of every back end's lanes

// One signature to make fills a core's lanes. To verify, it takes many.
constexpr size_t kVerifiedTogether = 64;

// A counting sort of the items from `first` on.
void order_by_start(const HashStep& step, uint32_t first, std::span<uint32_t> order) {
  uint8_t starts[kHashesInTask];
  uint32_t places[kChainEnd + 2] = {};
  for (uint32_t i = 0; i < order.size(); ++i) {
    starts[i] = static_cast<uint8_t>(step.start(first + i));
    ++places[starts[i] + 1];
  }
  std::partial_sum(std::begin(places), std::end(places), places);
  for (uint32_t i = 0; i < order.size(); ++i) order[places[starts[i]]++] = first + i;
}

void run_items(const HashStep& step, uint32_t first, size_t count, const CpuBackend& cpu) {
  uint32_t order[kHashesInTask];
  if (step.is_ragged()) {
    order_by_start(step, first, {order, count});
  } else {
    std::iota(order, order + count, first);
  }
  Call calls[kCallsAtOnce];
  for (size_t done = 0; done < count; done += kCallsAtOnce) {
    const size_t part = std::min(kCallsAtOnce, count - done);
    step.with_calls([&](auto call_of) {
      for (size_t i = 0; i < part; ++i) calls[i] = call_of(order[done + i]);
    });
    cpu.lanes->slh_dsa({step.batch.set.n, step.form(), calls, part}, *cpu.single);
  }
}

double hashes_for_each(const Batch& batch) {
  const slh_dsa::Parameters& set = batch.set;
  const double chains = set.chains() * (kChainEnd + 1.0);
  if (batch.task == Task::verify) return set.layers * chains / 2;
  const double fors = batch.task == Task::sign ? 3.0 * (set.fors_trees << set.fors_height) : 0;
  return batch.leaves_grown() * chains + fors;
}

// Has `steps` take signatures through, `most` at a time, in the same scratch.
void run_in_turn(const Batch& batch, size_t most, BatchSteps steps, const Options& options) {
  Progress progress(options, batch.count() * batch.set.signature_size());
  const Buffer scratch(std::min(most, batch.count()) * batch.scratch_size(), options);
  for (size_t begin = 0; begin < batch.count(); begin += most) {
    Batch slice = batch.slice(begin, std::min(batch.count(), begin + most));
    slice.use_scratch(scratch.data());
    steps(slice, options.quiet());
    progress.advance(slice.count() * batch.set.signature_size());
  }
}

class SignatureWork final : public Work {
 public:
  SignatureWork(const Batch& batch, BatchSteps steps, const Options& options)
      : batch_(batch), steps_(steps), options_(options) {}

  [[nodiscard]] size_t count() const override { return batch_.count(); }

  [[nodiscard]] Cost cost(size_t begin, size_t end) const override {
    const BlockSeconds each = block_seconds(slh_dsa::kShake256);
    const double hashes = hashes_for_each(batch_) * static_cast<double>(end - begin);
    const double hashes_in_turn = 2.0 * kChainEnd * batch_.set.layers;
    return {(end - begin) * batch_.set.signature_size(), hashes * each.cpu,
            kGpuCallSeconds + hashes_in_turn * each.gpu_serial + hashes * each.gpu};
  }

  [[nodiscard]] size_t grain(const CpuBackend& /*cpu*/) const override { return together(); }

  [[nodiscard]] size_t fit(size_t begin, size_t size) const override {
    const Batch rest = batch_.slice(begin, count());
    size_t extra = rest.scratch_size() + rest.output_size() + rest.digests.length;
    size_t most = rest.count();
    if (rest.keys.layout != Layout::strided) {
      // Ragged keys may be of any size, so they get a share that is ample for sound ones.
      most = count_that_fits(rest.keys, 0, size / 32);
      size -= size / 32;
    } else if (rest.keys.stride == 0) {
      size -= std::min(size, rest.keys.length);
    } else {
      extra += rest.keys.length;
    }
    return begin + std::min(most, count_that_fits(rest.signatures, extra, size));
  }

  [[nodiscard]] bool may_write_early() const override { return true; }

  // Threads that have no signature of their own help with the steps of the others.
  void run_on_cpu(const CpuBackend& /*cpu*/, size_t begin, size_t end) const override {
    Options options = options_.on_this_core();
    if (batch_.task != Task::verify) options.threads = options_.thread_count();
    run_in_turn(batch_.slice(begin, end), together(), steps_, options);
  }

  void run_on_gpu(Transfer& transfer, size_t begin, size_t end) const override {
    const Batch on_host = batch_.slice(begin, end);
    const size_t output_size = on_host.count() * on_host.output_size();
    Batch slice = on_host;
    for (Messages* input : {&slice.keys, &slice.signatures, &slice.digests}) {
      *input = upload(*input, transfer);
    }
    slice.output = transfer.reserve(output_size);
    slice.use_scratch(transfer.reserve(slice.count() * slice.scratch_size()));
    Options options = options_.quiet();
    options.backend.kind = Backend::Kind::cuda;
    options.place = transfer.stream();
    steps_(slice, options);
    transfer.download(on_host.output, slice.output, output_size);
  }

  // One signature's scratch is more than a staging buffer holds, or an input has an absurd size.
  void run_oversized(size_t item, const Options& options, Progress& progress) const override {
    const Batch one = batch_.slice(item, item + 1);
    if (one.task != Task::verify) return Work::run_oversized(item, options, progress);
    one.output[0] = 0;
    progress.advance(cost(item, item + 1).bytes);
  }

 private:
  [[nodiscard]] size_t together() const {
    return batch_.task == Task::verify ? kVerifiedTogether : 1;
  }

  const Batch& batch_;
  BatchSteps steps_;
  const Options& options_;
};

}  // namespace

void run(const Batch& batch, BatchSteps steps, const Options& options) {
  if (!options.on_device()) return run(SignatureWork(batch, steps, options), options);
  constexpr size_t kMostScratch = size_t{1} << 30;
  const size_t budget = std::min(scratch_budget(0, options), kMostScratch);
  run_in_turn(batch, std::max<size_t>(budget / batch.scratch_size(), 1), steps, options);
}

void run(const HashStep& step, const Options& options) {
  if (options.on_device()) return gpu::launch(step, options.place);
  // Ragged chains sort better the more there are.
  const size_t hashes_in_item = step.is_ragged() ? 1 : step.form().end - slh_dsa::kSecretSeed;
  const size_t items = kHashesInTask / hashes_in_item;
  parallel_for(divide_up(step.count, items), options.threads, [&](size_t task) {
    const size_t first = task * items;
    run_items(step, static_cast<uint32_t>(first), std::min(items, step.count - first),
              *options.backend.cpu);
    if (options.secret) wipe_stack();
  });
}

void run(const slh_dsa::CopyStep& step, const Options& options) {
  if (options.on_device()) return gpu::launch(step, options.place);
  for (uint32_t item = 0; item < step.count; ++item) step.run(item);
}

}  // namespace manylane::runtime
