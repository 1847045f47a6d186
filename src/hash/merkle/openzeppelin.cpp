#include "hash/merkle/openzeppelin.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>
#include <mutex>

#include "runtime/progress.hpp"
#include "runtime/split.hpp"
#include "runtime/threads.hpp"
#include "support/error.hpp"

namespace manylane::merkle {
namespace {

constexpr size_t kPairSize = 2 * kWordSize;

// More than a row or a pair needs, so that a slice leaves room in the cache for its input.
constexpr size_t kScratchSize = 16 * kPairSize;

// Which comes first is a coin toss, so only a tie in the first eight bytes takes a branch.
void write_in_order(const uint8_t* a, const uint8_t* b, uint8_t* pair) {
  const uint64_t a_front = __builtin_bswap64(load<uint64_t>(a));
  const uint64_t b_front = __builtin_bswap64(load<uint64_t>(b));
  size_t a_at = a_front > b_front ? kWordSize : 0;
  if (a_front == b_front && std::memcmp(a, b, kWordSize) > 0) a_at = kWordSize;
  std::memcpy(pair + a_at, a, kWordSize);
  std::memcpy(pair + (kWordSize - a_at), b, kWordSize);
}

std::string hash_pair(std::string_view a, std::string_view b, const runtime::Options& options) {
  uint8_t pair[kPairSize];
  write_in_order(bytes_of(a).data, bytes_of(b).data, pair);
  std::string node(kWordSize, '\0');
  keccak_each(Messages::one(pair, sizeof pair), writable(node), options);
  return node;
}

size_t checked_size(Table table) {
  const size_t rows = table[0].values.count;
  if (rows == 0) refuse_argument("an OpenZeppelin tree needs at least 1 row");
  if (rows <= UINT32_MAX) return rows;
  throw Error(MANYLANE_ERROR_LIMIT, "an OpenZeppelin tree has at most 2^32 - 1 rows");
}

}  // namespace

void hash_leaves(Table table, bool is_simple, uint8_t* leaves, const runtime::Options& options) {
  const auto hash_rows = [&](size_t begin, size_t end, const runtime::Options& step) {
    const EncodedRows encoded(table, begin, end, step);
    const Messages rows = encoded.rows();
    uint8_t* const to = leaves + begin * kWordSize;
    if (is_simple) return void(std::copy_n(rows.data, rows.size, to));
    const runtime::Buffer inner(rows.count * kWordSize, step);
    keccak_each(rows, inner.data(), step.quiet());
    keccak_each(Messages::chunks(inner.data(), inner.size(), kWordSize), to, step);
  };
  // Whichever thread finds it, the first bad row is the one to report.
  std::mutex mutex;
  std::exception_ptr failure;
  size_t failed_at = SIZE_MAX;
  const Messages results = Messages::chunks(leaves, table[0].values.count * kWordSize, kWordSize);
  runtime::for_each_slice(
      results, kScratchSize, options, [&](size_t begin, size_t end, auto& step) {
        if (const std::lock_guard lock(mutex); begin > failed_at) return;
        const std::exception_ptr thrown = runtime::attempt([&] { hash_rows(begin, end, step); });
        const std::lock_guard lock(mutex);
        if (!thrown || begin > failed_at) return;
        failure = thrown;
        failed_at = begin;
      });
  if (failure) std::rethrow_exception(failure);
}

OpenZeppelinTree::OpenZeppelinTree(Table table, bool is_simple, const Rank* rank,
                                   const runtime::Options& options)
    : size_(checked_size(table)),
      is_simple_(is_simple),
      slots_(runtime::lasting_buffer(size_ * kPairSize)),
      ranks_(runtime::lasting_buffer(size_ * sizeof(uint32_t))) {
  for (const Column& column : table) types_.push_back(column.type_name);
  runtime::Progress progress(options, (2 * size_ - 1) * kWordSize);
  // The leaves wait in the slots of the inner nodes until they have their places.
  progress.run_part(size_ * kWordSize, options,
                    [&](auto& part) { hash_leaves(table, is_simple, slot(0), part); });
  auto* const ranks = ranks_.data<uint32_t>();
  if (rank == nullptr) {
    progress.run_part(
        0, options, [&](auto& part) { sort_leaves(slot(0), size_, slot(2 * size_), ranks, part); });
  } else {
    for (size_t row = 0; row < size_; ++row) {
      ranks[row] = (*rank)(row);
      std::memcpy(slot(position(row) + 1), slot(row), kWordSize);
    }
  }
  // The children of these slots all lie at `end` or later.
  for (size_t end = size_; end > 1;) {
    const size_t begin = divide_up(end, 2);
    progress.run_part((end - begin) * kWordSize, options,
                      [&](auto& part) { hash_parents(begin, end, part); });
    end = begin;
  }
}

void OpenZeppelinTree::hash_parents(size_t begin, size_t end, const runtime::Options& options) {
  const Messages parents = Messages::chunks(slot(begin), (end - begin) * kWordSize, kWordSize);
  runtime::for_each_slice(
      parents, kScratchSize, options, [&](size_t first, size_t last, auto& step) {
        const runtime::Buffer pairs((last - first) * kPairSize, step);
        const uint8_t* const children = slot(2 * (begin + first));
        for (size_t at = 0; at < pairs.size(); at += kPairSize) {
          write_in_order(children + at, children + at + kWordSize, pairs.data() + at);
        }
        keccak_each(Messages::chunks(pairs.data(), pairs.size(), kPairSize), slot(begin + first),
                    step);
      });
}

void OpenZeppelinTree::write_proofs(const Proofs& proofs) const {
  for (size_t i = 0; i < proofs.count; ++i) {
    uint8_t* const proof = proofs.hashes + i * proofs.stride;
    uint8_t length = 0;
    for (size_t at = position(proofs.first + i) + 1; at != 1; at /= 2) {
      std::memcpy(proof + length++ * kWordSize, slot(at ^ 1), kWordSize);
    }
    proofs.lengths[i] = length;
  }
}

OpenZeppelinTree::Multiproof OpenZeppelinTree::multiproof(std::span<uint64_t> indices) const {
  std::sort(indices.begin(), indices.end(),
            [&](uint64_t a, uint64_t b) { return position(a) > position(b); });
  if (const auto twice = std::ranges::adjacent_find(indices); twice != indices.end()) {
    refuse_argument("index " + std::to_string(*twice) + " is given twice");
  }
  if (indices.empty()) return {std::string(root())};
  std::deque<size_t> slots;
  for (const uint64_t index : indices) slots.push_back(position(index) + 1);
  Multiproof proof;
  while (slots.front() != 1) {
    const size_t sibling = slots.front() ^ 1;
    slots.pop_front();
    const bool is_known = !slots.empty() && slots.front() == sibling;
    is_known ? slots.pop_front() : void(proof.hashes += node(sibling - 1));
    proof.flags += is_known ? '\1' : '\0';
    slots.push_back(sibling / 2);
  }
  return proof;
}

uint64_t OpenZeppelinTree::find(std::string_view leaf) const {
  size_t index = 0;
  while (index < size_ && node(position(index)) != leaf) ++index;
  return index;
}

void verify_leaf(std::string_view root, std::string_view leaf, std::string_view proof,
                 const runtime::Options& options) {
  if (leaf.size() != kWordSize) reject("a leaf has 32 bytes, not " + std::to_string(leaf.size()));
  ProofReader siblings(proof, kWordSize);
  std::string node(leaf);
  while (siblings.left() != 0) node = hash_pair(node, siblings.next(), options);
  siblings.finish(node, root);
}

void verify_multiproof(std::string_view root, std::string_view leaves, std::string_view proof,
                       std::string_view flags, const runtime::Options& options) {
  ProofReader siblings(proof, kWordSize);
  std::deque<std::string> known;
  for (ProofReader given(leaves, kWordSize, "the leaves"); given.left() != 0;) {
    known.emplace_back(given.next());
  }
  if (known.empty()) reject("a multiproof of no leaves proves nothing");
  const auto take = [&] {
    if (known.empty()) reject("the flags ask for more leaves than there are");
    std::string node = std::move(known.front());
    known.pop_front();
    return node;
  };
  for (const char flag : flags) {
    if (flag != '\0' && flag != '\1') reject("a flag is 0 or 1");
    const std::string node = take();
    known.push_back(hash_pair(node, flag == '\1' ? take() : std::string(siblings.next()), options));
  }
  if (known.size() != 1) reject("the flags leave some leaves out");
  siblings.finish(known.front(), root);
}

}  // namespace manylane::merkle
