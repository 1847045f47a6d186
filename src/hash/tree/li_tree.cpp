#include "hash/tree/li_tree.hpp"

#include <algorithm>

#include "runtime/hash.hpp"
#include "runtime/leaves.hpp"

namespace manylane::hash {
namespace {

constexpr size_t kValueSize = LiShape::kValueSize;

class LiTree final : public Tree {
 public:
  using Tree::Tree;

  [[nodiscard]] Level leaves(std::span<const Bytes> messages,
                             const runtime::Options& options) const override {
    std::vector<runtime::Target> values(messages.size());
    for (size_t i = 0; i < values.size(); ++i) {
      values[i].size = used_leaves(li(), messages[i].size) * kValueSize;
    }
    Level level = new_level(li(), 0, std::move(values), options);
    std::vector<runtime::Leaves> trees(messages.size());
    for (size_t i = 0; i < trees.size(); ++i) {
      trees[i] = {leaves_of(li(), messages[i]), level.values[i].data};
    }
    runtime::run_on_leaves({.scheme = LiShape::kLeaf, .digest_size = kValueSize}, trees, options);
    return level;
  }

  [[nodiscard]] Level combine(Level level, const runtime::Options& options) const override {
    const size_t family_size = li().degree * kValueSize;
    for (size_t height = 1; height < li().height; ++height) {
      for (auto& values : level.values)
        values.size = divide_up(values.size, family_size) * kValueSize;
      Level parents = new_level(li(), height, std::move(level.values), options);
      runtime::write_scattered(parents.values, options, [&](uint8_t* to) {
        runtime::run(HashJob{LiShape::kInner, {}, nullptr, families(level), {}, to, kValueSize},
                     options);
      });
      level = std::move(parents);
    }
    return level;
  }

  void finish(const Level& top, uint8_t* digests, size_t size,
              const runtime::Options& options) const override {
    runtime::run(
        HashJob{algorithm().scheme, {}, nullptr, families(top), algorithm().suffix, digests, size},
        options);
  }

  [[nodiscard]] size_t scratch_size(size_t message_size) const override {
    return 3 * (used_leaves(li(), message_size) + li().degree) * kValueSize;
  }

  [[nodiscard]] size_t most_leaves() const override { return li().leaves; }

  [[nodiscard]] std::unique_ptr<TreeStream> stream(
      const runtime::Options& /*options*/) const override {
    return make_li_stream(*this);
  }

 private:
  [[nodiscard]] const LiShape& li() const { return algorithm().li; }

  // The input of each node above the level.
  [[nodiscard]] Messages families(const Level& level) const {
    return Messages::chunks(level.storage.data(), level.storage.size(), li().degree * kValueSize);
  }
};

}  // namespace

std::shared_ptr<const Tree> make_li_tree(const Algorithm& algorithm) {
  return std::make_shared<LiTree>(algorithm);
}

Messages leaves_of(const LiShape& li, Bytes message) {
  Messages leaves = Messages::chunks(message.data, message.size, li.block_size);
  if (leaves.count > li.leaves) {
    leaves.layout = Layout::interleaved;
    leaves.count = li.leaves;
    leaves.period = li.leaves * li.block_size;
  }
  return leaves;
}

Level new_level(const LiShape& li, size_t height, std::vector<runtime::Target> values,
                const runtime::Options& options) {
  constexpr size_t kMostAtOnce = 128;
  const size_t family_size = li.degree * kValueSize;
  const auto filled = [&](size_t size) {
    return height + 1 == li.height ? family_size : divide_up(size, family_size) * family_size;
  };
  size_t total = 0;
  size_t missing = 0;
  for (const runtime::Target& tree : values) {
    total += filled(tree.size);
    missing = std::max(missing, filled(tree.size) - tree.size);
  }
  Level level{{total, options}, std::move(values)};

  const std::vector<LiShape::Value> row(std::min(missing / kValueSize, kMostAtOnce),
                                        li.empty[height]);
  const size_t row_size = row.size() * kValueSize;
  const runtime::Placed empty(row.data(), row_size, options);
  runtime::Copies copies(options, level.values.size());
  for (uint8_t* next = level.storage.data(); runtime::Target & tree : level.values) {
    tree.data = next;
    const uint8_t* const end = next + filled(tree.size);
    for (next += tree.size; next != end;) {
      next = copies.add(next, {empty.data(), std::min(row_size, static_cast<size_t>(end - next))});
    }
  }
  copies.run();
  return level;
}

}  // namespace manylane::hash
