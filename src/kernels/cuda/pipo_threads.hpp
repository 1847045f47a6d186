// What one GPU thread does of a PIPO job. It also compiles for the host, where the tests run it.
#pragma once

#include "kernels/pipo/gpu.hpp"
#include "kernels/pipo/packets.hpp"
#include "primitives/pipo_bit_sliced.hpp"

namespace manylane::gpu::pipo_threads {

using pipo::kBlockSize;
using Operation = PipoJob::Operation;

inline constexpr unsigned kThreads = 128;

template <class Base>
struct WithLop3 : Base {
  static constexpr bool kTernary = true;

#ifdef __CUDA_ARCH__
  template <int table>
  static MANYLANE_INLINE uint32_t ternary(uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result;
    asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(table));
    return result;
  }
#endif
};

struct OneBlock : WithLop3<pipo::RepeatedRows<OneBlock>> {};

// Four blocks, each as its low and its high word.
struct FourBlocks : WithLop3<pipo::Lanes<FourBlocks, uint32_t>> {
  static MANYLANE_INLINE void to_rows(uint32_t (&x)[8]) {
    const uint32_t w[] = {x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]};
    transpose(w[0], w[2], w[4], w[6], x[0], x[1], x[2], x[3]);
    transpose(w[1], w[3], w[5], w[7], x[4], x[5], x[6], x[7]);
  }

  static MANYLANE_INLINE void to_blocks(uint32_t (&x)[8]) {
    const uint32_t w[] = {x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]};
    transpose(w[0], w[1], w[2], w[3], x[0], x[2], x[4], x[6]);
    transpose(w[4], w[5], w[6], w[7], x[1], x[3], x[5], x[7]);
  }

 private:
  // Each digit of `picks` numbers one of the eight bytes.
  static MANYLANE_INLINE uint32_t permute(uint32_t low, uint32_t high, unsigned picks) {
#ifdef __CUDA_ARCH__
    return __byte_perm(low, high, picks);
#else
    const uint64_t bytes = uint64_t{high} << 32 | low;
    uint32_t result = 0;
    for (int i = 0; i < 4; ++i) result |= (bytes >> 8 * (picks >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
#endif
  }

  static MANYLANE_INLINE void transpose(uint32_t a, uint32_t b, uint32_t c, uint32_t d,
                                        uint32_t& first, uint32_t& second, uint32_t& third,
                                        uint32_t& fourth) {
    const uint32_t low_ab = permute(a, b, 0x5140);
    const uint32_t low_cd = permute(c, d, 0x5140);
    const uint32_t high_ab = permute(a, b, 0x7362);
    const uint32_t high_cd = permute(c, d, 0x7362);
    first = permute(low_ab, low_cd, 0x5410);
    second = permute(low_ab, low_cd, 0x7632);
    third = permute(high_ab, high_cd, 0x5410);
    fourth = permute(high_ab, high_cd, 0x7632);
  }
};

// ---- Bulk jobs. A thread block takes a share of 32 KiB, in eight strips. ----

inline constexpr size_t kStripSize = kThreads * FourBlocks::kBlocks * kBlockSize;
inline constexpr size_t kShareSize = 8 * kStripSize;
static_assert(PipoJob::kSegmentSize % kShareSize == 0);

// The shares at the start of a job that can be bit-sliced: those that are whole and aligned.
inline size_t bit_sliced_shares(const PipoJob& job, PipoForm form) {
  const bool aligned = pipo::is_block_aligned(job.input) && pipo::is_block_aligned(job.output) &&
                       (job.input_stride | job.output_stride) % kBlockSize == 0;
  return aligned && form == PipoForm::fastest ? job.size / kShareSize : 0;
}

// CBC's block before a share. They are all saved first, since another share may overwrite one.
MANYLANE_INLINE uint64_t block_before(const PipoJob& job, size_t share) {
  return share == 0 ? job.start : pipo::load_block(job.input + share * kShareSize - kBlockSize);
}

MANYLANE_INLINE PipoJob share_of(const PipoJob& job, size_t share, const uint64_t* blocks_before) {
  PipoJob part = job.part(share * kShareSize, kShareSize);
  if (blocks_before != nullptr) part.start = blocks_before[share];
  return part;
}

// A thread's four blocks of one strip. They lie kThreads blocks apart, so that a warp's accesses
// coalesce. `whole` says that the share is whole and aligned.
template <Operation operation, bool whole>
class Strip {
 public:
  MANYLANE_INLINE Strip(const PipoJob& share, int strip, unsigned thread)
      : share_(share), first_(strip * kStripSize + thread * kBlockSize) {}

  MANYLANE_INLINE void read(uint32_t (&rows)[8]) const {
    uint32_t x[8];
    unrolled<4>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      const uint64_t block =
          operation == Operation::ctr ? share_.start + offset(i) / kBlockSize : input(offset(i));
      x[2 * i] = static_cast<uint32_t>(block);
      x[2 * i + 1] = static_cast<uint32_t>(block >> 32);
    });
    FourBlocks::to_rows(x);
    // Reversing the rows reverses the bytes of each counter.
    unrolled<8>([&]<int row>() MANYLANE_INLINE_LAMBDA {
      rows[row] = x[operation == Operation::ctr ? 7 - row : row];
    });
  }

  // From the cipher's output to the blocks that are to be written.
  MANYLANE_INLINE void finish(uint32_t (&x)[8]) const {
    FourBlocks::to_blocks(x);
    unrolled<4>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      uint64_t block = 0;
      if constexpr (operation == Operation::ctr) block = input(offset(i));
      if constexpr (operation == Operation::cbc_decrypt) {
        block = offset(i) == 0 ? share_.start : input(offset(i) - kBlockSize);
      }
      x[2 * i] ^= static_cast<uint32_t>(block);
      x[2 * i + 1] ^= static_cast<uint32_t>(block >> 32);
    });
  }

  // In CBC, a barrier must lie between this and the other threads' finish.
  MANYLANE_INLINE void write(const uint32_t (&x)[8]) const {
    unrolled<4>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      const uint64_t block = uint64_t{x[2 * i + 1]} << 32 | x[2 * i];
      if constexpr (whole) {
        pipo::store_aligned(share_.output + offset(i), block);
      } else if (offset(i) < share_.size) {
        pipo::store_block(share_.output + offset(i), block, share_.size - offset(i));
      }
    });
  }

 private:
  [[nodiscard]] MANYLANE_INLINE size_t offset(int i) const {
    return first_ + i * kThreads * kBlockSize;
  }

  [[nodiscard]] MANYLANE_INLINE uint64_t input(size_t offset) const {
    if constexpr (whole) {
      return pipo::load_aligned(share_.input + offset);
    } else {
      return offset < share_.size ? pipo::load_block(share_.input + offset, share_.size - offset)
                                  : 0;
    }
  }

  const PipoJob& share_;
  size_t first_;
};

