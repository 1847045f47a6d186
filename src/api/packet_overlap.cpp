#include "api/packet_overlap.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "api/boundary.hpp"
#include "runtime/placement.hpp"

namespace manylane::api {
namespace {

uintptr_t start_of(Bytes bytes) { return reinterpret_cast<uintptr_t>(bytes.data); }
uintptr_t end_of(Bytes bytes) { return start_of(bytes) + bytes.size; }

struct Field {
  Messages PipoPacketJob::*strings;
  const char* name;
};

constexpr Field kInputs{&PipoPacketJob::inputs, "the inputs"};
constexpr Field kOutputs{&PipoPacketJob::outputs, "the outputs"};
constexpr Field kFields[] = {kInputs,
                             {&PipoPacketJob::keys, "the keys"},
                             {&PipoPacketJob::nonces, "the nonces"},
                             {&PipoPacketJob::associated, "the associated data"},
                             kOutputs};

// The array of offsets or spans.
Bytes index_of(const Messages& strings) {
  const auto* const index = static_cast<const uint8_t*>(strings.index);
  switch (strings.layout) {
    case Layout::offsets32: return {index, (strings.count + 1) * sizeof(int32_t)};
    case Layout::offsets64: return {index, (strings.count + 1) * sizeof(int64_t)};
    case Layout::spans: return {index, strings.count * sizeof(Bytes)};
    default: return {};
  }
}

Bytes key_indices_of(const PipoPacketJob& job) {
  return {reinterpret_cast<const uint8_t*>(job.key_indices),
          job.key_indices == nullptr ? 0 : job.inputs.count * sizeof(uint32_t)};
}

Bytes verdicts_of(const PipoPacketJob& job) { return {job.verdicts, job.inputs.count}; }

// Whether each result starts where its input does, and no input reaches into the next.
bool is_all_in_place(const PipoPacketJob& job) {
  const Messages& inputs = job.inputs;
  const Messages& outputs = job.outputs;
  if (inputs.layout != outputs.layout || inputs.data != outputs.data) return false;
  if (inputs.layout != Layout::strided) return inputs.index == outputs.index;
  return inputs.stride == outputs.stride && inputs.length <= inputs.stride;
}

// Whether the strings and the results are separate members of one array of records.
bool lie_between_results(const PipoPacketJob& job, const Messages& strings) {
  const size_t stride = job.outputs.stride;
  if (job.inputs.layout != Layout::strided || job.outputs.layout != Layout::strided ||
      strings.layout != Layout::strided || strings.stride != stride || stride == 0) {
    return false;
  }
  const size_t distance =
      (start_of(strings[0]) % stride + stride - start_of(job.outputs[0]) % stride) % stride;
  return job.result_size(job.inputs.length) <= distance && distance + strings.length <= stride;
}

// The usual cases, which show without visiting each packet.
bool is_plainly_safe(const PipoPacketJob& job) {
  const auto buffer_of = [](const Messages& strings) { return Bytes{strings.data, strings.size}; };
  const auto is_written = [&](Bytes bytes) {
    return overlap(bytes, buffer_of(job.outputs)) || overlap(bytes, verdicts_of(job));
  };
  for (const auto& [field, name] : kFields) {
    const Messages& strings = job.*field;
    if (strings.layout == Layout::spans || is_written(index_of(strings))) return false;
    const Bytes buffer = buffer_of(strings);
    if (overlap(buffer, verdicts_of(job))) return false;
    if (field == kOutputs.strings || (field == kInputs.strings && is_all_in_place(job))) continue;
    if (is_written(buffer) && !lie_between_results(job, strings)) return false;
  }
  return !is_written(key_indices_of(job));
}

std::string string_name(size_t i, const char* field) {
  return "string " + std::to_string(i) + " of " + field;
}

[[noreturn]] void refuse_result(size_t packet, const std::string& victim) {
  refuse_argument("outputs: string " + std::to_string(packet) + " overlaps " + victim);
}

// What the packets write, in the order of its addresses.
class Results {
 public:
  static constexpr size_t kNone = ~size_t{0};

