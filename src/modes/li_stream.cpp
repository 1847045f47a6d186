// An LI tree whose message arrives in pieces. All that it keeps of a leaf is its state, on the
// host: the bytes of a block that is begun are XORed in at once, and wait there for the rest.
#include <algorithm>
#include <numeric>

#include "engine/hash.hpp"
#include "modes/li_tree.hpp"
#include "modes/placement.hpp"
#include "modes/steps.hpp"
#include "modes/tree_stream.hpp"

namespace manylane::modes {
namespace {

constexpr size_t kRate = LiShape::kLeaf.block_size;

// Bounds on what is dealt at a time.
constexpr size_t kMostDealtLeaves = 1 << 14;
constexpr size_t kMostBytes = 4 << 20;

// Neighbouring leaves.
struct Leaves {
  size_t first;
  size_t count;
};

// The bytes that leaves get from a stretch of the message, copied into a row for each. A row starts
// at a boundary of the sponge's blocks, with zeros for what the leaf's state already holds.
class Deal {
 public:
  Deal(const LiShape& li, Leaves leaves, uint64_t offset, Bytes data) : rows(leaves.count) {
    const size_t period = li.leaves * li.block_size;
    const auto share = [&](size_t leaf, uint64_t message_size) {
      const Messages all{Layout::interleaved, li.leaves,     nullptr, message_size,
                         li.block_size,       li.block_size, period};
      return all.size_of(leaves.first + leaf);
    };
    size_t size = 0;
    for (size_t i = 0; i < leaves.count; ++i) {
      rows[i].size = share(i, offset + data.size) - share(i, offset) / kRate * kRate;
      size += rows[i].size;
    }
    bytes_.resize(size);

    uint8_t* row = bytes_.data();
    for (size_t i = 0; i < leaves.count; row += rows[i++].size) {
      rows[i].data = row;
      const size_t held = share(i, offset);
      uint64_t block = held / li.block_size * period + (leaves.first + i) * li.block_size;
      size_t skip = held % li.block_size;
      for (size_t done = held % kRate; done < rows[i].size; block += period, skip = 0) {
        const size_t length = std::min(li.block_size - skip, rows[i].size - done);
        std::memcpy(row + done, data.data + (block + skip - offset), length);
        done += length;
      }
    }
  }

  std::vector<Bytes> rows;

 private:
  std::vector<uint8_t> bytes_;
};

class LiStream final : public TreeStream {
 public:
  explicit LiStream(const Algorithm& algorithm) : algorithm_(algorithm) {}

  [[nodiscard]] std::unique_ptr<TreeStream> clone() const override {
    return std::make_unique<LiStream>(*this);
  }

  [[nodiscard]] SerialHash padded(const engine::Options& options) const override {
    const Bytes message = gathered();
    const engine::Buffer children =
        absorbed() == 0 ? top_children(li(), {&message, 1}, options) : end_leaves(options);
    SerialHash node(algorithm_.scheme, State{});
    node.absorb({children.data(), children.size()}, options);
    node.pad(algorithm_.suffix, options);
    return node;
  }

 private:
  // The shortest stretch that gives every leaf whole sponge blocks.
  static size_t cycle_size(const LiShape& li) { return li.leaves * std::lcm(li.block_size, kRate); }

  [[nodiscard]] size_t unit(size_t room) const override {
    for (const size_t size : {cycle_size(li()), 8 * li().block_size}) {
      if (size <= room) return size;
    }
    return kRate;
  }

  [[nodiscard]] const LiShape& li() const { return algorithm_.li; }

  // A leaf costs memory only from when the message reaches it.
  State* reach(Leaves leaves) {
    states_.reserve(li().leaves);
    states_.resize(std::max(states_.size(), leaves.first + leaves.count));
    return states_.data() + leaves.first;
  }