template <Operation operation>
inline constexpr bool kDecrypts =
    operation == Operation::decrypt || operation == Operation::cbc_decrypt;

using Keys = pipo::KeyMasks<uint32_t>[pipo::kMaxRounds + 1];

// The threads fill the masks together, in shared memory.
MANYLANE_INLINE void spread_key(const PipoJob& share, unsigned thread, Keys& keys) {
  const int row = static_cast<int>(thread % 8);
  const int bit = static_cast<int>(thread / 8 % 8);
  constexpr int kStep = kThreads / 64;
  unrolled<(pipo::kMaxRounds + 1) / kStep>([&]<int i>() MANYLANE_INLINE_LAMBDA {
    const int round = kStep * i + static_cast<int>(thread / 64 % kStep);
    const uint8_t byte = pipo::key_word(share.key, share.key_size, round)[row];
    keys[round].at[bit][row] = pipo::key_mask<uint32_t>(byte, round, bit, row);
  });
}

// All eight strips at once: 32 blocks in 64 registers.
template <Operation operation>
class BitSlicedThread {
 public:
  MANYLANE_INLINE void read(const PipoJob& share, unsigned thread) {
    unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA { Part(share, i, thread).read(tile_.at[i]); });
  }

  MANYLANE_INLINE void compute(const PipoJob& share, unsigned thread, const Keys& keys) {
    constexpr bool kInverse = kDecrypts<operation>;
    reslice<kInverse ? Whiten::never : Whiten::after>(keys);
    const int rounds = pipo::round_count(share.key_size);
    MANYLANE_KEEP_ROLLED
    for (int round = 1; round <= rounds; ++round) {
      const pipo::Tile<FourBlocks> from = tile_;
      pipo::bit_sliced_round<kInverse>(from, tile_, keys[kInverse ? rounds + 1 - round : round]);
    }
    reslice<kInverse ? Whiten::before : Whiten::never>(keys);
    unrolled<8>([&]<int i>()
                    MANYLANE_INLINE_LAMBDA { Part(share, i, thread).finish(tile_.at[i]); });
  }

  MANYLANE_INLINE void write(const PipoJob& share, unsigned thread) const {
    unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA { Part(share, i, thread).write(tile_.at[i]); });
  }

 private:
  using Part = Strip<operation, true>;
  using Whiten = pipo::Whiten;

  template <Whiten whiten>
  MANYLANE_INLINE void reslice(const Keys& keys) {
    unrolled<8>([&]<int row>()
                    MANYLANE_INLINE_LAMBDA { pipo::reslice_row<whiten>(tile_, row, keys[0]); });
  }

  pipo::Tile<FourBlocks> tile_;
};

