#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/pipo/gpu.hpp"
#include "runtime/messages.hpp"
#include "runtime/pipo.hpp"
#include "runtime/placement.hpp"
#include "runtime/work.hpp"
#include "support/secret.hpp"

namespace manylane::runtime {
namespace {

constexpr double kCpuBlockSeconds = 6e-9;
constexpr double kCpuSerialBlockSeconds = 40e-9;
constexpr double kGpuBlockSeconds = 0.03e-9;
constexpr double kGpuSerialBlockSeconds = 1e-6;
constexpr size_t kBlocksOfOverhead = 3;

// Each packet's share of a slice, beyond its strings: key, verdict, tag and five offsets.
constexpr size_t kPacketOverhead = pipo::kLongKeySize + 1 + pipo::kBlockSize + 5 * sizeof(int64_t);

// The lanes cannot stop within a group, which at this size takes about a tenth of a second.
constexpr size_t kLongPacketSize = size_t{2} << 20;

Bytes result_of(const PipoPacketJob& job, size_t packet) {
  return {job.outputs[packet].data, job.result_size(job.inputs[packet].size)};
}

class PacketWork final : public Work {
 public:
  PacketWork(const PipoPacketJob& job, RunLongPacket run_long) : job_(job), run_long_(run_long) {}

  [[nodiscard]] size_t count() const override { return job_.inputs.count; }

  [[nodiscard]] Cost cost(size_t begin, size_t end) const override {
    const PipoPacketJob job = job_.slice(begin, end);
    const size_t text = total_size(job.inputs);
    const size_t bytes = text + total_size(job.nonces) + total_size(job.associated);
    const auto packets = static_cast<double>(end - begin);
    const size_t second_pass = job.mode == PacketMode::eax ? text : 0;
    const double blocks =
        static_cast<double>(bytes + second_pass) / pipo::kBlockSize + kBlocksOfOverhead * packets;
    const double on_link =
        (static_cast<double>(bytes) + pipo::kShortKeySize * packets) / kLinkBytesPerSecond;
    const size_t most_bytes = std::max(longest_size(job.inputs), longest_size(job.associated));
    const double longest = static_cast<double>(most_bytes) / pipo::kBlockSize;
    return {bytes, std::max(blocks * kCpuBlockSeconds, longest * kCpuSerialBlockSeconds),
            kGpuCallSeconds + on_link +
                std::max(blocks * kGpuBlockSeconds, 2 * longest * kGpuSerialBlockSeconds),
            job.inputs[0].data};
  }

  [[nodiscard]] size_t grain(const CpuBackend& cpu) const override { return 4 * cpu.pipo->lanes; }

  [[nodiscard]] size_t fit(size_t begin, size_t size) const override {
    // Steps double and then halve, since most layouts give the size of a range at once.
    size_t end = begin;
    bool growing = true;
    for (size_t step = 1; step != 0; step = growing ? 2 * step : step / 2) {
      const size_t more = step <= count() - end ? staged_size(end, end + step) : SIZE_MAX;
      if (more <= size) {
        size -= more;
        end += step;
      } else {
        growing = false;
      }
    }
    return end;
  }

  // A result may replace its packet.
  [[nodiscard]] bool may_write_early() const override { return false; }

  void run_on_cpu(const CpuBackend& cpu, size_t begin, size_t end) const override {
    cpu.pipo->packets(job_.slice(begin, end));
  }

  size_t run_in_steps(const CpuBackend& cpu, size_t begin, size_t end,
                      Progress& progress) const override {
    size_t counted = 0;
    for (size_t i = begin; i < end; ++i) {
      const size_t input_size = job_.inputs[i].size;
      const size_t tag_size = job_.decrypt && job_.mode == PacketMode::eax ? job_.tag_size : 0;
      const size_t size = job_.associated[i].size + input_size;
      if (size < kLongPacketSize || input_size < tag_size || job_.key_of(i).size == 0) continue;
      run_on_cpu(cpu, std::exchange(begin, i + 1), i);
      job_.verdicts[i] = run_long_(job_, i, cpu, progress) ? 1 : 0;
      counted += size - tag_size;
    }
    run_on_cpu(cpu, begin, end);
    return counted;
  }

