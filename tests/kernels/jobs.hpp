// Runs a job on a row of the CPU table, or on the GPU, and holds the result against the model.
#pragma once

#include <algorithm>

#include "api/boundary.hpp"
#include "runtime/hash.hpp"
#include "tests/kernels/model.hpp"
#include "tests/support/sliced_warps.hpp"

namespace manylane::test {

// A job's messages, and a copy of each, made without the contract's own accessors.
struct Batch {
  Messages messages;
  std::vector<Data> contents;
  Messages prefixes;
};

// The parameter is a row. After the last come the GPU, and its sliced kernels on the host, whatever
// the size of the job.
class JobTest : public ::testing::TestWithParam<size_t> {
 public:
  static size_t sliced_row() { return cpu_backends().size() + 1; }
  static auto every_row() { return ::testing::Range(size_t{0}, sliced_row() + 1); }

  static std::string label(const ::testing::TestParamInfo<size_t>& test) {
    if (test.param == sliced_row()) return "sliced";
    return test.param == cpu_backends().size() ? "cuda" : row_label(test.param);
  }

 protected:
  static constexpr size_t kRoom = size_t{1} << 20;
  static constexpr size_t kWarp = 32;

  void SetUp() override {
    if (is_sliced()) return;
    on_gpu() ? skip_unless_usable("cuda") : skip_unless_usable(GetParam());
  }

  static bool on_gpu() { return GetParam() == cpu_backends().size(); }
  static bool is_sliced() { return GetParam() == sliced_row(); }

  // LSH is never sliced.
  static const CpuBackend& row() { return cpu_backends()[is_sliced() ? 0 : GetParam()]; }

  static size_t lanes(const Scheme& scheme) {
    if (on_gpu() || (is_sliced() && scheme.primitive == Primitive::keccak)) return kWarp;
    return row().lanes_for(scheme.primitive);
  }

  template <class Job>
  static void run(const Job& job) {
    if (on_gpu()) return runtime::run(job, api::resolve(TestOptions("cuda", 1)));
    if (is_sliced() && job.scheme.primitive == Primitive::keccak) return run_sliced_job(job);
    if constexpr (std::is_same_v<Job, HashJob>) {
      row().lanes->hash(job, *row().single);
    } else {
      row().lanes->pbkdf2(job, *row().single);
    }
  }

  // Fresh random bytes, `gap_` bytes away from the guard page at `edge_`.
  uint8_t* input(size_t size) {
    uint8_t* data = place(edge_ == Edge::front ? inputs_->front : inputs_->back, size);
    random_.fill(data, size);
    return data;
  }

  // The last `cut` bytes are missing from the last message.
  Batch strided(size_t count, size_t length, size_t stride, size_t cut = 0) {
    const size_t size = count == 0 ? 0 : (count - 1) * stride + length - cut;
    const uint8_t* data = input(size);
    Batch batch{{Layout::strided, count, data, size, length, stride}};
    for (size_t i = 0; i < count; ++i) {
      batch.contents.emplace_back(data + i * stride, data + std::min(i * stride + length, size));
    }
    return batch;
  }

  Batch interleaved(size_t count, size_t length, size_t size) {
    const uint8_t* data = input(size);
    Batch batch{{Layout::interleaved, count, data, size, length, length, count * length},
                std::vector<Data>(count)};
    for (size_t at = 0; at < size; at += length) {
      append(batch.contents[at / length % count], {data + at, std::min(length, size - at)});
    }
    return batch;
  }

  Batch ragged(Layout layout, const std::vector<size_t>& sizes) {
    std::vector<int64_t> offsets = {0};
    for (const size_t size : sizes) offsets.push_back(offsets.back() + size);
    const auto total = static_cast<size_t>(offsets.back());
    const uint8_t* data = input(total);
    Batch batch{{layout, sizes.size(), data, total}};
    std::vector<Bytes> spans;
    for (size_t i = 0; i < sizes.size(); ++i) {
      batch.contents.emplace_back(data + offsets[i], data + offsets[i + 1]);
      spans.push_back({sizes[i] == 0 ? nullptr : data + offsets[i], sizes[i]});
    }
    if (layout == Layout::spans) return with_index(batch, spans);
    if (layout == Layout::offsets64) return with_index(batch, offsets);
    return with_index(batch, std::vector<int32_t>(offsets.begin(), offsets.end()));
  }

  // The index ends at a guard page too.
  template <class Entry>
  Batch with_index(Batch batch, const std::vector<Entry>& entries) {
    auto* index = reinterpret_cast<Entry*>(inputs_->index.at_edge(entries.size() * sizeof(Entry)));
    std::copy(entries.begin(), entries.end(), index);
    batch.messages.index = index;
    if (batch.messages.layout == Layout::spans) batch.messages.data = nullptr;
    if (batch.messages.layout == Layout::spans) batch.messages.size = 0;
    return batch;
  }

  // Puts a prefix before each message. make() builds them as a batch, in buffers of their own.
  template <class Make>
  Batch prefixed(Batch batch, Make make) {
    inputs_ = &for_prefixes_;
    Batch prefixes = make();
    inputs_ = &for_messages_;
    for (size_t i = 0; i < batch.contents.size(); ++i)
      append(prefixes.contents[i], batch.contents[i]);
    return {batch.messages, prefixes.contents, prefixes.messages};
  }

