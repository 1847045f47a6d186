#include "modes/li_tree.hpp"

#include <algorithm>
#include <utility>

#include "engine/hash.hpp"
#include "modes/placement.hpp"
#include "modes/side_streams.hpp"

namespace manylane::modes {
namespace {

constexpr size_t kValueSize = LiShape::kValueSize;

HashJob node_job(const Scheme& scheme, const Messages& nodes, uint8_t* values) {
  return {.scheme = scheme, .messages = nodes, .digests = values, .digest_size = kValueSize};
}

// The size of a tree's values at one level, with empty ones added to complete the last parent.
size_t filled_size(const LiShape& li, size_t level, size_t size) {
  const size_t family_size = li.degree * kValueSize;
  return level + 1 == li.height ? family_size : divide_up(size, family_size) * family_size;
}

// Lays the trees' values side by side, each filled up with the level's empty value.
engine::Buffer fill(const LiShape& li, size_t level, std::span<const Bytes> values,
                    const engine::Options& options) {
  constexpr size_t kMostAtOnce = 128;
  const std::vector<LiShape::Value> row(std::min(li.degree, kMostAtOnce), li.empty[level]);
  const size_t row_size = row.size() * kValueSize;
  const Placed empty(row.data(), row_size, options);

  size_t total = 0;
  for (const Bytes tree : values) total += filled_size(li, level, tree.size);
  engine::Buffer filled(total, options);
  Copies copies(options);
  uint8_t* next = filled.data();
  for (const Bytes tree : values) {
    const uint8_t* const end = next + filled_size(li, level, tree.size);
    next = copies.add(next, tree);
    while (next != end) {
      next = copies.add(next, {empty.data(), std::min(row_size, static_cast<size_t>(end - next))});
    }
  }
  copies.run();
  return filled;
}

// Where the values lie, if they are side by side and need no filling.
const uint8_t* already_filled(const LiShape& li, size_t level, std::span<const Bytes> values) {
  const uint8_t* next = values[0].data;
  for (const Bytes tree : values) {
    if (tree.data != next || tree.size != filled_size(li, level, tree.size)) return nullptr;
    next += tree.size;
  }
  return values[0].data;
}

// Whether every leaf is used, and some get more than a block.
bool wraps(const LiShape& li, size_t size) { return size > li.leaves * li.block_size; }

// Leaves that are longer than a block cannot be listed, and many leaves are not worth listing.
bool needs_own_job(const LiShape& li, size_t size, const engine::Options& options) {
  const size_t many_leaves = options.on_device() ? 1 << 11 : names_gpu(options) ? 1 << 16 : 64;
  return wraps(li, size) || used_leaves(li, size) >= many_leaves;
}

// True if the messages are adjacent and of whole blocks, so that all their leaves are one run.
bool is_one_run(const LiShape& li, std::span<const Bytes> messages) {
  const uint8_t* next = messages[0].data;
  return std::ranges::all_of(messages, [&](Bytes message) {
    const bool follows = std::exchange(next, message.data + message.size) == message.data;
    return follows && message.size % li.block_size == 0 && !wraps(li, message.size);
  });
}

// The leaves of several trees in GPU memory share launches, to fill the device where one tree would
// not. The longest go first, so that none starts late. Sets `values` for those trees.
void hash_leaves_together(const LiShape& li, std::span<const Bytes> messages,
                          std::vector<size_t> trees, uint8_t* output, std::span<Bytes> values,
                          const engine::Options& options) {
  std::ranges::stable_sort(trees, std::greater(), [&](size_t i) { return messages[i].size; });
  const size_t size = li.leaves * kValueSize;
  std::vector<Bytes> buffers;
  for (const size_t i : trees) {
    values[i] = {output + buffers.size() * size, size};
    buffers.push_back(messages[i]);
  }
  const Placed list(buffers.data(), buffers.size() * sizeof(Bytes), options);
  const auto* const placed = reinterpret_cast<const Bytes*>(list.data());
  // A launch picks its kernel by count, so a crowd of short trees must not pick it for a long one.
  constexpr size_t kWidestRatio = 8;
  for (size_t begin = 0, end = 0; begin < buffers.size(); begin = end) {
    while (end < buffers.size() && buffers[end].size >= buffers[begin].size / kWidestRatio) ++end;
    const Messages leaves = leaves_of(li, buffers[begin]);
    gpu::launch_on_each(node_job(LiShape::kLeaf, leaves, output + begin * size),
                        {placed + begin, end - begin}, options.place);
  }
}

// Writes the values of all used leaves to `output`, and says where each tree's are.
std::vector<Bytes> hash_leaves(const LiShape& li, std::span<const Bytes> messages,
                               const engine::Buffer& output, const engine::Options& options) {
  const bool one_run = is_one_run(li, messages);
  const auto goes_together = [&](Bytes message) {
    return options.on_device() && messages.size() > 1 && wraps(li, message.size);
  };
  const auto has_own_job = [&](Bytes message) {
    return !one_run && !goes_together(message) &&
           (messages.size() == 1 || needs_own_job(li, message.size, options));
  };
  SideStreams streams(std::ranges::count_if(messages, has_own_job), options);
  std::vector<Bytes> values(messages.size());
  std::vector<Bytes> listed;
  std::vector<size_t> together;
  // The shared job fills the output from the front, and the others from the back.
  const uint8_t* front = output.data();
  uint8_t* back = output.data() + output.size();
  for (size_t i = 0; i < messages.size(); ++i) {
    const Messages leaves = leaves_of(li, messages[i]);
    const size_t size = leaves.count * kValueSize;
    if (goes_together(messages[i])) {
      together.push_back(i);
      continue;
    }
    if (has_own_job(messages[i])) {
      back -= size;
      engine::run(node_job(LiShape::kLeaf, leaves, back), streams.next());
      values[i] = {back, size};
      continue;
    }
    for (size_t leaf = 0; !one_run && leaf < leaves.count; ++leaf) listed.push_back(leaves[leaf]);
    values[i] = {std::exchange(front, front + size), size};
  }

  if (!together.empty()) {
    back -= together.size() * li.leaves * kValueSize;
    hash_leaves_together(li, messages, std::move(together), back, values, options);
  }
  const size_t run_size = one_run ? output.size() / kValueSize * li.block_size : 0;
  const HashJob shared = node_job(
      LiShape::kLeaf, Messages::chunks(messages[0].data, run_size, li.block_size), output.data());
  if (run_size != 0) engine::run(shared, options);
  run_listed(shared, listed, options);
  streams.join();
  return values;
}

}  // namespace

Messages leaves_of(const LiShape& li, Bytes message) {
  Messages leaves = Messages::chunks(message.data, message.size, li.block_size);
  if (wraps(li, message.size)) {
    leaves.layout = Layout::interleaved;
    leaves.count = li.leaves;
    leaves.period = li.leaves * li.block_size;
  }
  return leaves;
}

engine::Buffer climb(const LiShape& li, std::vector<Bytes> values, const engine::Options& options) {
  const size_t family_size = li.degree * kValueSize;
  engine::Buffer held;  // what `values` points into, above the leaves
  for (size_t level = 0; level + 1 < li.height; ++level) {
    const uint8_t* children = already_filled(li, level, values);
    if (children == nullptr) {
      held = fill(li, level, values, options);
      children = held.data();
    }
    size_t count = 0;
    for (const Bytes tree : values) count += divide_up(tree.size, family_size);
    engine::Buffer parents(count * kValueSize, options);
    if (count != 0) {
      const Messages nodes = Messages::chunks(children, count * family_size, family_size);
      engine::run(node_job(LiShape::kInner, nodes, parents.data()), options);
    }
    Bytes rest{parents.data(), parents.size()};
    for (Bytes& tree : values) tree = take(rest, divide_up(tree.size, family_size) * kValueSize);
    held = std::move(parents);
  }
  const size_t top = li.height - 1;
  if (held.size() != 0 && already_filled(li, top, values) != nullptr) return held;
  return fill(li, top, values, options);
}

engine::Buffer top_children(const LiShape& li, std::span<const Bytes> messages,
                            const engine::Options& options) {
  size_t leaves = 0;
  for (const Bytes message : messages) leaves += used_leaves(li, message.size);
  const engine::Buffer values(leaves * kValueSize, options);
  return climb(li, hash_leaves(li, messages, values, options), options.quiet());
}

void hash_li_trees(const Algorithm& algorithm, std::span<const Bytes> messages, uint8_t* digests,
                   size_t digest_size, const engine::Options& options) {
  const engine::Buffer children = top_children(algorithm.li, messages, options);
  engine::run(HashJob{.scheme = algorithm.scheme,
                      .messages = Messages::chunks(children.data(), children.size(),
                                                   algorithm.li.degree * kValueSize),
                      .suffix = algorithm.suffix,
                      .digests = digests,
                      .digest_size = digest_size},
              options.quiet());
}

size_t li_tree_scratch(const LiShape& li, size_t message_size) {
  return 3 * (used_leaves(li, message_size) + li.degree) * kValueSize;
}

}  // namespace manylane::modes