  void run_on_gpu(Transfer& transfer, size_t begin, size_t end) const override {
    const PipoPacketJob on_host = job_.slice(begin, end);
    PipoPacketJob job = on_host;
    job.keys = upload_keys(on_host, transfer);
    job.key_indices = nullptr;
    job.nonces = upload(on_host.nonces, transfer);
    job.associated = upload(on_host.associated, transfer);
    job.inputs = upload(on_host.inputs, transfer);
    job.outputs = lay_out_results(on_host, transfer);
    const size_t verdicts_size = aligned_verdicts_size(end - begin);
    job.verdicts = transfer.reserve(verdicts_size + job.outputs.size);
    job.outputs.data = job.verdicts + verdicts_size;
    gpu::launch(job, transfer.stream());
    if (!can_take_whole(on_host, job.outputs.size)) {
      return transfer.download_to_scatter(
          job.verdicts, verdicts_size + job.outputs.size,
          [=, this](const uint8_t* results) { scatter(results, begin, end); });
    }
    transfer.download(on_host.verdicts, job.verdicts, end - begin);
    transfer.download(const_cast<uint8_t*>(on_host.outputs[0].data), job.outputs.data,
                      job.outputs.size);
  }

  // The verdicts come first.
  void scatter(const uint8_t* results, size_t begin, size_t end) const {
    std::memcpy(job_.verdicts + begin, results, end - begin);
    results += aligned_verdicts_size(end - begin);
    for (size_t i = begin; i < end; ++i) {
      const auto [output, size] = result_of(job_, i);
      if (size != 0 && (job_.verdicts[i] != 0 || !job_.is_in_place(i))) {
        std::memcpy(const_cast<uint8_t*>(output), results, size);
      }
      results += size;
    }
  }

 private:
  [[nodiscard]] size_t staged_size(size_t begin, size_t end) const {
    const PipoPacketJob job = job_.slice(begin, end);
    return (end - begin) * kPacketOverhead + total_size(job.nonces) + total_size(job.associated) +
           2 * total_size(job.inputs);
  }

  static size_t aligned_verdicts_size(size_t count) {
    return divide_up(count, pipo::kBlockSize) * pipo::kBlockSize;
  }

  // Whether the results, end to end, are the outputs. Those of failed packets are zeros, which must
  // not replace an input.
  static bool can_take_whole(const PipoPacketJob& job, size_t results_size) {
    if (job.outputs.layout == Layout::spans || extent(job.outputs).size != results_size) {
      return false;
    }
    for (size_t i = 0; i < job.inputs.count; ++i) {
      if (job.is_in_place(i)) return false;
    }
    return true;
  }

  // A table may be far larger than a slice, so each packet takes its own key along.
  static Messages upload_keys(const PipoPacketJob& job, Transfer& transfer) {
    if (job.key_indices == nullptr) return upload(job.keys, transfer);
    std::vector<Bytes> keys(job.inputs.count);
    for (size_t i = 0; i < keys.size(); ++i) keys[i] = job.key_of(i);
    return upload(Messages::spans(keys.data(), keys.size()), transfer);
  }

  // The results lie end to end on the device.
  static Messages lay_out_results(const PipoPacketJob& job, Transfer& transfer) {
    Messages results{.count = job.inputs.count};
    if (job.inputs.layout == Layout::strided) {
      results.length = results.stride = job.result_size(job.inputs.length);
      results.size = results.count * results.length;
    } else {
      const size_t index_size = (results.count + 1) * sizeof(int64_t);
      const Transfer::Staged index = transfer.stage(index_size);
      for (size_t i = 0; i <= results.count; ++i) {
        store(index.host + i * sizeof(int64_t), static_cast<int64_t>(results.size));
        if (i < results.count) results.size += job.result_size(job.inputs[i].size);
      }
      transfer.send(index, index_size);
      results.layout = Layout::offsets64;
      results.index = index.device;
    }
    return results;
  }

  const PipoPacketJob& job_;
  RunLongPacket run_long_;
};

}  // namespace

void run(const PipoPacketJob& job, RunLongPacket run_long, const Options& options) {
  const size_t count = job.inputs.count;
  if (count == 0) return;
  if (options.on_device()) {
    return write_or_zero(job.verdicts, count, options,
                         [&](uint8_t* /*verdicts*/) { gpu::launch(job, options.place); });
  }
  std::memset(job.verdicts, 0, count);
  try {
    run(PacketWork(job, run_long), options.with_secrets());
  } catch (...) {
    for (size_t i = 0; i < count; ++i) {
      if (job.is_in_place(i)) continue;
      const auto [output, size] = result_of(job, i);
      wipe(const_cast<uint8_t*>(output), size);
      job.verdicts[i] = 0;
    }
    throw;
  }
}

}  // namespace manylane::runtime
