// Deals the messages of a HashJob to the lanes: in lockstep where lengths allow, else by refill.
#pragma once

#include "kernels/lanes/lockstep.hpp"
#include "kernels/lanes/refill.hpp"

namespace manylane::lanes {

// The leading messages of a strided job, which have its full length, if all prefixes have one
// length too. Returns how many it hashed.
template <class Core>
size_t hash_strided(const HashJob& job, Lockstep<Core>& lockstep) {
  constexpr size_t kLanes = kLanesOf<Core>;
  const Messages& messages = job.messages;
  const size_t length = messages[0].size;
  const size_t prefix_size = job.prefix(0).size;
  const size_t blocks = (prefix_size + length) / lockstep.core().block_size();
  const size_t tail_size = (prefix_size + length) % lockstep.core().block_size();
  if (length == 0) return 0;  // the stride may then point anywhere
  if (job.prefixes.layout != Layout::strided ||
      job.prefix(messages.count - 1).size != prefix_size) {
    return 0;
  }
  const uint8_t* const data = extend_front(messages[0], prefix_size).data;

  typename Lockstep<Core>::Group group;
  for (size_t& size : group.tail_sizes) size = tail_size;
  size_t first = 0;
  for (; messages.count - first >= kLanes; first += kLanes) {
    if (messages[first + kLanes - 1].size != length) break;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      group.indices[lane] = first + lane;
      group.rows[lane] = data + (first + lane) * messages.stride;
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
    const size_t last = job.messages.count - 1;
    blocks_ = (job.prefix(0).size + job.messages[0].size) / block_size;
    if ((job.prefix(last).size + job.messages[last].size) / block_size != blocks_) blocks_ = 0;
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
  template <class AnyRefill>
  void flush(AnyRefill& refill) {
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

// The refills of a core and of its narrower one, side by side.
template <class Core>
class Refills {
 public:
  explicit Refills(const HashJob& job)
      : wide_(job),
        narrow_(job),
        least_wide_(Core::kRoundsToRepayRefill / job.scheme.rounds * job.scheme.block_size) {}

  MANYLANE_INLINE void add(size_t index, Bytes message) {
    message.size >= least_wide_ ? wide_.add(index, message) : narrow_.add(index, message);
  }

  void drain(const MessageKernels& single) {
    wide_.drain_to([&](size_t index, Bytes message, State& state, size_t done) {
      narrow_.resume(index, message, state, done);
      wipe(&state, sizeof state);
    });
    narrow_.drain(single);
  }

 private:
  Refill<Core> wide_;
  Refill<typename Core::Narrower> narrow_;
  size_t least_wide_;
};

template <class Core>
[[gnu::noinline]] void hash_ragged(const HashJob& job, size_t first, Lockstep<Core>& lockstep,
                                   const MessageKernels& single) {
  constexpr size_t kAhead = kLanesOf<Core>;
  constexpr size_t kWindow = LongestFirst<Core>::kCapacity;
  constexpr int kBlockLines = divide_up(Core::kMaxBlockSize, kCacheLine) + 1;
  const Messages messages = job.messages;
  Grouper<Core> grouper(job, lockstep);
  std::conditional_t<HasNarrower<Core>, Refills<Core>, Refill<Core>> refill(job);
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
      if (job.has_prefixes()) window[at] = extend_front(window[at], job.prefixes[first + at].size);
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
