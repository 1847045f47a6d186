// A PipoJob on a CPU, a byte-sliced group of blocks at a time. The lane type's words have 64 bits.
#pragma once

#include "kernels/pipo/contract.hpp"
#include "primitives/pipo_blocks.hpp"
#include "support/secret.hpp"

namespace manylane::pipo {

// What each mode does before and after the cipher.
template <class L>
struct Group {
  using V = typename L::Vector;
  using Operation = PipoJob::Operation;
  static constexpr size_t kSize = L::kBlocks * kBlockSize;

  static MANYLANE_INLINE void read(const PipoJob& job, size_t offset, V (&rows)[8]) {
    V x[8];
    if (job.operation != Operation::ctr) {
      unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA {
        x[i] = load<V>(job.input + offset + i * sizeof(V));
      });
      L::to_rows(x);
      unrolled<8>([&]<int row>() MANYLANE_INLINE_LAMBDA { rows[row] = x[row]; });
      return;
    }
    // Reversing the rows reverses the bytes of each counter.
    constexpr uint64_t kSteps[] = {0, 1, 2, 3, 4, 5, 6, 7};
    const V first = load<V>(kSteps) + (job.start + offset / kBlockSize);
    unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA { x[i] = first + i * sizeof(V) / kBlockSize; });
    L::to_rows(x);
    unrolled<8>([&]<int row>() MANYLANE_INLINE_LAMBDA { rows[row] = x[7 - row]; });
  }

  // Writes the job's first group, and moves the job past it.
  static MANYLANE_INLINE void write(PipoJob& job, const V (&rows)[8]) {
    V x[8];
    unrolled<8>([&]<int row>() MANYLANE_INLINE_LAMBDA { x[row] = rows[row]; });
    L::to_blocks(x);
    const uint8_t* input = job.input;
    if (job.operation == Operation::ctr) {
      unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA { x[i] ^= load<V>(input + i * sizeof(V)); });
      job.start += L::kBlocks;
    } else if (job.operation == Operation::cbc_decrypt) {
      x[0] ^= shifted_in(job.start, load<V>(input), std::make_index_sequence<sizeof(V) / 8 - 1>());
      unrolled<7>([&]<int i>() MANYLANE_INLINE_LAMBDA {
        x[i + 1] ^= load<V>(input + (i + 1) * sizeof(V) - kBlockSize);
      });
      job.start = load<uint64_t>(input + kSize - kBlockSize);
    }
    uint8_t* output = job.output;
    unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA { store(output + i * sizeof(V), x[i]); });
    job.input += kSize;
    job.output += kSize;
    job.size -= kSize;
  }

 private:
  // `first`, followed by all but the last of `blocks`.
  template <size_t... kept>
  static MANYLANE_INLINE V shifted_in(uint64_t first, [[maybe_unused]] V blocks,
                                      std::index_sequence<kept...> /*kept*/) {
    if constexpr (sizeof...(kept) == 0) {
      return first;
    } else {
      return __builtin_shufflevector(blocks, L::broadcast(first), sizeof...(kept) + 1, kept...);
    }
  }
};

// Takes groups off the front of `rest` while it has one for each of the states.
template <class L, size_t... state>
__attribute__((noinline)) void run_groups(const ByteSlicedCipher<L>& cipher, PipoJob& rest,
                                          std::index_sequence<state...> /*states*/) {
  PipoJob job = rest;
  while (job.size >= sizeof...(state) * Group<L>::kSize) {
    typename L::Vector x[sizeof...(state)][8];
    (Group<L>::read(job, state * Group<L>::kSize, x[state]), ...);
    if (job.decrypts()) {
      cipher.decrypt(x[state]...);
    } else {
      cipher.encrypt(x[state]...);
    }
    (Group<L>::write(job, x[state]), ...);
  }
  rest = job;
}

template <class L>
__attribute__((noinline)) void run_byte_sliced(const PipoJob& job) {
  if (job.size == 0) return;
  ByteSlicedCipher<L> cipher;
  cipher.set_key(job.key, job.key_size);
  PipoJob rest = job;
  if constexpr (L::kStates > 1) run_groups(cipher, rest, std::make_index_sequence<L::kStates>());
  run_groups(cipher, rest, std::index_sequence<0>());
  if (const size_t size = rest.size; size != 0) {
    uint8_t* output = rest.output;
    uint8_t group[Group<L>::kSize] = {};
    __builtin_memcpy(group, rest.input, size);
    rest.input = rest.output = group;
    rest.size = sizeof group;
    run_groups(cipher, rest, std::index_sequence<0>());
    __builtin_memcpy(output, group, size);
    wipe(group, sizeof group);
  }
  wipe(&cipher, sizeof cipher);
}

}  // namespace manylane::pipo