// One strip at a time, of any alignment and size. The strips go from the last to the first, so
// that CBC still finds the block before each.
template <Operation operation>
class ByteSlicedThread {
 public:
  static MANYLANE_INLINE int last_strip(const PipoJob& share) {
    return static_cast<int>((share.size - 1) / kStripSize);
  }

  MANYLANE_INLINE void start(const PipoJob& share) { cipher_.set_key(share.key, share.key_size); }

  MANYLANE_INLINE void compute(const PipoJob& share, int strip, unsigned thread) {
    const Strip<operation, false> part(share, strip, thread);
    part.read(x_);
    if constexpr (kDecrypts<operation>) {
      cipher_.decrypt(x_);
    } else {
      cipher_.encrypt(x_);
    }
    part.finish(x_);
  }

  MANYLANE_INLINE void write(const PipoJob& share, int strip, unsigned thread) const {
    Strip<operation, false>(share, strip, thread).write(x_);
  }

 private:
  pipo::ByteSlicedCipher<FourBlocks> cipher_;
  uint32_t x_[8];
};

// Calls body<operation>().
template <class Body>
void with_operation(Operation operation, Body body) {
  switch (operation) {
    case Operation::encrypt: return body.template operator()<Operation::encrypt>();
    case Operation::decrypt: return body.template operator()<Operation::decrypt>();
    case Operation::ctr: return body.template operator()<Operation::ctr>();
    case Operation::cbc_decrypt: return body.template operator()<Operation::cbc_decrypt>();
  }
}

// ---- The chain, which has work for one thread ----

MANYLANE_INLINE void run_chain(const PipoChainJob& job) {
  pipo::ByteSlicedCipher<OneBlock> cipher;
  cipher.set_key(job.key, job.key_size);
  *job.state = pipo::chain(cipher, *job.state, job.input, job.size, job.output);
}

// ---- Packets: four a thread, kThreads apart ----

inline constexpr size_t kPacketsInShare = kThreads * FourBlocks::kBlocks;

MANYLANE_INLINE void run_packets(const PipoPacketJob& job, PacketMode mode, bool decrypt,
                                 size_t key_size, size_t share, unsigned thread) {
  const size_t first = share * kPacketsInShare + thread;
  if (first >= job.inputs.count) return;
  const size_t count = lesser(divide_up(job.inputs.count - first, kThreads), size_t{4});
  pipo::PacketGroup<FourBlocks> group;
  group.run(job, mode, decrypt, key_size, count,
            [first](size_t lane) MANYLANE_INLINE_LAMBDA { return first + lane * kThreads; });
}

}  // namespace manylane::gpu::pipo_threads
