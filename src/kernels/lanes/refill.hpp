// Messages of any lengths: a lane takes the next message as soon as its own ends.
#pragma once

#include "kernels/lanes/tails.hpp"
#include "kernels/message/serial.hpp"

namespace manylane::lanes {

template <class Core>
class Refill {
  static constexpr size_t kLanes = kLanesOf<Core>;
  static constexpr size_t kWordSize = kWordSizeOf<Core>;

 public:
  explicit Refill(const HashJob& job) : core_(job.scheme), tails_(job), job_(job) {}
  Refill(const Refill&) = delete;
  Refill& operator=(const Refill&) = delete;
  ~Refill() {
    if (!started_) return;
    wipe(&core_, sizeof core_);
    wipe(&tails_, sizeof tails_);
  }

  // Runs the lanes until one is idle, and gives it the message, which counts its prefix.
  MANYLANE_INLINE void add(size_t index, Bytes message) {
    resume(index, message, job_.starts != nullptr ? job_.starts[index] : job_.start, 0);
  }

  // The same, where `state` has absorbed the first `done` blocks.
  [[gnu::noinline]] void resume(size_t index, Bytes message, const State& state, size_t done) {
    if (!started_) broadcast_state(core_, job_.start);  // idle lanes compute too
    started_ = true;
    while (busy_ == kAllLanes) advance();
    const size_t lane = __builtin_ctz(~busy_);
    busy_ |= 1U << lane;
    set_lane(core_, lane, state);
    lanes_[lane] = {index, message, 0, Phase::blocks};
    rows_[lane] = message.data + done * core_.block_size();
    blocks_left_[lane] = message.size / core_.block_size() - done;
    if (blocks_left_[lane] == 0) {
      next_phase(lane);
    } else if (job_.has_prefixes() && done == 0) {
      lanes_[lane].phase = Phase::first_block;
      rows_[lane] =
          tails_.first_block(job_.prefixes[index], lane, message.data, core_.block_size());
      blocks_left_[lane] = 1;
    }
  }

  // Finishes every message; the last few one at a time, which is faster.
  void drain(const MessageKernels& single) {
    drain_to([&](size_t index, Bytes /*message*/, State& state, size_t done) {
      serial::resume(job_, index, state, done * core_.block_size(), single);
    });
  }

  // Runs while enough lanes are busy. hand_over takes each message that is left, as resume does.
  template <class HandOver>
  void drain_to(HandOver hand_over) {
    while (busy_ != 0 && !worth_handing_over()) {
      const size_t leader = __builtin_ctz(busy_);
      for (uint32_t idle = kAllLanes & ~busy_; idle != 0; idle &= idle - 1) {
        rows_[__builtin_ctz(idle)] = rows_[leader];
        blocks_left_[__builtin_ctz(idle)] = blocks_left_[leader];
      }
      advance();
    }
    for (; busy_ != 0; busy_ &= busy_ - 1) {
      const size_t lane = __builtin_ctz(busy_);
      const Lane& work = lanes_[lane];
      size_t blocks = work.phase == Phase::first_block ? 0 : work.message.size / core_.block_size();
      if (work.phase == Phase::blocks) blocks -= blocks_left_[lane];
      State state;
      get_lane(core_, lane, state);
      hand_over(work.index, work.message, state, blocks);
    }
  }

 private:
  enum class Phase : uint8_t { first_block, blocks, tail, squeeze };

  struct Lane {
    size_t index;
    Bytes message;
    size_t written;  // of the digest
    Phase phase;
  };

  static constexpr uint32_t kAllLanes = (1U << kLanes) - 1;

  // A message can be resumed only before its padding.
  [[nodiscard]] bool worth_handing_over() const {
    size_t count = 0;
    for (uint32_t busy = busy_; busy != 0; busy &= busy - 1, ++count) {
      const size_t lane = __builtin_ctz(busy);
      if (lanes_[lane].phase > Phase::blocks && rows_[lane] != tails_.rows()[lane]) return false;
    }
    return count < Core::kBreakEven;
  }

  // Runs until some lane comes to the end of a phase.
  [[gnu::noinline]] void advance() {
    size_t blocks = blocks_left_[0];
    for (const size_t left : blocks_left_) blocks = lesser(blocks, left);
    absorb_blocks(core_, rows_, blocks);
    const size_t size = blocks * core_.block_size();
    uint32_t due = 0;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      rows_[lane] += size;
      blocks_left_[lane] -= blocks;
      due |= uint32_t{blocks_left_[lane] == 0} << lane;
    }
    for (due &= busy_; due != 0; due &= due - 1) next_phase(__builtin_ctz(due));
  }

  [[gnu::noinline]] void next_phase(size_t lane) {
    Lane& work = lanes_[lane];
    if (work.phase == Phase::first_block) {
      work.phase = Phase::blocks;
      rows_[lane] = work.message.data + core_.block_size();
      blocks_left_[lane] = work.message.size / core_.block_size() - 1;
      if (blocks_left_[lane] != 0) return;
    }
    if (job_.ends != nullptr) {
      get_lane(core_, lane, job_.ends[work.index]);
      busy_ &= ~(1U << lane);
    } else if (work.phase == Phase::blocks) {
      begin_tail(lane);
    } else if (write_output(lane); work.written == job_.digest_size) {
      busy_ &= ~(1U << lane);
    } else {
      work.phase = Phase::squeeze;
      rows_[lane] = tails_.zeros();
      blocks_left_[lane] = 1;
    }
  }

  MANYLANE_INLINE void begin_tail(size_t lane) {
    Lane& work = lanes_[lane];
    const size_t size = work.message.size - (rows_[lane] - work.message.data);
    const size_t blocks = size + tails_.closing_size() > core_.block_size() ? 2 : 1;
    const size_t end = blocks * core_.block_size();
    uint8_t* tail = job_.has_prefixes() && size == work.message.size
                        ? tails_.fill_after(job_.prefixes[work.index], lane, rows_[lane], size, end)
                        : tails_.fill(lane, rows_[lane], size, 0, end);
    if constexpr (Core::kLastBit != 0) tail[end - 1] ^= Core::kLastBit;
    work.phase = Phase::tail;
    rows_[lane] = tail;
    blocks_left_[lane] = blocks;
  }

  MANYLANE_INLINE void write_output(size_t lane) {
    Lane& work = lanes_[lane];
    const size_t size = lesser(job_.digest_size - work.written, core_.output_size());
    uint8_t* to = job_.digests + work.index * job_.digest_size + work.written;
    work.written += size;
    const size_t words = size / kWordSize;
#pragma GCC unroll 1
    for (size_t i = 0; i < words; ++i) store(to + i * kWordSize, core_.output_word(i, lane));
    if (size % kWordSize == 0) return;
    auto word = core_.output_word(words, lane);
    for (size_t at = words * kWordSize; at < size; ++at, word >>= 8)
      to[at] = static_cast<uint8_t>(word);
  }

  Core core_;
  Tails<Core> tails_;
  const uint8_t* rows_[kLanes];
  size_t blocks_left_[kLanes];  // in the lane's phase
  Lane lanes_[kLanes];
  const HashJob& job_;
  uint32_t busy_ = 0;
  bool started_ = false;
};

}  // namespace manylane::lanes
