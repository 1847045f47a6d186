// KT (RFC 9861, section 3) and ParallelHash (SP 800-185, section 6): chunks under one final node.
#include <algorithm>

#include "hash/encodings.hpp"
#include "hash/tree/parts.hpp"
#include "hash/tree/tree.hpp"
#include "runtime/leaves.hpp"

namespace manylane::hash {
namespace {

// Whether a final node, or its summaries, of this size hold the whole message.
bool is_single_node(const Algorithm& algorithm, uint64_t size) {
  return algorithm.construction == Construction::kt && size <= Chunking::kKtChunkSize;
}

// What closes a final node. The size of its summaries tells how many leaves it has.
Suffix ending(const Algorithm& algorithm, uint64_t size) {
  const Chunking& chunking = algorithm.chunking;
  Suffix suffix;
  if (algorithm.construction == Construction::parallel_hash) {
    suffix = right_encode(size / chunking.value_size);
    append(suffix, algorithm.suffix);
  } else if (!is_single_node(algorithm, size)) {
    suffix = length_encode((size - chunking.chunk_size - sizeof kKtMarker) / chunking.value_size);
    append(suffix, Suffix{{0xff, 0xff}, 2});
  }
  return suffix;
}

class ChunkStream final : public TreeStream {
 public:
  ChunkStream(const Algorithm& algorithm, const runtime::Options& options)
      : chunk_size_(algorithm.chunking.chunk_size), node_(algorithm, options) {}

  [[nodiscard]] std::unique_ptr<TreeStream> clone() const override {
    return std::make_unique<ChunkStream>(*this);
  }

  [[nodiscard]] SerialHash padded(const runtime::Options& options) const override {
    FinalNode node = node_;
    node.absorb_part({gathered(), absorbed(), true}, options);
    return node.padded();
  }

 private:
  [[nodiscard]] size_t grain() const override { return chunk_size_; }
  void pack_absorbed(Packer& saved) const override { node_.pack(saved); }
  void unpack_absorbed(Unpacker& saved) override { node_.unpack(saved, absorbed()); }

  // Whole turns of the widest lanes, if that many chunks can be gathered.
  [[nodiscard]] size_t unit(size_t room) const override {
    return chunk_size_ * std::clamp(room / chunk_size_, size_t{1}, size_t{8});
  }

  void absorb(Bytes data, const runtime::Options& options) override {
    node_.absorb_part({data, absorbed(), false}, options);
  }

  size_t chunk_size_;
  FinalNode node_;
};

class ChunkTree final : public Tree {
 public:
  using Tree::Tree;

  // Each tree's summary, with room around it for the rest of its final node.
  [[nodiscard]] Level leaves(std::span<const Bytes> messages,
                             const runtime::Options& options) const override {
    const size_t prefix_size = algorithm().chunking.prefix.size;
    Level level;
    level.values.reserve(messages.size());
    size_t size = 0;
    for (const Bytes message : messages) {
      level.values.push_back({nullptr, summary_size(algorithm(), {message, 0, true})});
      size += prefix_size + level.values.back().size + Suffix::kCapacity;
    }
    level.storage = runtime::Buffer(size, options);
    std::vector<Part> parts;
    parts.reserve(messages.size());
    for (uint8_t* next = level.storage.data(); runtime::Target & summary : level.values) {
      summary.data = next + prefix_size;
      next = summary.data + summary.size + Suffix::kCapacity;
      parts.push_back({messages[parts.size()], 0, true, summary.data});
    }
    summarize(algorithm(), parts, options);
    return level;
  }

  [[nodiscard]] Level combine(Level level, const runtime::Options& options) const override {
    const Bytes prefix = bytes_of(algorithm().chunking.prefix);
    runtime::Copies copies(options, level.values.size());
    for (runtime::Target& node : level.values) {
      const Suffix suffix = ending(algorithm(), node.size);
      copies.add_from_host(node.data - prefix.size, prefix);
      copies.add_from_host(node.data + node.size, bytes_of(suffix));
      node = {node.data - prefix.size, prefix.size + node.size + suffix.size};
    }
    copies.run();
    return level;
  }

  // Single nodes have a domain byte of their own, and so a job of their own.
  void finish(const Level& top, uint8_t* digests, size_t size,
              const runtime::Options& options) const override {
    for (const bool singles : {true, false}) {
      std::vector<Bytes> nodes;
      std::vector<runtime::Target> targets;
      for (size_t i = 0; i < top.values.size(); ++i) {
        if (is_single_node(algorithm(), top.values[i].size) != singles) continue;
        nodes.push_back({top.values[i].data, top.values[i].size});
        targets.push_back({digests + i * size, size});
      }
      const Scheme& scheme = singles ? algorithm().single_node.scheme : algorithm().scheme;
      runtime::write_scattered(targets, options, [&](uint8_t* to) {
        runtime::run_listed({scheme, algorithm().start, nullptr, {}, {}, to, size}, nodes, options);
      });
    }
  }

  [[nodiscard]] size_t scratch_size(size_t message_size) const override {
    constexpr size_t kLists = 256;
    return 3 * summary_size(algorithm(), {{nullptr, message_size}, 0, true}) +
           algorithm().chunking.tail.size() + algorithm().digest_size + kLists;
  }