  HashJob job_for(const Scheme& scheme) {
    return {.scheme = scheme, .start = random_state(scheme, random_), .digest_size = 32};
  }

  std::vector<State> random_states(const Scheme& scheme, size_t count) {
    std::vector<State> states(count);
    for (State& state : states) state = random_state(scheme, random_);
    return states;
  }

  // Room for results, with bytes on either side that `is_intact_around` checks.
  uint8_t* output(size_t size) {
    const GuardedBuffer& buffer = output_buffer();
    uint8_t* data = place(buffer, size);
    const auto [begin, end] = surroundings(data, size);
    std::fill(begin, end, GuardedBuffer::kFill);
    return data;
  }

  bool is_intact_around(uint8_t* data, size_t size) {
    const auto [begin, end] = surroundings(data, size);
    const auto is_fill = [](uint8_t byte) { return byte == GuardedBuffer::kFill; };
    return std::all_of(begin, data, is_fill) && std::all_of(data + size, end, is_fill);
  }

  ::testing::AssertionResult gives_digests(HashJob job, const Batch& batch) {
    const size_t count = batch.contents.size();
    job.messages = batch.messages;
    job.prefixes = batch.prefixes;
    job.digests = output(count * job.digest_size);
    run(job);
    for (size_t i = 0; i < count; ++i) {
      Data message = batch.contents[i];
      append(message, {job.suffix.bytes, job.suffix.size});
      const State& start = job.starts == nullptr ? job.start : job.starts[i];
      const Data expected = model_digest(job.scheme, start, message, job.digest_size);
      const View actual(job.digests + i * job.digest_size, job.digest_size);
      if (!std::ranges::equal(actual, expected)) return failure(job, batch, i, actual, expected);
    }
    if (is_intact_around(job.digests, count * job.digest_size))
      return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << describe(job.scheme) << " wrote outside the digests";
  }

  ::testing::AssertionResult gives_states(HashJob job, const Batch& batch, bool in_place) {
    const size_t count = batch.contents.size();
    std::vector<State> starts(count, job.start);
    if (job.starts != nullptr) starts.assign(job.starts, job.starts + count);
    uint8_t* room = output(count * sizeof(State));
    job.messages = batch.messages;
    job.prefixes = batch.prefixes;
    job.digest_size = 0;
    job.ends = reinterpret_cast<State*>(room);
    if (in_place) job.starts = std::copy(starts.begin(), starts.end(), job.ends) - count;
    run(job);
    for (size_t i = 0; i < count; ++i) {
      State end = model_absorb(job.scheme, starts[i], batch.contents[i]);
      const View actual = used_bytes(job.scheme, job.ends[i]);
      const View expected = used_bytes(job.scheme, end);
      if (!std::ranges::equal(actual, expected)) return failure(job, batch, i, actual, expected);
    }
    if (is_intact_around(room, count * sizeof(State))) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << describe(job.scheme) << " wrote outside the states";
  }

  Random random_{7};
  Edge edge_ = Edge::back;
  size_t gap_ = 0;

 private:
  static void run_sliced_job(const Pbkdf2Job& job) { run_sliced_warps(job); }

  static void run_sliced_job(const HashJob& job) {
    if (gpu::OneBlockLaunch::suits(job)) return run_sliced_warps(gpu::OneBlockLaunch(job));
    run_sliced_warps(gpu::HashLaunch(job, ~size_t{0}));
  }

  [[nodiscard]] uint8_t* place(const GuardedBuffer& buffer, size_t size) const {
    return buffer.at_edge(size + gap_) + (edge_ == Edge::front ? gap_ : 0);
  }

  const GuardedBuffer& output_buffer() {
    return edge_ == Edge::front ? front_output_ : back_output_;
  }

  std::pair<uint8_t*, uint8_t*> surroundings(uint8_t* data, size_t size) {
    constexpr ptrdiff_t kMargin = 256;
    uint8_t* first = output_buffer().data();
    return {data - std::min(kMargin, data - first),
            data + size + std::min(kMargin, first + kRoom - (data + size))};
  }

  static ::testing::AssertionResult failure(const HashJob& job, const Batch& batch, size_t i,
                                            View actual, View expected) {
    return ::testing::AssertionFailure()
           << describe(job.scheme) << ", layout " << static_cast<int>(job.messages.layout)
           << ", message " << i << " of " << batch.contents.size() << ", "
           << batch.contents[i].size() << " bytes with a prefix of " << job.prefix(i).size
           << ", and a suffix of " << int{job.suffix.size} << ": got\n"
           << hex(actual) << ", not\n"
           << hex(expected);
  }

  struct Inputs {
    GuardedBuffer front{kRoom, Edge::front};
    GuardedBuffer back{kRoom, Edge::back};
    GuardedBuffer index{kRoom / 16};
  };

  Inputs for_messages_;
  Inputs for_prefixes_;
  Inputs* inputs_ = &for_messages_;
  GuardedBuffer front_output_{kRoom, Edge::front};
  GuardedBuffer back_output_{kRoom, Edge::back};
};

}  // namespace manylane::test
