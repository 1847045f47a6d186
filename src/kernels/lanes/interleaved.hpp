// Interleaved messages, the leaves of an LI tree. Neighbours' pieces lie side by side, and their
// lengths differ only around the place where the data ends.
#pragma once

#include "kernels/lanes/lockstep.hpp"
#include "kernels/message/serial.hpp"

namespace manylane::lanes {

template <class Core>
class Interleaved {
  static constexpr size_t kLanes = kLanesOf<Core>;

 public:
  Interleaved(const HashJob& job, Lockstep<Core>& lockstep) : job_(job), lockstep_(lockstep) {
    for (size_t lane = 0; lane < kLanes; ++lane) gathered_.rows[lane] = blocks_[lane];
  }
  Interleaved(const Interleaved&) = delete;
  Interleaved& operator=(const Interleaved&) = delete;
  ~Interleaved() { wipe(blocks_, sizeof blocks_); }

  // Messages [first, last], at most kLanes of them.
  void hash(size_t first, size_t last, const MessageKernels& single) {
    const Messages& messages = job_.messages;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      gathered_.indices[lane] = lesser(first + lane, last);
      rows_[lane] = messages[gathered_.indices[lane]].data;
    }
    const size_t shortest = messages.size_of(last);
    const size_t tail_size = shortest % lockstep_.core().block_size();
    const size_t whole_size = shortest - tail_size;
    lockstep_.start(gathered_);
    absorb(whole_size);

    if (messages.size_of(first) == shortest) {
      gather(whole_size, tail_size);
      for (size_t& size : gathered_.tail_sizes) size = tail_size;
      lockstep_.finish(gathered_, 0, tail_size, tail_size, {rows_, kLanes * messages.stride});
      return;
    }
    for (size_t i = first; i <= last; ++i) {
      State state;
      get_lane(lockstep_.core(), i - first, state);
      serial::resume(job_, i, state, whole_size, single);
    }
  }

 private:
  // Reads a block where it lies, unless it straddles two pieces.
  MANYLANE_INLINE void absorb(size_t size) {
    Core& core = lockstep_.core();
    const Messages& messages = job_.messages;
    size_t piece = 0;
    size_t within = 0;
    for (size_t done = 0; done < size; done += core.block_size()) {
      if (messages.length - within >= core.block_size()) {
        put_block(core, rows_, piece + within);
      } else {
        gather(done, core.block_size());
        put_block(core, gathered_.rows, 0);
      }
      for (within += core.block_size(); within >= messages.length; within -= messages.length) {
        piece += messages.period;
      }
      const bool more = size - done > core.block_size();
      core.compress({rows_, more ? piece + within : kLanes * messages.stride});
    }
  }

  [[gnu::noinline]] void gather(size_t offset, size_t size) {
    if (size == 0) return;
#pragma GCC unroll 1
    for (size_t lane = 0; lane < kLanes; ++lane) {
      serial::gather(job_.messages, gathered_.indices[lane], offset, size, blocks_[lane]);
    }
  }

  const HashJob& job_;
  Lockstep<Core>& lockstep_;
  const uint8_t* rows_[kLanes];
  typename Lockstep<Core>::Group gathered_;
  uint8_t blocks_[kLanes][Core::kMaxBlockSize];
};

// All but the last messages, where those are too few for the lanes. Returns how many it hashed.
template <class Core>
[[gnu::noinline]] size_t hash_interleaved(const HashJob& job, Lockstep<Core>& lockstep,
                                          const MessageKernels& single) {
  const size_t count = job.messages.count;
  Interleaved<Core> interleaved(job, lockstep);
  size_t first = 0;
  while (count - first >= Core::kBreakEven) {
    const size_t end = lesser(first + kLanesOf<Core>, count);
    interleaved.hash(first, end - 1, single);
    first = end;
  }
  return first;
}

}  // namespace manylane::lanes