  explicit Results(const PipoPacketJob& job) {
    sorted_.reserve(job.inputs.count);
    for (size_t packet = 0; packet < job.inputs.count; ++packet) {
      // A GPU checks the room itself, and writes no further.
      const Bytes room = job.outputs[packet];
      const size_t size = lesser(room.size, job.result_size(job.inputs[packet].size));
      if (size != 0) sorted_.push_back({start_of(room), start_of(room) + size, packet});
    }
    // Allocators leave long runs in order, on which merging is fastest.
    if (!std::ranges::is_sorted(sorted_, {}, &Result::start)) {
      std::ranges::stable_sort(sorted_, {}, &Result::start);
    }
    for (size_t i = 1; i < sorted_.size(); ++i) {
      if (sorted_[i].start >= sorted_[i - 1].end) continue;
      refuse_result(sorted_[i].packet, string_name(sorted_[i - 1].packet, kOutputs.name));
    }
  }

  // A packet whose result overlaps the bytes, other than `owner` if its result starts with them.
  size_t find(Bytes bytes, size_t owner = kNone) {
    if (bytes.size == 0) return kNone;
    const auto ends_before = [&](const Result& result) { return result.end <= start_of(bytes); };
    // Strings mostly come in order, so the answer is at the last one or next to it.
    if (cursor_ < sorted_.size() && ends_before(sorted_[cursor_])) ++cursor_;
    if ((cursor_ < sorted_.size() && ends_before(sorted_[cursor_])) ||
        (cursor_ != 0 && !ends_before(sorted_[cursor_ - 1]))) {
      cursor_ = std::ranges::partition_point(sorted_, ends_before) - sorted_.begin();
    }
    for (size_t i = cursor_; i < sorted_.size() && sorted_[i].start < end_of(bytes); ++i) {
      const Result& result = sorted_[i];
      if (result.packet != owner || result.start != start_of(bytes)) return result.packet;
    }
    return kNone;
  }

 private:
  struct Result {
    uintptr_t start;
    uintptr_t end;
    size_t packet;
  };

  std::vector<Result> sorted_;
  size_t cursor_ = 0;
};

}  // namespace

void refuse_overlaps(const PipoPacketJob& job, const runtime::Options& options) {
  if (is_plainly_safe(job)) return;
  PipoPacketJob on_host = job;
  std::vector<int64_t> offsets[std::size(kFields)];
  for (auto* storage = offsets; const auto& [field, name] : kFields) {
    on_host.*field = runtime::indexed_on_host(job.*field, *storage++, options);
  }

  Results results(on_host);
  const auto keep_verdicts_off = [&](Bytes bytes, auto name) {
    if (!overlap(bytes, verdicts_of(job))) return;
    refuse_argument(std::string("verdicts: they overlap ") + name());
  };
  const auto protect = [&](Bytes bytes, size_t owner, auto name) {
    keep_verdicts_off(bytes, name);
    const size_t packet = results.find(bytes, owner);
    if (packet != Results::kNone) refuse_result(packet, name());
  };
  for (const Field& field : kFields) {
    const Messages& strings = on_host.*field.strings;
    const bool is_one_string = strings.layout == Layout::strided && strings.stride == 0 &&
                               field.strings != kInputs.strings;
    for (size_t i = 0; i < (is_one_string ? lesser<size_t>(strings.count, 1) : strings.count);
         ++i) {
      const auto name = [&] { return string_name(i, field.name); };
      if (field.strings == kOutputs.strings) {
        keep_verdicts_off(strings[i], name);
      } else {
        protect(strings[i], field.strings == kInputs.strings ? i : Results::kNone, name);
      }
    }
    protect(index_of(job.*field.strings), Results::kNone,
            [&] { return std::string("the offsets or spans of ") + field.name; });
  }
  protect(key_indices_of(job), Results::kNone, [] { return "the key indices"; });
}

}  // namespace manylane::api
