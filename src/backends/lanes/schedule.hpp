// Deals the messages of a HashJob to the lanes: in lockstep where lengths allow, else by refill.
#pragma once

#include "backends/lanes/lockstep.hpp"
#include "backends/lanes/refill.hpp"

namespace manylane::lanes {

// The leading messages of a strided job, which have its full length. Returns how many it hashed.
template <class Core>
size_t hash_strided(const HashJob& job, Lockstep<Core>& lockstep) {
  constexpr size_t kLanes = kLanesOf<Core>;
  const Messages& messages = job.messages;
  const size_t length = messages[0].size;
  const size_t blocks = length / lockstep.core().block_size();
  const size_t tail_size = length % lockstep.core().block_size();
  if (length == 0) return 0;  // the stride may then point anywhere

  typename Lockstep<Core>::Group group;
  for (size_t& size : group.tail_sizes) size = tail_size;
  size_t first = 0;
  for (; messages.count - first >= kLanes; first += kLanes) {
    if (messages[first + kLanes - 1].size != length) break;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      group.indices[lane] = first + lane;
      group.rows[lane] = messages.data + (first + lane) * messages.stride;
    }
    lockstep.run(group, blocks, tail_size, tail_size, {group.rows, kLanes * messages.stride});
  }
  return first;
}

// Collects messages of any layout that take the usual number of blocks, and hashes each full group.
template <class Core>
class Grouper {
 public:
  Grouper(const HashJob& job, Lockstep<Core>& lockstep) : lockstep_(lockstep) {
    // If the ends of the batch disagree, what repays a group is the messages of one block.
    const size_t block_size = lockstep.core().block_size();
    blocks_ = job.messages[0].size / block_size;
    if (job.messages[job.messages.count - 1].size / block_size != blocks_) blocks_ = 0;
    whole_size_ = blocks_ * block_size;
    tail_limit_ = block_size - job.suffix.size;
  }

  [[nodiscard]] MANYLANE_INLINE bool takes(size_t size) const {
    return size - whole_size_ < tail_limit_;
  }

  MANYLANE_INLINE void add(size_t index, Bytes message) {
    group_.indices[count_] = index;
    group_.rows[count_] = message.data;
    group_.tail_sizes[count_] = message.size - whole_size_;
    if (++count_ == kLanesOf<Core>) run();
  }

  // The bounds on the tails last from group to group, so that the branches on them are predicted.
  MANYLANE_INLINE void forget_bounds() {
    shortest_ = tail_limit_;
    longest_ = 0;
  }

  // Fills up the last group with repeats, unless it is too small to repay that.
  void flush(Refill<Core>& refill) {
    if (count_ >= Core::kBreakEven) {
      const Bytes repeat = {group_.rows[0], whole_size_ + group_.tail_sizes[0]};
      while (count_ != 0) add(group_.indices[0], repeat);
    }
    for (size_t i = 0; i < count_; ++i) {
      refill.add(group_.indices[i], {group_.rows[i], whole_size_ + group_.tail_sizes[i]});
    }
  }

 private:
  MANYLANE_INLINE void run() {
    for (const size_t size : group_.tail_sizes) {
      shortest_ = lesser(shortest_, size);
      longest_ = greater(longest_, size);
    }
    lockstep_.run(group_, blocks_, shortest_, longest_, {group_.rows, 0});
    count_ = 0;
  }

  typename Lockstep<Core>::Group group_;
  Lockstep<Core>& lockstep_;
  size_t count_ = 0;
  size_t blocks_;
  size_t whole_size_;
  size_t tail_limit_;
  size_t shortest_ = 0;
  size_t longest_ = 0;
};

// A window of messages, ordered by the bit width of their sizes. Started last, a long message would
// run on with most lanes idle.
template <class Core>
class LongestFirst {
 public:
  static constexpr size_t kCapacity = 255;

  MANYLANE_INLINE void add(size_t position, size_t size) {
    const int rank = __builtin_clzll(size | 1);
    next_[position] = (ranks_ >> rank & 1) != 0 ? heads_[rank] : kNone;
    heads_[rank] = static_cast<uint8_t>(position);
    ranks_ |= uint64_t{1} << rank;
  }

  MANYLANE_INLINE void list(uint8_t* positions) const {
    for (uint64_t ranks = ranks_; ranks != 0; ranks &= ranks - 1) {
      for (uint8_t at = heads_[__builtin_ctzll(ranks)]; at != kNone; at = next_[at]) {
        *positions++ = at;
      }
    }
  }

 private:
  static constexpr uint8_t kNone = kCapacity;
  uint64_t ranks_ = 0;
  uint8_t heads_[64];
  uint8_t next_[kCapacity];
};

template <class Core>
[[gnu::noinline]] void hash_ragged(const HashJob& job, size_t first, Lockstep<Core>& lockstep,
                                   const MessageKernels& single) {
  constexpr size_t kAhead = kLanesOf<Core>;
  constexpr size_t kWindow = LongestFirst<Core>::kCapacity;
  constexpr int kBlockLines = divide_up(Core::kMaxBlockSize, kCacheLine) + 1;
  const Messages messages = job.messages;
  Grouper<Core> grouper(job, lockstep);
  Refill<Core> refill(job);
  // The first window is the short one, since order matters most in the last.
  for (size_t count = (messages.count - first) % kWindow; first < messages.count;
       first += count, count = kWindow) {
    // The order is settled first, so that what is prefetched is what comes next.
    Bytes window[kWindow];
    uint8_t order[kWindow];
    size_t grouped = 0;
    LongestFirst<Core> others;
    for (size_t at = 0; at < count; ++at) {
      window[at] = messages[first + at];
      if (grouper.takes(window[at].size)) {
        order[grouped++] = static_cast<uint8_t>(at);
      } else {
        others.add(at, window[at].size);
      }
    }
    others.list(order + grouped);

    const auto take = [&](size_t turn) MANYLANE_INLINE_LAMBDA {
      prefetch<kBlockLines>(window[order[lesser(turn + kAhead, count - 1)]].data, 0);
      return order[turn];
    };
    grouper.forget_bounds();
    for (size_t turn = 0; turn < grouped; ++turn) {
      const size_t at = take(turn);
      grouper.add(first + at, window[at]);
    }
    for (size_t turn = grouped; turn < count; ++turn) {
      const size_t at = take(turn);
      // These digests are written out of order, which the processor does not foresee.
      prefetch<2>(job.digests, (first + at) * job.digest_size);
      refill.add(first + at, window[at]);
    }
  }
  grouper.flush(refill);
  refill.drain(single);
}

}  // namespace manylane::lanes
