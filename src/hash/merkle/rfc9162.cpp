#include "hash/merkle/rfc9162.hpp"

#include <algorithm>
#include <bit>

#include "hash/hash.hpp"
#include "runtime/hash.hpp"
#include "runtime/placement.hpp"
#include "runtime/split.hpp"
#include "support/error.hpp"

namespace manylane::merkle {
namespace {

constexpr char kLeafPrefix = 0;
constexpr char kParentPrefix = 1;

size_t node_size(const hash::Algorithm& hash) {
  if (hash.construction == hash::Construction::plain && hash.traits == 0) return hash.digest_size;
  refuse_argument("a Merkle tree takes a plain hash of fixed length, such as sha3-256, not " +
                  hash.name);
}

std::string digest(const hash::Algorithm& hash, const std::string& message,
                   const runtime::Options& options) {
  std::string node(node_size(hash), '\0');
  hash::hash(hash, bytes_of(message), writable(node), node.size(), options);
  return node;
}

std::string parent(const hash::Algorithm& hash, std::string_view left, std::string_view right,
                   const runtime::Options& options) {
  return digest(hash, std::string{kParentPrefix}.append(left).append(right), options);
}

// Calls visit(level, sibling) along the path of a leaf, from `level` up. An even sibling is on the
// left. A last node that has none moves up unchanged.
template <class Visit>
void walk_path(uint64_t index, uint64_t size, size_t level, Visit visit) {
  for (uint64_t node = index >> level, last = (size - 1) >> level; last != 0;
       node /= 2, last /= 2, ++level) {
    if ((node ^ 1) <= last) visit(level, node ^ 1);
  }
}

std::string memory_name(int device) {
  return device == MANYLANE_HOST ? "in host memory" : "on GPU " + std::to_string(device);
}

}  // namespace

Rfc9162Tree::Rfc9162Tree(const hash::Algorithm& hash, bool keeps_nodes)
    : hash_(hash), keeps_nodes_(keeps_nodes) {
  edge_.back() = digest(hash_, "", {.backend = runtime::find_backend("cpu")});
}

void Rfc9162Tree::append(const Messages& entries, const runtime::Options& options) {
  constexpr size_t kLeavesForThread = size_t{2} << 20;  // in bytes
  if (entries.count == 0) return;
  const size_t entry_cost = 2 * hash_.digest_size;  // a leaf, and its share of the levels above
  if (entries.count > PTRDIFF_MAX / entry_cost - size()) {
    throw Error(MANYLANE_ERROR_LIMIT,
                "a Merkle tree cannot have " + std::to_string(entries.count) + " more entries");
  }
  runtime::Progress progress(options, entries.count * entry_cost);
  Frontier frontier = frontier_;
  if (keeps_nodes_) {
    const std::vector<uint8_t*> ends = reserve(size() + entries.count, options.place.device);
    runtime::use_lasting(options, [&] { grow(frontier, entries, ends, progress, options); });
  } else {
    const size_t rows =
        std::bit_floor(runtime::scratch_budget(kLeavesForThread, options) / hash_.digest_size);
    for (size_t begin = 0; begin < entries.count; begin += rows) {
      const Messages slice = entries.slice(begin, std::min(entries.count, begin + rows));
      grow_in_scratch(frontier, slice, progress, options);
    }
  }
  edge_ = fold(frontier, options.on_this_core());
  frontier_ = std::move(frontier);
}

// Returns where each level now ends.
std::vector<uint8_t*> Rfc9162Tree::reserve(uint64_t new_size, int device) {
  if (size() != 0 && device != device_) {
    refuse_argument("the tree lies " + memory_name(device_) + ", but the entries lie " +
                    memory_name(device) + ": move them");
  }
  device_ = device;
  // A failed call may have left levels that are empty, and that lie elsewhere.
  levels_.resize(std::bit_width(size()));
  levels_.resize(std::bit_width(new_size));
  std::vector<uint8_t*> ends;
  for (size_t level = 0; level < levels_.size(); ++level) {
    runtime::Buffer& nodes = levels_[level];
    const size_t used = (size() >> level) * hash_.digest_size;
    const size_t needed = (new_size >> level) * hash_.digest_size;
    if (nodes.size() < needed) {
      runtime::Buffer larger = runtime::lasting_buffer(std::max(needed, used + used / 2), device);
      runtime::copy(larger.data(), nodes.data(), used, runtime::lasting_place(device));
      nodes = std::move(larger);
    }
    ends.push_back(nodes.data() + used);
  }
  return ends;
}

// Writes the new nodes of each level from ends[level] on. The level's peak lies just before that.
void Rfc9162Tree::grow(Frontier& frontier, const Messages& entries, std::span<uint8_t* const> ends,
                       runtime::Progress& progress, const runtime::Options& options) const {
  constexpr char kPrefixes[] = {kLeafPrefix, kParentPrefix};
  const runtime::Placed prefixes(kPrefixes, sizeof kPrefixes, options);
  const size_t width = hash_.digest_size;
  const uint64_t old_size = std::exchange(frontier.size, frontier.size + entries.count);
  const auto added = [&](size_t level) { return (frontier.size >> level) - (old_size >> level); };

  Messages inputs = entries;
  for (size_t level = 0; inputs.count != 0; ++level) {
    const Bytes prefix{prefixes.data() + (level == 0 ? 0 : 1), 1};
    const HashJob job{.scheme = hash_.scheme,
                      .start = hash_.start,
                      .messages = inputs,
                      .digests = ends[level],
                      .digest_size = width,
                      .prefixes = Messages::repeated(prefix, inputs.count)};
    progress.run_part(inputs.count * width, options,
                      [&](const runtime::Options& part) { runtime::run(job, part); });
    const uint8_t* const children = ends[level] - (old_size >> level & 1) * width;
    inputs = Messages::chunks(children, added(level + 1) * 2 * width, 2 * width);
  }
  // The highest level that has grown has a new peak, so this waits for all the work.
  for (size_t level = 0; added(level) != 0; ++level) {
    std::string& peak = frontier.peaks[level];
    peak.resize((frontier.size >> level & 1) * width);
    runtime::copy(peak.data(), ends[level] + (added(level) - 1) * width, peak.size(), options);
  }
}

void Rfc9162Tree::grow_in_scratch(Frontier& frontier, const Messages& entries,
                                  runtime::Progress& progress,
                                  const runtime::Options& options) const {
  const size_t width = hash_.digest_size;
  const runtime::Buffer scratch(2 * (entries.count + kLevels) * width, options);
  std::vector<uint8_t*> ends;
  for (uint8_t* next = scratch.data();;) {
    const size_t level = ends.size();
    const size_t added = ((frontier.size + entries.count) >> level) - (frontier.size >> level);
    if (added == 0) break;
    const std::string& peak = frontier.peaks[level];
    runtime::copy(next, peak.data(), peak.size(), options);
    ends.push_back(next + peak.size());
    next += peak.size() + added * width;
  }
  grow(frontier, entries, ends, progress, options);
}

Rfc9162Tree::Edge Rfc9162Tree::fold(const Frontier& frontier,
                                    const runtime::Options& options) const {
  Edge edge;
  for (size_t level = 0; level < kLevels; ++level) {
    const std::string& peak = frontier.peaks[level];
    const std::string& right = edge[level];
    edge[level + 1] = peak.empty()    ? right
                      : right.empty() ? peak
                                      : parent(hash_, peak, right, options);
  }
  return edge;
}

void Rfc9162Tree::require_nodes() const {
  if (keeps_nodes_) return;
  throw Error(MANYLANE_ERROR_STATE, "this tree keeps only its root, so it has no leaves or proofs");
}

std::string Rfc9162Tree::nodes(size_t level, uint64_t begin, uint64_t end) const {
  const size_t width = hash_.digest_size;
  const uint64_t complete = size() >> level;
  std::string row((std::min(end, complete) - begin) * width, '\0');
  runtime::copy(row.data(), levels_[level].data() + begin * width, row.size(),
                runtime::lasting_place(device_));
  return end > complete ? row + edge_[level] : row;
}

std::string Rfc9162Tree::leaf(uint64_t index) const {
  require_nodes();
  return nodes(0, index, index + 1);
}

void Rfc9162Tree::write_proofs(const Proofs& proofs) const {
  require_nodes();
  const size_t width = hash_.digest_size;
  // Consecutive leaves need consecutive nodes, which take one copy from a GPU for each level.
  const auto start = [&](size_t level) { return proofs.first >> level & ~uint64_t{1}; };
  std::vector<std::string> rows(height());
  for (size_t level = 0; level < rows.size(); ++level) {
    rows[level] = nodes(level, start(level), ((proofs.first + proofs.count - 1) >> level | 1) + 1);
  }
  for (size_t i = 0; i < proofs.count; ++i) {
    uint8_t* const proof = proofs.hashes + i * proofs.stride;
    uint8_t length = 0;
    walk_path(proofs.first + i, size(), 0, [&](size_t level, uint64_t sibling) {
      std::memcpy(proof + length++ * width, &rows[level][(sibling - start(level)) * width], width);
    });
    proofs.lengths[i] = length;
  }
}

std::string Rfc9162Tree::consistency_proof(uint64_t old_size) const {
  require_nodes();
  if (old_size == size()) return {};
  // The path starts at the old tree's smallest peak. If that is its root, the verifier has it.
  const size_t lowest = std::countr_zero(old_size);
  const uint64_t peak = (old_size >> lowest) - 1;
  std::string proof = peak == 0 ? "" : nodes(lowest, peak, peak + 1);
  walk_path(old_size - 1, size(), lowest,
            [&](size_t level, uint64_t sibling) { proof += nodes(level, sibling, sibling + 1); });
  return proof;
}

void verify_inclusion(const hash::Algorithm& hash, Head head, uint64_t index,
                      std::string_view entry, std::string_view proof,
                      const runtime::Options& options) {
  ProofReader siblings(proof, node_size(hash));
  if (index >= head.size) {
    reject("a tree of " + std::to_string(head.size) + " entries has no entry " +
           std::to_string(index));
  }
  std::string node = digest(hash, std::string{kLeafPrefix}.append(entry), options);
  walk_path(index, head.size, 0, [&](size_t /*level*/, uint64_t sibling) {
    node = sibling % 2 == 0 ? parent(hash, siblings.next(), node, options)
                            : parent(hash, node, siblings.next(), options);
  });
  siblings.finish(node, head.root);
}

void verify_consistency(const hash::Algorithm& hash, Head old_head, Head head,
                        std::string_view proof, const runtime::Options& options) {
  ProofReader siblings(proof, node_size(hash));
  if (old_head.size == 0 || old_head.size > head.size) {
    reject("the old size must be from 1 to " + std::to_string(head.size) + ", not " +
           std::to_string(old_head.size));
  }
  if (old_head.size == head.size) return siblings.finish(old_head.root, head.root);
  std::string old_node(std::has_single_bit(old_head.size) ? old_head.root : siblings.next());
  std::string node = old_node;
  walk_path(old_head.size - 1, head.size, std::countr_zero(old_head.size),
            [&](size_t /*level*/, uint64_t sibling) {
              const std::string_view other = siblings.next();
              if (sibling % 2 == 0) old_node = parent(hash, other, old_node, options);
              node = sibling % 2 == 0 ? parent(hash, other, node, options)
                                      : parent(hash, node, other, options);
            });
  siblings.finish(old_node, old_head.root);
  siblings.finish(node, head.root);
}

}  // namespace manylane::merkle
