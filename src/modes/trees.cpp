#include "modes/trees.hpp"

#include <algorithm>

#include "engine/threads.hpp"
#include "modes/chunk_tree.hpp"
#include "modes/li_tree.hpp"
#include "modes/placement.hpp"
#include "modes/steps.hpp"

namespace manylane::modes {
namespace {

// From this size on, a message fills all cores by itself, and its chunks fill a GPU.
constexpr size_t kLargeMessage = size_t{16} << 20;

// Neighbouring messages whose trees are hashed together.
struct Group {
  size_t begin = 0;
  size_t end = 0;
  uint64_t size = 0;
};

// Cuts a batch into groups of bounded scratch. On the CPU each thread takes whole groups, so that
// planning and copying run in parallel too, and a tree's levels stay in one core's cache.
class Plan {
 public:
  Plan(const Algorithm& algorithm, const Messages& messages, const engine::Options& options)
      : algorithm_(algorithm), for_gpu_(names_gpu(options)) {
    constexpr uint64_t kLeastWeight = 128 << 10;
    constexpr uint64_t kMostWeight = 2 << 20;
    const size_t threads = for_gpu_ ? 1 : options.thread_count();
    uint64_t total = 0;
    for (size_t i = 0; i < messages.count; ++i) total += weight(messages[i].size);
    const uint64_t budget = for_gpu_ ? options.gpu_budget / 2
                                     : std::clamp(total / (2 * threads), kLeastWeight, kMostWeight);
    // An LI tree has no more leaves for being long, so on a device a low one still wants company.
    constexpr size_t kLeavesThatFill = size_t{1} << 14;
    const bool size_fills =
        algorithm.is_chunked() || !options.on_device() || algorithm.li.leaves >= kLeavesThatFill;
    uint64_t used = budget;
    for (size_t i = 0; i < messages.count; ++i) {
      const size_t size = messages[i].size;
      const uint64_t added = weight(size);
      if ((size_fills && size >= kLargeMessage) || added >= std::max(budget, total / threads)) {
        large.push_back(i);
        used = budget;
        continue;
      }
      if (used >= budget || added >= budget) {
        groups.push_back({i, i});
        used = 0;
      }
      used += added;
      groups.back().end = i + 1;
      groups.back().size += size;
    }
  }

  std::vector<Group> groups;
  std::vector<size_t> large;  // each is shared among all threads

 private:
  // Scratch, and on the CPU also work, which the groups are to share evenly.
  [[nodiscard]] uint64_t weight(size_t size) const {
    const size_t scratch = algorithm_.is_chunked() ? chunk_tree_scratch(algorithm_, size)
                                                   : li_tree_scratch(algorithm_.li, size);
    return scratch + (for_gpu_ ? 0 : size);
  }

  const Algorithm& algorithm_;
  bool for_gpu_;
};

// `messages` is indexed on the host.
void hash_group(const Algorithm& algorithm, const Messages& messages, uint8_t* digests,
                const engine::Options& options) {
  const size_t size = algorithm.digest_size;
  if (messages.count == 1) return hash_tree(algorithm, messages[0], digests, size, options);
  if (!options.on_device() && hash_if_single_nodes(algorithm, messages, digests, size, options)) {
    return;
  }
  std::vector<Bytes> list(messages.count);
  for (size_t i = 0; i < messages.count; ++i) list[i] = messages[i];
  if (algorithm.is_chunked()) return hash_chunk_trees(algorithm, list, digests, options);
  hash_li_trees(algorithm, list, digests, size, options);
}

void hash_window(const Algorithm& algorithm, const Messages& messages, uint8_t* digests,
                 Steps& steps, const engine::Options& options) {
  const size_t size = algorithm.digest_size;
  const Plan plan(algorithm, messages, options);
  const bool on_gpu = names_gpu(options);
  const engine::Options worker = on_gpu ? options.quiet() : options.for_worker();
  engine::parallel_for(plan.groups.size(), on_gpu ? 1 : options.thread_count(), [&](size_t i) {
    const Group& group = plan.groups[i];
    hash_group(algorithm, messages.slice(group.begin, group.end), digests + group.begin * size,
               worker);
    steps.advance(group.size);
  });
  for (const size_t i : plan.large) {
    steps.run(messages[i].size, [&](const engine::Options& step) {
      hash_tree(algorithm, messages[i], digests + i * size, size, step);
    });
  }
}

}  // namespace

void hash_tree(const Algorithm& algorithm, Bytes message, uint8_t* digest, size_t digest_size,
               const engine::Options& options) {
  if (!algorithm.is_chunked()) {
    return hash_li_trees(algorithm, {&message, 1}, digest, digest_size, options);
  }
  const Messages one = Messages::one(message.data, message.size);
  if (hash_if_single_nodes(algorithm, one, digest, digest_size, options)) return;

  FinalNode node(algorithm, options);
  absorb_part(algorithm, node, {.data = message, .last = true}, options);
  engine::Options on_cpu = for_host_memory(options);
  on_cpu.backend.kind = engine::Backend::Kind::cpu;
  if (!options.on_device()) return node.padded().squeeze(digest, digest_size, on_cpu);
  const engine::Buffer output(digest_size, on_cpu);
  node.padded().squeeze(output.data(), digest_size, on_cpu);
  engine::copy(digest, output.data(), digest_size, options);
}

void hash_trees(const Algorithm& algorithm, const Messages& messages, uint8_t* digests,
                const engine::Options& options) {
  const size_t size = algorithm.digest_size;
  if (hash_if_single_nodes(algorithm, messages, digests, size, options)) return;
  constexpr size_t kWindow = size_t{1} << 20;  // messages that are planned at a time
  Steps steps(options, watched_size(messages, options));
  std::vector<int64_t> offsets;
  for (size_t begin = 0; begin < messages.count; begin += kWindow) {
    const Messages window = messages.slice(begin, std::min(messages.count, begin + kWindow));
    hash_window(algorithm, indexed_on_host(window, offsets, options), digests + begin * size, steps,
                options);
  }
}

}  // namespace manylane::modes