  void hash(Bytes message, uint8_t* digest, size_t size,
            const runtime::Options& options) const override {
    FinalNode node(algorithm(), options);
    node.absorb_part({.data = message, .last = true}, options);
    runtime::Options on_cpu = runtime::for_host_memory(options);
    on_cpu.backend.kind = runtime::Backend::Kind::cpu;
    runtime::write_from_host(digest, size, options,
                             [&](uint8_t* to) { node.padded().squeeze(to, size, on_cpu); });
  }

  [[nodiscard]] std::unique_ptr<TreeStream> stream(const runtime::Options& options) const override {
    return std::make_unique<ChunkStream>(algorithm(), options);
  }
};

}  // namespace

std::shared_ptr<const Tree> make_chunk_tree(const Algorithm& algorithm) {
  return std::make_shared<ChunkTree>(algorithm);
}

FinalNode::FinalNode(const Algorithm& algorithm, const runtime::Options& options)
    : algorithm_(&algorithm),
      options_(options.on_this_core()),
      hash_(algorithm.scheme, algorithm.start) {
  hash_.absorb(bytes_of(algorithm.chunking.prefix), options_);
}

void FinalNode::absorb(Bytes summary) {
  hash_.absorb(summary, options_);
  size_ += summary.size;
}

// KT's first chunk belongs to the final node, but its whole blocks are absorbed exactly as a leaf's
// are. So it rides in a lane beside the first leaves. Returns the rest of the part.
Part FinalNode::absorb_first_turn(Part part) {
  constexpr size_t kMostLanes = 16;
  constexpr size_t kChunkSize = Chunking::kKtChunkSize;
  const Chunking& chunking = algorithm_->chunking;
  const CpuBackend& cpu = *options_.backend.cpu;
  const size_t most = cpu.lanes_for(Primitive::keccak);
  const size_t lanes = part.data.size >= most * kChunkSize ? most : cpu.words_in_register();
  if (algorithm_->construction != Construction::kt || part.offset != 0 || lanes < 2 ||
      lanes > kMostLanes || part.data.size < lanes * kChunkSize) {
    return part;
  }
  const Bytes turn = runtime::take(part.data, lanes * kChunkSize);
  part.offset = turn.size;

  const size_t rest = kChunkSize % chunking.scheme.block_size;
  const size_t whole = kChunkSize - rest;
  State states[kMostLanes];
  runtime::run(
      HashJob{.scheme = chunking.scheme,
              .messages = {Layout::strided, lanes, turn.data, turn.size, whole, kChunkSize},
              .ends = states},
      options_);
  uint8_t values[kMostLanes * sizeof(State)];
  const Messages rests{Layout::strided,   lanes, turn.data + whole,
                       turn.size - whole, rest,  kChunkSize};
  runtime::run(
      HashJob{
          chunking.scheme, {}, states + 1, rests.slice(1, lanes), {}, values, chunking.value_size},
      options_);

  hash_ = SerialHash(algorithm_->scheme, states[0]);
  size_ = whole;
  absorb(rests[0]);
  absorb({kKtMarker, sizeof kKtMarker});
  absorb({values, (lanes - 1) * chunking.value_size});
  return part;
}

// This node is serial, and at the speed of sixteen cores or a GPU it would take as long as a
// quarter of the leaves or more. So it runs beside them.
void FinalNode::absorb_part(const Part& whole, const runtime::Options& options) {
  const Chunking& chunking = algorithm_->chunking;
  const Part part = options.is_wide() ? whole : absorb_first_turn(whole);
  const Messages chunks = Messages::chunks(part.data.data, part.data.size, chunking.chunk_size);
  const auto summary_of = [&](size_t begin, size_t end, const runtime::Options& how) {
    const size_t start = begin * chunking.chunk_size;
    Part slice{{chunks.data + start, std::min(end * chunking.chunk_size, chunks.size) - start},
               part.offset + start,
               part.last && end == chunks.count};
    runtime::Buffer summary(summary_size(*algorithm_, slice), how);
    slice.summary = summary.data();
    summarize(*algorithm_, {&slice, 1}, how);
    return summary;
  };
  runtime::Progress progress(options, whole.data.size);
  progress.advance(whole.data.size - part.data.size);
  runtime::run_leaves_in_order(
      {.scheme = chunking.scheme, .messages = chunks, .digest_size = chunking.value_size}, progress,
      options, summary_of, [&](Bytes summary) { absorb(summary); });
}

void FinalNode::unpack(Unpacker& saved, uint64_t absorbed) {
  const Suffix& prefix = algorithm_->chunking.prefix;
  size_ = summary_size(*algorithm_, {{nullptr, absorbed}});
  hash_.unpack(saved, prefix.size + size_);
  saved.require(prefix.size + size_ >= algorithm_->scheme.block_size ||
                    std::equal(prefix.bytes, prefix.bytes + prefix.size, hash_.tail().data),
                "its final node starts with another block size");
}

SerialHash FinalNode::padded() const {
  SerialHash hash = hash_;
  if (is_single_node(*algorithm_, size_))
    hash.set_pad_byte(algorithm_->single_node.scheme.pad_byte);
  hash.pad(ending(*algorithm_, size_), options_);
  return hash;
}

void FinalNode::finish(uint8_t* digest, size_t size) const {
  padded().squeeze(digest, size, options_);
}

}  // namespace manylane::hash
