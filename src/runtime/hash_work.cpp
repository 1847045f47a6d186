#include "runtime/hash_work.hpp"

#include <algorithm>
#include <deque>
#include <vector>

#include "runtime/hash.hpp"
#include "runtime/hash_cost.hpp"
#include "runtime/messages.hpp"
#include "runtime/placement.hpp"
#include "runtime/serial.hpp"

namespace manylane::runtime {
namespace {

// Scanning a longer ragged slice for its longest message would cost more than the answer is worth.
constexpr size_t kMostMessagesScanned = size_t{1} << 18;

constexpr size_t kBlocksPerStep = 8192;

// The hash of the job's message i before its first byte. It runs on the host.
SerialHash begin_message(const HashJob& job, size_t i, const Options& options) {
  KeyedJob item{job.slice(i, i + 1)};
  if (item.starts != nullptr) copy(&item.start, item.starts, sizeof(State), options);
  SerialHash hash(job.scheme, item.start);
  if (job.has_prefixes()) {
    hash.absorb(HostStrings(item.prefixes, options).strings()[0], options.for_worker());
  }
  return hash;
}

void end_message(const HashJob& job, size_t i, const SerialHash& hash, const Options& options) {
  if (job.ends != nullptr) return copy(job.ends + i, &hash.state(), sizeof(State), options);
  write_from_host(job.digests + i * job.digest_size, job.digest_size, options, [&](uint8_t* to) {
    hash.finish(job.suffix, to, job.digest_size, options.for_worker());
  });
}

}  // namespace

Work::Cost HashWork::cost(size_t begin, size_t end) const {
  const Messages messages = job_.messages.slice(begin, end);
  const size_t bytes = total_size(messages);
  const size_t longest =
      messages.count <= kMostMessagesScanned ? longest_size(messages) : bytes / messages.count;
  const auto blocks_of = [&](size_t size, size_t count) {
    const size_t squeezed = job_.digest_size * count;
    return static_cast<double>(size + squeezed) / job_.scheme.block_size +
           0.5 * static_cast<double>(count);
  };
  const double blocks = blocks_of(bytes, messages.count);
  const BlockSeconds each = block_seconds(job_.scheme);
  const double on_link = static_cast<double>(std::max(bytes, messages.count * job_.result_size())) /
                         kLinkBytesPerSecond;
  return {bytes, blocks * each.cpu,
          kGpuCallSeconds + on_link +
              std::max(blocks * each.gpu, blocks_of(longest, 1) * each.gpu_serial),
          messages[0].data};
}

size_t HashWork::grain(const CpuBackend& cpu) const { return cpu.lanes_for(job_.scheme.primitive); }

size_t HashWork::fit(size_t begin, size_t size) const {
  size_t extra = job_.result_size() + (job_.starts != nullptr ? sizeof(State) : 0);
  // A ragged prefix is shorter than a block, and comes with the offsets of its two ends.
  extra += job_.prefixes.layout == Layout::strided ? job_.prefixes.length
                                                   : job_.scheme.block_size + 2 * sizeof(int64_t);
  return begin + count_that_fits(job_.messages.slice(begin, count()), extra, size);
}

void HashWork::run_on_cpu(const CpuBackend& cpu, size_t begin, size_t end) const {
  if (end - begin == count()) return cpu.lanes->hash(job_, *cpu.single);
  cpu.lanes->hash(KeyedJob{job_.slice(begin, end)}, *cpu.single);
}

// The long messages advance side by side, a step at a time.
size_t HashWork::run_in_steps(const CpuBackend& cpu, size_t begin, size_t end,
                              Progress& progress) const {
  if (job_.messages.layout == Layout::interleaved) {
    return Work::run_in_steps(cpu, begin, end, progress);
  }
  const Options on_core{.backend = {Backend::Kind::cpu, &cpu}, .threads = 1, .secret = true};
  const size_t step = kBlocksPerStep * job_.scheme.block_size;
  std::vector<size_t> long_ones;
  for (size_t i = begin, run_begin = begin; i <= end; ++i) {
    if (i < end && job_.messages[i].size < step) continue;
    if (run_begin < i) run_on_cpu(cpu, run_begin, i);
    if (i < end) long_ones.push_back(i);
    run_begin = i + 1;
  }
  std::deque<SerialHash> storage;
  std::vector<SerialHash*> hashes;
  for (const size_t i : long_ones)
    hashes.push_back(&storage.emplace_back(begin_message(job_, i, on_core)));

  size_t counted = 0;
  std::vector<Bytes> pieces(long_ones.size());
  for (size_t offset = 0, size = 1; size != 0; offset += step, counted += size) {
    for (size_t k = 0; k < pieces.size(); ++k) {
      Bytes rest = job_.messages[long_ones[k]];
      take(rest, std::min(offset, rest.size));
      pieces[k] = {rest.data, std::min(step, rest.size)};
    }
    SerialHash::absorb_many(hashes, pieces, on_core);
    size = total_size(as_messages(pieces));
    progress.advance(size);
  }
  for (size_t k = 0; k < hashes.size(); ++k) end_message(job_, long_ones[k], *hashes[k], on_core);
  return counted;
}

void HashWork::run_on_gpu(Transfer& transfer, size_t begin, size_t end) const {
  const KeyedJob on_host{job_.slice(begin, end)};
  const size_t results_size = (end - begin) * job_.result_size();
  KeyedJob job = on_host;
  job.messages = upload(on_host.messages, transfer);
  if (job.has_prefixes()) job.prefixes = upload(on_host.prefixes, transfer);
  if (job.starts != nullptr) {
    job.starts =
        reinterpret_cast<State*>(transfer.upload(on_host.starts, (end - begin) * sizeof(State)));
  }
  uint8_t* const results = transfer.reserve(results_size);
  set_results(job, results);
  gpu::launch(job, transfer.stream());
  transfer.download(results_of(on_host), results, results_size);
}

void HashWork::run_oversized(size_t item, const Options& options, Progress& progress) const {
  const size_t capacity = Transfer::capacity_for(options.gpu_budget);
  const size_t half = (capacity - std::min(capacity, job_.result_size() + sizeof(State))) / 2;
  if (half < job_.scheme.block_size) return Work::run_oversized(item, options, progress);
  const auto read = [&](size_t offset, uint8_t* to, size_t size) {
    read_message(job_.messages, item, offset, to, size);
    progress.advance(size);
  };
  hash_in_pieces(job_, item, job_.messages.size_of(item), half, read, options);
}

void hash_in_pieces(const HashJob& job, size_t i, size_t size, size_t piece_size,
                    FunctionRef<void(size_t, uint8_t*, size_t)> read, const Options& options) {
  const Options worker = options.for_worker();
  const Buffer piece(std::min(size, piece_size - piece_size % job.scheme.block_size), worker);
  SerialHash hash = begin_message(job, i, options);
  for (size_t offset = 0; offset < size; offset += piece.size()) {
    const size_t length = std::min(piece.size(), size - offset);
    read(offset, piece.data(), length);
    hash.absorb({piece.data(), length}, worker);
  }
  end_message(job, i, hash, options);
}

}  // namespace manylane::runtime
