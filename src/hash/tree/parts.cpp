// The leaves of KT and ParallelHash.
#include "hash/tree/parts.hpp"

#include <algorithm>

#include "runtime/leaves.hpp"
#include "runtime/placement.hpp"

namespace manylane::hash {
namespace {

// How a part, with the algorithm's tail after it if it is the last, falls into chunks. In bytes.
struct Cut {
  Cut(const Algorithm& algorithm, const Part& part) {
    const Chunking& chunking = algorithm.chunking;
    const bool has_head = algorithm.construction == Construction::kt && part.offset == 0;
    const size_t room = has_head ? chunking.chunk_size : 0;
    const size_t whole_tail = part.last ? chunking.tail.size() : 0;
    head = std::min(part.data.size, room);
    head_tail = std::min(whole_tail, room - head);
    whole_chunks = (part.data.size - head) / chunking.chunk_size;
    rest = (part.data.size - head) % chunking.chunk_size;
    tail = whole_tail - head_tail;
    values = whole_chunks + divide_up(rest + tail, chunking.chunk_size);
    const bool has_leaves = part.last ? values != 0 : head == room;
    marker = has_head && has_leaves ? sizeof kKtMarker : 0;
  }

  size_t head;       // KT's first chunk: from the message,
  size_t head_tail;  // and from the tail if the message is short
  size_t marker;
  size_t whole_chunks;  // a count
  size_t rest;          // the last chunks: what remains of the message,
  size_t tail;          // and of the tail
  size_t values;        // a count
};

}  // namespace

size_t summary_size(const Algorithm& algorithm, const Part& part) {
  const Cut cut(algorithm, part);
  return cut.head + cut.head_tail + cut.marker + cut.values * algorithm.chunking.value_size;
}

void summarize(const Algorithm& algorithm, std::span<const Part> parts,
               const runtime::Options& options) {
  const Chunking& chunking = algorithm.chunking;
  size_t joined_size = 0;
  for (const Part& part : parts) {
    const Cut cut(algorithm, part);
    if (cut.tail != 0) joined_size += cut.rest + cut.tail;
  }
  const runtime::Buffer joined(joined_size, options);
  uint8_t* next_joined = joined.data();

  runtime::Copies copies(options, 4 * parts.size());
  std::vector<runtime::Leaves> leaves;
  leaves.reserve(2 * parts.size());
  const auto add_leaves = [&](Bytes chunks, uint8_t* values) {
    if (chunks.size == 0) return;
    leaves.push_back({Messages::chunks(chunks.data, chunks.size, chunking.chunk_size), values});
  };
  for (const Part& part : parts) {
    const Cut cut(algorithm, part);
    Bytes data = part.data;
    Bytes tail{chunking.tail.data(), cut.head_tail + cut.tail};
    uint8_t* values = copies.add(part.summary, runtime::take(data, cut.head));
    values = copies.add_from_host(values, runtime::take(tail, cut.head_tail));
    values = copies.add_from_host(values, {kKtMarker, cut.marker});

    add_leaves(runtime::take(data, data.size - cut.rest), values);
    if (tail.size != 0) {
      const Bytes last_chunks{next_joined, data.size + tail.size};
      next_joined = copies.add_from_host(copies.add(next_joined, data), tail);
      data = last_chunks;
    }
    add_leaves(data, values + cut.whole_chunks * chunking.value_size);
  }
  copies.run();
  runtime::run_on_leaves({.scheme = chunking.scheme, .digest_size = chunking.value_size}, leaves,
                         options);
}

}  // namespace manylane::hash
