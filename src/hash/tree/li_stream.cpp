// An LI tree whose message arrives in pieces. All that it keeps of a leaf is its state, on the
// host: the bytes of a block that is begun are XORed in at once, and wait there for the rest.
#include <algorithm>
#include <numeric>

#include "hash/tree/li_tree.hpp"
#include "runtime/hash.hpp"
#include "runtime/progress.hpp"

namespace manylane::hash {
namespace {

constexpr size_t kRate = LiShape::kLeaf.block_size;

// Bounds on what is dealt at a time.
constexpr size_t kMostDealtLeaves = 1 << 14;
constexpr size_t kMostBytes = 4 << 20;

// Neighbouring leaves.
struct LeafRange {
  size_t first;
  size_t count;
};

// The bytes that a leaf gets from a message of this size.
size_t share_of(const LiShape& li, size_t leaf, uint64_t message_size) {
  const Messages all{
      Layout::interleaved,      li.leaves, nullptr, message_size, li.block_size, li.block_size,
      li.leaves * li.block_size};
  return all.size_of(leaf);
}

// The bytes that leaves get from a stretch of the message, copied into a row for each. A row starts
// at a boundary of the sponge's blocks, with zeros for what the leaf's state already holds.
class LeafRows {
 public:
  LeafRows(const LiShape& li, LeafRange leaves, uint64_t offset, Bytes data) : rows(leaves.count) {
    const size_t period = li.leaves * li.block_size;
    const auto share = [&](size_t leaf, uint64_t message_size) {
      return share_of(li, leaves.first + leaf, message_size);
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
  explicit LiStream(const Tree& tree) : tree_(tree) {}

  [[nodiscard]] std::unique_ptr<TreeStream> clone() const override {
    return std::make_unique<LiStream>(*this);
  }

  [[nodiscard]] runtime::SerialHash padded(const runtime::Options& options) const override {
    const Bytes message = gathered();
    const Level top = tree_.combine(
        absorbed() == 0 ? tree_.leaves({&message, 1}, options) : end_leaves(options.quiet()),
        options.quiet());
    runtime::SerialHash node(tree_.algorithm().scheme, State{});
    node.absorb({top.storage.data(), top.storage.size()}, options);
    node.pad(tree_.algorithm().suffix, options);
    return node;
  }

 private:
  // The shortest stretch that gives every leaf whole sponge blocks.
  static size_t cycle_size(const LiShape& li) { return li.leaves * std::lcm(li.block_size, kRate); }

  [[nodiscard]] size_t grain() const override { return 1; }

  void pack_absorbed(Packer& saved) const override {
    saved.append(states_.data(), states_.size() * sizeof(State));
  }

  void unpack_absorbed(Unpacker& saved) override {
    const size_t used = used_leaves(li(), absorbed());
    const std::string_view states = saved.take(used * sizeof(State));
    for (size_t i = 0; i < used; ++i) {
      const std::string_view state = states.substr(i * sizeof(State), sizeof(State));
      const size_t share = share_of(li(), i, absorbed());
      saved.require(share >= kRate || state.find_first_not_of('\0', share) == std::string::npos,
                    "a leaf holds more than its share of the message");
      *reach({i, 1}) = load<State>(state.data());
    }
  }

  [[nodiscard]] size_t unit(size_t room) const override {
    for (const size_t size : {cycle_size(li()), 8 * li().block_size}) {
      if (size <= room) return size;
    }
    return kRate;
  }

  [[nodiscard]] const LiShape& li() const { return tree_.algorithm().li; }

  // A leaf costs memory only from when the message reaches it.
  State* reach(LeafRange leaves) {
    states_.reserve(li().leaves);
    states_.resize(std::max(states_.size(), leaves.first + leaves.count));
    return states_.data() + leaves.first;
  }

  void absorb(Bytes data, const runtime::Options& options) override {
    const size_t block_size = li().block_size;
    const size_t stripe_size = li().leaves * block_size;
    const size_t cycle = cycle_size(li());
    runtime::Progress progress(options, data.size);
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
      const Bytes stretch = runtime::take(data, size);
      const LeafRange leaves{first, used_leaves(li(), in_block + size)};
      progress.run_part(size, options, [&](const runtime::Options& part) {
        in_place ? absorb_in_place(leaves, stretch, part)
                 : absorb_dealt(leaves, offset, stretch, part);
      });
      offset += size;
    }
  }

  void absorb_in_place(LeafRange leaves, Bytes data, const runtime::Options& options) {
    runtime::update_at_place(reach(leaves), leaves.count * sizeof(State), options, [&](void* at) {
      runtime::run(HashJob{.scheme = LiShape::kLeaf,
                           .starts = static_cast<State*>(at),
                           .messages = leaves_of(li(), data),
                           .ends = static_cast<State*>(at)},
                   options);
    });
  }

  void absorb_dealt(LeafRange leaves, uint64_t offset, Bytes data,
                    const runtime::Options& options) {
    const runtime::HostStrings fetched(Messages::one(data.data, data.size), options);
    const LeafRows dealt(li(), leaves, offset, fetched.strings()[0]);
    std::vector<Bytes> blocks = dealt.rows;
    for (Bytes& row : blocks) row.size -= row.size % kRate;
    State* const states = reach(leaves);
    runtime::run_listed({.scheme = LiShape::kLeaf, .starts = states, .ends = states}, blocks,
                        runtime::for_host_memory(options));
    for (size_t i = 0; i < leaves.count; ++i) {
      auto* const state = reinterpret_cast<uint8_t*>(states + i);
      const uint8_t* const rest = blocks[i].data + blocks[i].size;
      for (size_t j = 0; j < dealt.rows[i].size % kRate; ++j) state[j] ^= rest[j];
    }
  }

  // Ends every leaf with its share of the gathered bytes. The states are only read.
  [[nodiscard]] Level end_leaves(const runtime::Options& options) const {
    const size_t used = used_leaves(li(), absorbed() + gathered().size);
    Level level = new_level(li(), 0, {{nullptr, used * LiShape::kValueSize}}, options);
    for (size_t first = 0; first < used;) {
      const bool reached = first < states_.size();
      const LeafRange leaves{first,
                             std::min((reached ? states_.size() : used) - first, kMostDealtLeaves)};
      runtime::run_listed({.scheme = LiShape::kLeaf,
                           .starts = reached ? states_.data() + first : nullptr,
                           .digests = level.storage.data() + first * LiShape::kValueSize,
                           .digest_size = LiShape::kValueSize},
                          LeafRows(li(), leaves, absorbed(), gathered()).rows, options);
      first += leaves.count;
    }
    return level;
  }

  const Tree& tree_;
  std::vector<State> states_;
};

}  // namespace

std::unique_ptr<TreeStream> make_li_stream(const Tree& tree) {
  return std::make_unique<LiStream>(tree);
}

}  // namespace manylane::hash
