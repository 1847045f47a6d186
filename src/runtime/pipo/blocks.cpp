#include <algorithm>
#include <vector>

#include "kernels/pipo/gpu.hpp"
#include "runtime/pipo.hpp"
#include "runtime/placement.hpp"
#include "runtime/work.hpp"

namespace manylane::runtime {
namespace {

constexpr size_t kSegmentSize = PipoJob::kSegmentSize;
constexpr double kCpuBytesPerSecond = 3.2e9;

// Small enough for the least GPU budget, and for a chain to be cancelled soon.
constexpr size_t kChainPieceSize = size_t{128} << 10;

size_t keys_size(const PipoJob& job) {
  return job.key_size * (job.is_segmented() ? divide_up(job.size, kSegmentSize) : 1);
}

// From the first byte to the last, with the gaps between segments.
size_t reach(const PipoJob& job, size_t stride) {
  if (!job.is_segmented()) return job.size;
  const size_t gaps = divide_up(job.size, kSegmentSize) - 1;
  return job.size + gaps * (stride - kSegmentSize);
}

// Its items are segments, whether or not the job has a key for each.
class BlockWork final : public Work {
 public:
  BlockWork(const PipoJob& job, const Options& options)
      : job_(job),
        may_write_early_(job.input != job.output ||
                         options.backend.kind != Backend::Kind::automatic) {
    if (job.operation != PipoJob::Operation::cbc_decrypt) return;
    // Saved first, since another thread may decrypt one of them in place.
    for (size_t offset = kSegmentSize; offset < job.size; offset += kSegmentSize) {
      last_blocks_.push_back(load<uint64_t>(job.input + offset - pipo::kBlockSize));
    }
  }

  [[nodiscard]] size_t count() const override { return divide_up(job_.size, kSegmentSize); }

  [[nodiscard]] Cost cost(size_t begin, size_t end) const override {
    const size_t size = slice(begin, end).size;
    const auto bytes = static_cast<double>(size);
    return {size, bytes / kCpuBytesPerSecond, kGpuCallSeconds + bytes / kTwoWayBytesPerSecond,
            job_.input};
  }

  [[nodiscard]] size_t fit(size_t begin, size_t size) const override {
    const size_t each = job_.is_segmented() ? job_.input_stride + job_.output_stride : kSegmentSize;
    return std::min(count(), begin + size / (each + job_.key_size));
  }

  [[nodiscard]] bool may_write_early() const override { return may_write_early_; }

  void run_on_cpu(const CpuBackend& cpu, size_t begin, size_t end) const override {
    if (!job_.is_segmented()) return cpu.pipo->crypt(slice(begin, end));
    for (size_t i = begin; i < end; ++i) cpu.pipo->crypt(slice(i, i + 1));
  }

  void run_on_gpu(Transfer& transfer, size_t begin, size_t end) const override {
    const PipoJob on_host = slice(begin, end);
    const size_t output_size = reach(on_host, on_host.output_stride);
    PipoJob job = on_host;
    // The key goes first, so that with pinned data there is little pinned staging to wipe.
    job.key = transfer.upload(on_host.key, keys_size(on_host));
    job.input = job.output = transfer.upload(on_host.input, reach(on_host, on_host.input_stride));
    if (job.is_segmented()) {
      job.output = transfer.reserve(output_size);
      gpu::zero(job.output, output_size, transfer.stream());
    }
    gpu::launch(job, transfer.stream());
    transfer.download(on_host.output, job.output, output_size);
  }

 private:
  static constexpr double kTwoWayBytesPerSecond = 0.65 * kLinkBytesPerSecond;

  [[nodiscard]] PipoJob slice(size_t begin, size_t end) const {
    PipoJob part = job_.part(begin * kSegmentSize, (end - begin) * kSegmentSize);
    if (begin != 0 && !last_blocks_.empty()) part.start = last_blocks_[begin - 1];
    return part;
  }

  const PipoJob& job_;
  bool may_write_early_;
  std::vector<uint64_t> last_blocks_;
};

// One piece of a chain in host memory, for the back end "cuda".
class ChainWork final : public Work {
 public:
  explicit ChainWork(const PipoChainJob& job) : job_(job) {}

  [[nodiscard]] size_t count() const override { return 1; }
  [[nodiscard]] Cost cost(size_t /*begin*/, size_t /*end*/) const override {
    return {job_.size, 0, 0};
  }
  [[nodiscard]] size_t fit(size_t /*begin*/, size_t /*size*/) const override { return 1; }
  [[nodiscard]] bool may_write_early() const override { return true; }

  void run_on_cpu(const CpuBackend& cpu, size_t /*begin*/, size_t /*end*/) const override {
    cpu.pipo->chain(job_);
  }

  void run_on_gpu(Transfer& transfer, size_t /*begin*/, size_t /*end*/) const override {
    PipoChainJob job = job_;
    job.key = transfer.upload(job_.key, job_.key_size);
    uint8_t* const state = transfer.upload(job_.state, pipo::kBlockSize);
    uint8_t* const data = transfer.upload(job_.input, job_.size);
    job.state = reinterpret_cast<uint64_t*>(state);
    job.input = data;
    if (job.output != nullptr) job.output = data;
    gpu::launch(job, transfer.stream());
    transfer.download(job_.state, state, pipo::kBlockSize);
    if (job.output != nullptr) transfer.download(job_.output, data, job_.size);
  }

 private:
  const PipoChainJob& job_;
};

void run_piece(PipoChainJob job, const Options& options) {
  if (!options.needs_gpu()) return options.backend.cpu->pipo->chain(job);
  if (!options.on_device()) return run(ChainWork(job), options.quiet().with_secrets());
  const Placed key(job.key, job.key_size, options.with_secrets());
  job.key = key.data();
  update_at_place(job.state, pipo::kBlockSize, options.with_secrets(), [&](void* state) {
    job.state = static_cast<uint64_t*>(state);
    gpu::launch(job, options.place);
  });
}

}  // namespace

void run(const PipoJob& job, const Options& options) {
  if (job.size == 0) return;
  if (!options.on_device()) return run(BlockWork(job, options), options.with_secrets());
  const Placed keys(job.key, keys_size(job), options.with_secrets());
  PipoJob keyed = job;
  keyed.key = keys.data();
  gpu::launch(keyed, options.place);
}

void run(const PipoChainJob& job, const Options& options) {
  if (job.size == 0) return;
  if (job.size <= kChainPieceSize) return run_piece(job, options);
  Progress progress(options, job.size);
  for (size_t offset = 0; offset < job.size; offset += kChainPieceSize) {
    PipoChainJob piece = job;
    piece.size = std::min(kChainPieceSize, job.size - offset);
    piece.input += offset;
    if (job.output != nullptr) piece.output += offset;
    run_piece(piece, options);
    progress.advance(piece.size);
  }
}

}  // namespace manylane::runtime
