// Groups of messages that take the same number of blocks, so that all lanes start and end together.
// States, padding and digests then move as whole vectors.
#pragma once

#include "kernels/lanes/tails.hpp"

namespace manylane::lanes {

template <class Core>
class Lockstep {
  using L = typename Core::Lanes;
  static constexpr size_t kLanes = L::kLanes;
  static constexpr size_t kWordSize = kWordSizeOf<Core>;
  static constexpr size_t kTileSize = kTileWords<L> * kWordSize;

 public:
  // Lanes may repeat a message. Rows and sizes count the prefixes: see extend_front.
  struct Group {
    size_t indices[kLanes];
    const uint8_t* rows[kLanes];
    size_t tail_sizes[kLanes];  // what follows the whole blocks
  };

  explicit Lockstep(const HashJob& job) : core_(job.scheme), tails_(job), job_(job) {}
  Lockstep(const Lockstep&) = delete;
  Lockstep& operator=(const Lockstep&) = delete;
  ~Lockstep() {
    if (started_) wipe(&core_, sizeof core_);
    if (buffered_) wipe(&tails_, sizeof tails_);
  }

  MANYLANE_INLINE Core& core() { return core_; }

  MANYLANE_INLINE void start(const Group& group) {
    started_ = true;
    if (job_.starts != nullptr) {
      load_states<Core>(core_.state(), job_.starts, group.indices);
    } else {
      broadcast_state(core_, job_.start);
    }
  }

  // Absorbs the tails, at `offset` in the rows, and writes the results. With the closing, either
  // all the tails fit one block or none does.
  [[gnu::noinline]] void finish(const Group& group, size_t offset, size_t shortest, size_t longest,
                                Upcoming upcoming) {
    if (job_.ends != nullptr) return write_states(group);
    const bool one_block = longest + tails_.closing_size() <= core_.block_size();
    if (job_.has_prefixes() && offset == 0) {
      put_ragged_tails<true>(group, 0, 0, longest);
    } else if (one_block && shortest == longest && longest % kWordSize == 0 &&
               (longest == 0 || longest >= kTileSize)) {
      put_even_tails(group, offset, longest / kWordSize);
    } else {
      put_ragged_tails<false>(group, offset, shortest, longest);
    }
    core_.put_last_bit();
    core_.compress_last(upcoming, job_.digest_size);
    write_digests(group);
  }

  [[gnu::noinline]] void run(const Group& group, size_t blocks, size_t shortest, size_t longest,
                             Upcoming upcoming) {
    start(group);
    if (job_.has_prefixes() && blocks != 0) {
      absorb_with_prefixes(group, blocks);
    } else {
      absorb_blocks(core_, group.rows, blocks);
    }
    finish(group, blocks * core_.block_size(), shortest, longest, upcoming);
  }

 private:
  [[gnu::noinline]] void absorb_with_prefixes(const Group& group, size_t blocks) {
    const size_t block_size = core_.block_size();
    const uint8_t* rows[kLanes];
    buffered_ = true;
#pragma GCC unroll 1
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const Bytes prefix = job_.prefixes[group.indices[lane]];
      rows[lane] = tails_.first_block(prefix, lane, group.rows[lane], block_size);
    }
    put_block(core_, rows, 0);
    core_.compress(following(group.rows, block_size));
    for (size_t lane = 0; lane < kLanes; ++lane) rows[lane] = group.rows[lane] + block_size;
    absorb_blocks(core_, rows, blocks - 1);
  }

  MANYLANE_INLINE void put_even_tails(const Group& group, size_t offset, size_t words) {
    put_words(core_, group.rows, offset, 0, words);
    for (size_t at = 0; at < tails_.closing_size(); at += kWordSize) {
      core_.put(words++, L::broadcast(load<typename L::Word>(tails_.closing() + at)));
    }
    core_.put_zeros_from(words);
  }

  // Only the tiles in which some message ends are copied.
  template <bool with_prefixes>
  MANYLANE_INLINE void put_ragged_tails(const Group& group, size_t offset, size_t shortest,
                                        size_t longest) {
    const size_t block_size = core_.block_size();
    const size_t common = shortest / kTileSize * kTileSize;
    const size_t used = longest + tails_.closing_size();
    // Where the last block starts, and how many of its bytes may not be zero.
    const size_t last = used > block_size ? block_size : 0;
    const size_t last_size = lesser(divide_up(used - last, kTileSize) * kTileSize, block_size);
    // A tile that would pass the end of the block backs up, so that much must be in the buffer.
    const size_t direct = common + kTileSize <= block_size ? common : common - kTileSize;

    buffered_ = true;
#pragma GCC unroll 1
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const uint8_t* const tail = group.rows[lane] + offset;
      if constexpr (with_prefixes) {
        const Bytes prefix = job_.prefixes[group.indices[lane]];
        tails_.fill_after(prefix, lane, tail, group.tail_sizes[lane], last + last_size);
      } else {
        tails_.fill(lane, tail, group.tail_sizes[lane], direct, last + last_size);
      }
    }
    size_t first = direct / kWordSize;
    if (first != 0) put_words(core_, group.rows, offset, 0, first);
    if (last != 0) {
      put_words(core_, tails_.rows(), 0, first, block_size / kWordSize);
      core_.compress({tails_.rows(), 0});
      first = 0;
    }
    put_words(core_, tails_.rows(), last, first, last_size / kWordSize);
    core_.put_zeros_from(last_size / kWordSize);
  }

  MANYLANE_INLINE void write_states(const Group& group) {
    uint8_t* rows[kLanes];
#pragma GCC unroll 1
    for (size_t lane = 0; lane < kLanes; ++lane) {
      State& end = job_.ends[group.indices[lane]];
      clear_unused<Core>(end);
      rows[lane] = reinterpret_cast<uint8_t*>(&end);
    }
    write_bytes<L>(rows, 0, core_.state(), Core::kWords * kWordSize);
  }

  MANYLANE_INLINE void write_digests(const Group& group) {
    const size_t size = job_.digest_size;
    uint8_t* rows[kLanes];
    for (size_t lane = 0; lane < kLanes; ++lane) {
      rows[lane] = job_.digests + group.indices[lane] * size;
    }
    for (size_t done = 0;;) {
      const size_t piece = lesser(size - done, core_.output_size());
      write_bytes<L>(rows, done, core_.output(), piece);
      done += piece;
      if (done == size) break;
      core_.compress(following(rows, done));
    }
  }

  Core core_;
  Tails<Core> tails_;
  const HashJob& job_;
  bool started_ = false;
  bool buffered_ = false;
};

}  // namespace manylane::lanes
