#include "runtime/placement.hpp"

#include <algorithm>

#include "runtime/hash.hpp"
#include "runtime/messages.hpp"

namespace manylane::runtime {

void move_bytes(uint8_t* to, Bytes from, const Options& options) {
  if (!options.on_device()) return void(std::memmove(to, from.data, from.size));
  const Buffer held(from.size, options);
  copy(held.data(), from.data, from.size, options);
  copy(to, held.data(), from.size, options);
}

void write_from_host(uint8_t* output, size_t size, const Options& options,
                     FunctionRef<void(uint8_t*)> write) {
  if (!options.on_device()) return write(output);
  const Buffer on_host(size, for_host_memory(options));
  write(on_host.data());
  copy(output, on_host.data(), size, options);
}

void update_at_place(void* host, size_t size, const Options& options,
                     FunctionRef<void(void*)> update) {
  if (!options.on_device()) return update(host);
  const Buffer placed(size, options);
  copy(placed.data(), host, size, options);
  update(placed.data());
  copy(host, placed.data(), size, options);
}

Placed::Placed(const void* host, size_t size, const Options& options)
    : data_(static_cast<const uint8_t*>(host)) {
  if (!options.on_device() || size == 0) return;
  copy_ = Buffer(size, options);
  copy(copy_.data(), host, size, options);
  data_ = copy_.data();
}

void run_listed(HashJob job, std::span<const Bytes> messages, const Options& options) {
  if (messages.empty()) return;
  const Placed list(messages.data(), messages.size_bytes(), options);
  job.messages = as_messages(messages);
  job.messages.index = list.data();
  run(job, options);
}

uint8_t* Copies::add(uint8_t* to, Bytes from) {
  constexpr size_t kLongest = 8 << 10;  // one warp makes each copy, and the launch waits for it
  if (options_.on_device()) {
    for (size_t done = 0; done < from.size; done += kLongest) {
      copies_.push_back({to + done, from.data + done, std::min(kLongest, from.size - done)});
    }
  } else {
    fetch(to, from, options_);
  }
  return to + from.size;
}

uint8_t* Copies::add_from_host(uint8_t* to, Bytes from) {
  if (!options_.on_device() || from.size == 0) return add(to, from);
  literals_.push_back({to, from.size});
  literal_bytes_.insert(literal_bytes_.end(), from.data, from.data + from.size);
  return to + from.size;
}

void Copies::run() {
  const Placed bytes(literal_bytes_.data(), literal_bytes_.size(), options_);
  Bytes rest{bytes.data(), literal_bytes_.size()};
  for (const Target& literal : literals_) add(literal.data, take(rest, literal.size));
  if (copies_.empty()) return;
  const Placed list(copies_.data(), copies_.size() * sizeof(gpu::Copy), options_);
  gpu::copy_many(reinterpret_cast<const gpu::Copy*>(list.data()), copies_.size(), options_.place);
}

void write_scattered(std::span<const Target> targets, const Options& options,
                     FunctionRef<void(uint8_t*)> write) {
  size_t size = 0;
  bool are_adjacent = true;
  for (const Target& target : targets) {
    are_adjacent = are_adjacent && target.data == targets[0].data + size;
    size += target.size;
  }
  if (size == 0) return;
  if (are_adjacent) return write(targets[0].data);
  const Buffer packed(size, options);
  write(packed.data());
  Copies copies(options, targets.size());
  for (Bytes rest{packed.data(), size}; const Target& target : targets) {
    const Bytes bytes = take(rest, target.size);
    if (target.data != nullptr) copies.add(target.data, bytes);
  }
  copies.run();
}

Buffer pad_keys_in_place(KeyBlocksJob job, size_t longest, const Options& options) {
  if (!options.on_device() || !none_longer(job.keys, longest, options)) return {};
  Buffer blocks(job.words() * sizeof(uint64_t), options);
  job.blocks = blocks.data<uint64_t>();
  gpu::launch(job, options.place);
  return blocks;
}

bool none_longer(const Messages& messages, size_t size, const Options& options) {
  if (messages.layout == Layout::strided) return messages.length <= size;
  if (!options.on_device()) return longest_size(messages) <= size;
  const size_t most_possible = std::min(messages.count, messages.size / size + 1);
  return gpu::inspect_offsets(messages, size + 1, most_possible, options.place)
      .long_messages.empty();
}

Messages indexed_on_host(const Messages& messages, std::vector<int64_t>& storage,
                         const Options& options) {
  if (!options.on_device() || messages.layout == Layout::strided) return messages;
  storage.resize(messages.count + 1);
  if (messages.layout == Layout::offsets64) {
    copy(storage.data(), messages.index, storage.size() * sizeof(int64_t), options);
  } else {
    std::vector<int32_t> narrow(storage.size());
    copy(narrow.data(), messages.index, narrow.size() * sizeof(int32_t), options);
    std::ranges::copy(narrow, storage.begin());
  }
  Messages indexed = messages;
  indexed.layout = Layout::offsets64;
  indexed.index = storage.data();
  return indexed;
}

HostStrings::HostStrings(const Messages& strings, const Options& options)
    : strings_(indexed_on_host(strings, offsets_, options)) {
  constexpr size_t kBudget = size_t{16} << 20;
  size_t count = 1;
  for (size_t size = strings_[0].size; count < strings_.count; ++count) {
    size += strings_[count].size;
    if (size > kBudget) break;
  }
  strings_ = strings_.slice(0, count);
  if (!options.on_device()) return;

  const Bytes all = extent(strings_);
  const bool has_gaps = strings_.layout == Layout::strided && strings_.stride > strings_.length;
  const size_t size = has_gaps ? strings_.count * strings_.length : all.size;
  bytes_ = Buffer(size, for_host_memory(options));
  if (has_gaps && size != 0) {
    copy_rows(bytes_.data(), strings_.length, all.data, strings_.stride, strings_.length,
              strings_.count, options);
  } else {
    fetch(bytes_.data(), {all.data, size}, options);
  }
  if (has_gaps) strings_.stride = strings_.length;
  for (int64_t& offset : offsets_) offset -= all.data - strings_.data;
  strings_.data = bytes_.data();
  strings_.size = size;
}

}  // namespace manylane::runtime
