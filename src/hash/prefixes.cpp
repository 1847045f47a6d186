#include "hash/prefixes.hpp"

#include "hash/encodings.hpp"
#include "hash/hash.hpp"
#include "hash/hasher.hpp"
#include "runtime/messages.hpp"
#include "runtime/placement.hpp"
#include "runtime/split.hpp"

namespace manylane::hash {
namespace {

// Strings laid end to end at options.place.
class PackedStrings {
 public:
  // String i has size_of(i) bytes, which add(i, to, copies) supplies.
  template <class SizeOf, class Add>
  PackedStrings(size_t count, SizeOf size_of, Add add, const runtime::Options& options)
      : offsets_(offsets_for(count, size_of)),
        index_(offsets_.data(), offsets_.size() * sizeof(int64_t), options),
        bytes_(static_cast<size_t>(offsets_.back()), options) {
    runtime::Copies copies(options, 2 * count);
    for (size_t i = 0; i < count; ++i) add(i, bytes_.data() + offsets_[i], copies);
    copies.run();
  }

  [[nodiscard]] Messages strings() const {
    return {.layout = Layout::offsets64,
            .count = offsets_.size() - 1,
            .data = bytes_.data(),
            .size = bytes_.size(),
            .index = index_.data()};
  }

 private:
  template <class SizeOf>
  static std::vector<int64_t> offsets_for(size_t count, SizeOf size_of) {
    std::vector<int64_t> offsets(count + 1);
    for (size_t i = 0; i < count; ++i) {
      offsets[i + 1] = offsets[i] + static_cast<int64_t>(size_of(i));
    }
    return offsets;
  }

  std::vector<int64_t> offsets_;
  runtime::Placed index_;
  runtime::Buffer bytes_;
};

// One job takes the whole blocks of the prefixes, and a second starts from its states.
void run_in_two_steps(const HashJob& job, const runtime::Options& options) {
  const size_t count = job.messages.count;
  std::vector<int64_t> offsets;
  const Messages prefixes = runtime::indexed_on_host(job.prefixes, offsets, options);
  std::vector<Bytes> parts(2 * count);
  for (size_t i = 0; i < count; ++i) {
    Bytes& rest = parts[count + i] = prefixes[i];
    parts[i] = runtime::take(rest, rest.size - rest.size % job.scheme.block_size);
  }
  const runtime::Placed placed(parts.data(), parts.size() * sizeof(Bytes), options);
  const auto* const spans = reinterpret_cast<const Bytes*>(placed.data());
  const runtime::Buffer states(count * sizeof(State), options);
  runtime::run(runtime::KeyedJob{{.scheme = job.scheme,
                                  .start = job.start,
                                  .starts = job.starts,
                                  .messages = Messages::spans(spans, count),
                                  .ends = states.data<State>()}},
               options.quiet());
  runtime::KeyedJob second{job};
  second.starts = states.data<State>();
  second.prefixes = Messages::spans(spans + count, count);
  runtime::run(second, options);
}

}  // namespace

void run_with_any_prefixes(const HashJob& job, const runtime::Options& options) {
  if (!job.has_prefixes() ||
      runtime::none_longer(job.prefixes, job.scheme.block_size - 1, options)) {
    return runtime::run(job, options);
  }
  runtime::for_each_slice(job.messages, sizeof(State) + 2 * sizeof(Bytes), options,
                          [&](size_t begin, size_t end, const runtime::Options& step) {
                            run_in_two_steps(runtime::KeyedJob{job.slice(begin, end)}, step);
                          });
}

void hash_single_elements(const Algorithm& algorithm, const Messages& messages, uint8_t* digests,
                          size_t digest_size, const runtime::Options& options) {
  HashJob job{algorithm.scheme, algorithm.start, nullptr,    messages,
              algorithm.suffix, digests,         digest_size};
  if (messages.layout == Layout::strided && messages[messages.count - 1].size == messages.length) {
    const Suffix length = element_header(messages.length);
    const runtime::Placed placed(length.bytes, length.size, options);
    job.prefixes = Messages::repeated({placed.data(), length.size}, messages.count);
    return runtime::run(job, options);
  }
  const auto work = [&](size_t begin, size_t end, const runtime::Options& step) {
    HashJob part = job.slice(begin, end);
    std::vector<int64_t> offsets;
    const Messages elements = runtime::indexed_on_host(part.messages, offsets, step);
    const PackedStrings lengths(
        elements.count, [&](size_t i) { return element_header(elements[i].size).size; },
        [&](size_t i, uint8_t* to, runtime::Copies& copies) {
          copies.add_from_host(to, bytes_of(element_header(elements[i].size)));
        },
        step);
    part.prefixes = lengths.strings();
    runtime::run(part, step);
  };
  runtime::for_each_slice(messages, 4 * sizeof(Suffix), options, work);
}

void hash_joined(const Algorithm& algorithm, const Messages& prefixes, const Messages& messages,
                 uint8_t* digests, const runtime::Options& options) {
  // From this size on, copying a tree's state takes less time than hashing its prefix again.
  constexpr size_t kLongPrefix = 32 << 10;
  const bool is_begun = algorithm.tree && is_shared(prefixes) && prefixes.length >= kLongPrefix;
  Hasher begun(algorithm, options.quiet());
  if (is_begun) {
    begun.update(prefixes[0]);
    begun.flush();
  }

  const size_t size = algorithm.digest_size;
  std::vector<int64_t> offsets;
  const Messages listed = runtime::indexed_on_host(prefixes, offsets, options);
  const auto stream = [&](size_t i, Bytes message, const runtime::Options& how) {
    Hasher hasher(begun, how);
    const Bytes parts[] = {is_begun ? Bytes{} : listed[i], message};
    hasher.update_joined(parts);
    runtime::write_from_host(digests + i * size, size, how,
                             [&](uint8_t* to) { hasher.finish(to, size); });
  };
  const auto work = [&](size_t first, std::span<const Bytes> slice, const runtime::Options& how) {
    // A message that is too large to copy comes alone.
    if (is_begun || slice.size() == 1) {
      for (size_t i = 0; i < slice.size(); ++i) stream(first + i, slice[i], how);
      return;
    }
    const PackedStrings joined(
        slice.size(), [&](size_t i) { return listed[first + i].size + slice[i].size; },
        [&](size_t i, uint8_t* to, runtime::Copies& copies) {
          copies.add(copies.add(to, listed[first + i]), slice[i]);
        },
        how);
    hash_batch(algorithm, joined.strings(), digests + first * size, how.quiet());
  };
  const size_t extra = runtime::longest_size(listed) + 4 * sizeof(Bytes);
  runtime::for_each_slice_of_trees(
      messages, [&](size_t length) { return length + extra; }, SIZE_MAX, options, work);
}

}  // namespace manylane::hash