  void absorb(Bytes data, const engine::Options& options) override {
    const size_t block_size = li().block_size;
    const size_t stripe_size = li().leaves * block_size;
    const size_t cycle = cycle_size(li());
    Steps steps(options, data.size);
    for (uint64_t offset = absorbed(); data.size != 0;) {
      const size_t first = offset % stripe_size / block_size;
      const size_t in_block = offset % block_size;
      size_t size = std::min(data.size, stripe_size - offset % stripe_size);
      bool in_place = true;
      if (offset % cycle == 0 && data.size >= cycle) {
        size = data.size - data.size % cycle;
      } else if (block_size % kRate == 0 && in_block == 0 && size >= block_size) {
        size -= size % block_size;
      } else {
        in_place = false;
        size = std::min({size, kMostBytes, kMostDealtLeaves * block_size});
        if (block_size % kRate == 0) size = std::min(size, block_size - in_block);
      }
      const Bytes stretch = take(data, size);
      const Leaves leaves{first, used_leaves(li(), in_block + size)};
      steps.run(size, [&](const engine::Options& step) {
        in_place ? absorb_in_place(leaves, stretch, step)
                 : absorb_dealt(leaves, offset, stretch, step);
      });
      offset += size;
    }
  }

  void absorb_in_place(Leaves leaves, Bytes data, const engine::Options& options) {
    State* const states = reach(leaves);
    const size_t size = leaves.count * sizeof(State);
    const engine::Buffer on_device(options.on_device() ? size : 0, options);
    State* const placed = options.on_device() ? on_device.data<State>() : states;
    if (placed != states) engine::copy(placed, states, size, options);
    engine::run(HashJob{.scheme = LiShape::kLeaf,
                        .starts = placed,
                        .messages = leaves_of(li(), data),
                        .ends = placed},
                options);
    if (placed != states) engine::copy(states, placed, size, options);
  }

  void absorb_dealt(Leaves leaves, uint64_t offset, Bytes data, const engine::Options& options) {
    std::vector<uint8_t> fetched(options.on_device() ? data.size : 0);
    if (options.on_device()) {
      fetch(fetched.data(), data, options);
      data.data = fetched.data();
    }
    const Deal deal(li(), leaves, offset, data);
    std::vector<Bytes> blocks = deal.rows;
    for (Bytes& row : blocks) row.size -= row.size % kRate;
    State* const states = reach(leaves);
    run_listed({.scheme = LiShape::kLeaf, .starts = states, .ends = states}, blocks,
               for_host_memory(options));
    for (size_t i = 0; i < leaves.count; ++i) {
      auto* const state = reinterpret_cast<uint8_t*>(states + i);
      const uint8_t* const rest = blocks[i].data + blocks[i].size;
      for (size_t j = 0; j < deal.rows[i].size % kRate; ++j) state[j] ^= rest[j];
    }
  }

  // Ends every leaf with its share of the gathered bytes. The states are only read.
  [[nodiscard]] engine::Buffer end_leaves(const engine::Options& given) const {
    const engine::Options options = given.quiet();
    const size_t used = used_leaves(li(), absorbed() + gathered().size);
    const engine::Buffer values(used * LiShape::kValueSize, options);
    for (size_t first = 0; first < used;) {
      const bool reached = first < states_.size();
      const Leaves leaves{first,
                          std::min((reached ? states_.size() : used) - first, kMostDealtLeaves)};
      run_listed({.scheme = LiShape::kLeaf,
                  .starts = reached ? states_.data() + first : nullptr,
                  .digests = values.data() + first * LiShape::kValueSize,
                  .digest_size = LiShape::kValueSize},
                 Deal(li(), leaves, absorbed(), gathered()).rows, options);
      first += leaves.count;
    }
    return climb(li(), {{values.data(), values.size()}}, options);
  }

  const Algorithm& algorithm_;
  std::vector<State> states_;
};

}  // namespace

std::unique_ptr<TreeStream> create_li_stream(const Algorithm& algorithm) {
  return std::make_unique<LiStream>(algorithm);
}

}  // namespace manylane::modes
