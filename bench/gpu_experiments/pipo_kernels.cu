// PIPO-64/128 in ECB mode, from 1 to 32 blocks a GPU thread.
#include "gpu_harness/gpu.hpp"
#include "kernels/cuda/pipo_threads.hpp"

namespace manylane::bench {
namespace {

using gpu::pipo_threads::FourBlocks;

constexpr int kRounds = pipo::round_count(pipo::kShortKeySize);

// Each byte of a round key is repeated across a word.
struct RowKeys {
  uint32_t at[kRounds + 1][8];

  explicit RowKeys(const Buffer& key) {
    for (int round = 0; round <= kRounds; ++round) {
      for (int row = 0; row < 8; ++row) {
        const unsigned byte = pipo::key_word(key.data(), key.size(), round)[row];
        at[round][row] = FourBlocks::broadcast_byte(pipo::round_key_row(byte, round, row));
      }
    }
  }
};

struct BitKeys {
  pipo::KeyMasks<uint32_t> at[kRounds + 1];

  explicit BitKeys(const Buffer& key) {
    for (int round = 0; round <= kRounds; ++round) {
      const uint8_t* word = pipo::key_word(key.data(), key.size(), round);
      for (int i = 0; i < 64; ++i) {
        at[round].at[i / 8][i % 8] = pipo::key_mask<uint32_t>(word[i % 8], round, i / 8, i % 8);
      }
    }
  }
};

template <class L, class V>
__device__ __forceinline__ void encrypt_rows(V (&x)[8], const RowKeys& keys) {
  unrolled<8>([&]<int row>() { x[row] = x[row] ^ V(keys.at[0][row]); });
  unrolled<kRounds>([&]<int i>() {
    V key[8];
    unrolled<8>([&]<int row>() { key[row] = V(keys.at[i + 1][row]); });
    pipo::substitute<L>(x, key);
    pipo::rotate_rows<L, false>(x);
  });
}

__device__ __forceinline__ size_t thread_number() {
  return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

// ---- One block a thread, a byte at a time, as the designers' code has it ----

struct OneByte {
  static constexpr bool kTernary = false;

  static __device__ __forceinline__ uint32_t and_not(uint32_t a, uint32_t b) { return a & ~b; }

  template <int bits>
  static __device__ __forceinline__ uint32_t rotl_bytes(uint32_t x) {
    return x << bits | (x & 0xff) >> (8 - bits);
  }
};

__global__ void plain_port(const uint8_t* input, uint8_t* output, RowKeys keys) {
  const size_t first = 8 * thread_number();
  uint32_t x[8];
  for (int row = 0; row < 8; ++row) x[row] = input[first + row];
  encrypt_rows<OneByte>(x, keys);
  for (int row = 0; row < 8; ++row) output[first + row] = static_cast<uint8_t>(x[row]);
}

// ---- Choi and Seo's: two blocks a thread in PTX's 16-bit registers, with the data in columns ----

struct TwoBytes {
  static constexpr bool kTernary = false;
  uint16_t value;

  TwoBytes() = default;
  __device__ explicit TwoBytes(uint32_t word) : value(static_cast<uint16_t>(word)) {}

  __device__ __forceinline__ TwoBytes operator^(TwoBytes other) const {
    asm("xor.b16 %0, %0, %1;" : "+h"(other.value) : "h"(value));
    return other;
  }

  __device__ __forceinline__ TwoBytes operator&(TwoBytes other) const {
    asm("and.b16 %0, %0, %1;" : "+h"(other.value) : "h"(value));
    return other;
  }

  __device__ __forceinline__ TwoBytes operator|(TwoBytes other) const {
    asm("or.b16 %0, %0, %1;" : "+h"(other.value) : "h"(value));
    return other;
  }

  __device__ __forceinline__ TwoBytes operator~() const {
    TwoBytes result;
    asm("not.b16 %0, %1;" : "=h"(result.value) : "h"(value));
    return result;
  }

  static __device__ __forceinline__ TwoBytes and_not(TwoBytes a, TwoBytes b) { return a & ~b; }

  template <int bits>
  static __device__ __forceinline__ TwoBytes rotl_bytes(TwoBytes x) {
    constexpr uint32_t kLowBits = 0x101 * (0xff >> bits);
    TwoBytes low = x & TwoBytes(kLowBits);
    TwoBytes high = x & TwoBytes(~kLowBits);
    asm("shl.b16 %0, %0, %1;" : "+h"(low.value) : "n"(bits));
    asm("shr.b16 %0, %0, %1;" : "+h"(high.value) : "n"(8 - bits));
    return low | high;
  }
};

__global__ void paper_kernel(const uint8_t* input, uint8_t* output, RowKeys keys) {
  const size_t threads = size_t{gridDim.x} * blockDim.x;
  const auto* from = reinterpret_cast<const uint16_t*>(input) + thread_number();
  auto* to = reinterpret_cast<uint16_t*>(output) + thread_number();
  TwoBytes x[8];
  for (int row = 0; row < 8; ++row) x[row].value = from[row * threads];
  encrypt_rows<TwoBytes>(x, keys);
  for (int row = 0; row < 8; ++row) to[row * threads] = x[row].value;
}

// ---- The library's two forms, with a free number of threads ----

// A thread's blocks lie blockDim.x apart, so that a warp's accesses coalesce.
template <int blocks>
__device__ __forceinline__ size_t block_number(int i) {
  return (size_t{blockIdx.x} * blocks + i) * blockDim.x + threadIdx.x;
}

template <int blocks>
__device__ __forceinline__ void read_rows(const uint8_t* input, int state, uint32_t (&x)[8]) {
  unrolled<4>([&]<int i>() {
    const uint2 block = reinterpret_cast<const uint2*>(input)[block_number<blocks>(4 * state + i)];
    x[2 * i] = block.x;
    x[2 * i + 1] = block.y;
  });
  FourBlocks::to_rows(x);
}

template <int blocks>
__device__ __forceinline__ void write_rows(uint8_t* output, int state, uint32_t (&x)[8]) {
  FourBlocks::to_blocks(x);
  unrolled<4>([&]<int i>() {
    reinterpret_cast<uint2*>(output)[block_number<blocks>(4 * state + i)] = {x[2 * i],
                                                                             x[2 * i + 1]};
  });
}

__global__ void byte_sliced(const uint8_t* input, uint8_t* output, RowKeys keys) {
  uint32_t x[8];
  read_rows<4>(input, 0, x);
  encrypt_rows<FourBlocks>(x, keys);
  write_rows<4>(output, 0, x);
}

__global__ void bit_sliced(const uint8_t* input, uint8_t* output, BitKeys keys) {
  using pipo::Whiten;
  pipo::Tile<FourBlocks> tile;
  unrolled<8>([&]<int state>() { read_rows<32>(input, state, tile.at[state]); });
  unrolled<8>([&]<int row>() { pipo::reslice_row<Whiten::after>(tile, row, keys.at[0]); });
  unrolled<kRounds>([&]<int i>() {
    const pipo::Tile<FourBlocks> before = tile;
    pipo::bit_sliced_round<false>(before, tile, keys.at[i + 1]);
  });
  unrolled<8>([&]<int row>() { pipo::reslice_row<Whiten::never>(tile, row, keys.at[0]); });
  unrolled<8>([&]<int state>() { write_rows<32>(output, state, tile.at[state]); });
}

// ---- The experiment ----

// In columns, byte r of block b lies at r * blocks + b.
void check_columns(const Cipher& cipher, const uint8_t* input, size_t size, const uint8_t* output,
                   const std::string& who) {
  for_samples(size / 8, [&](size_t first, size_t count) {
    const auto gather = [&](const uint8_t* columns) {
      Buffer blocks(8 * count);
      for (size_t row = 0; row < 8; ++row) {
        const Buffer bytes = fetch(columns + row * (size / 8) + first, count);
        for (size_t i = 0; i < count; ++i) blocks[8 * i + row] = bytes[i];
      }
      return blocks;
    };
    expect_equal(gather(output), cipher.output(gather(input), make_options("cpu")), who);
  });
}

Figures sweep_threads(Gpu& gpu, size_t size) {
  const Cipher cipher{pipo::kShortKeySize, MANYLANE_PIPO_ECB};
  const uint8_t* input = gpu.input(size);
  Figures figures;
  const auto measure = [&](const char* name, auto check_output, auto queue_work) {
    uint8_t* output = gpu.output(size);
    figures.push_back(
        {name, static_cast<double>(size) / 1e9 / gpu.seconds([&] { queue_work(output); })});
    check_output(cipher, input, size, output, name);
  };
  const auto sweep = [&](const char* name, auto kernel, size_t blocks, const auto& keys,
                         auto check_output) {
    const unsigned most = most_block_threads(reinterpret_cast<const void*>(kernel));
    for (unsigned threads = 32; threads <= most; threads *= 2) {
      measure(name, check_output, [&](uint8_t* output) {
        kernel<<<size / 8 / blocks / threads, threads, 0, gpu.stream()>>>(input, output, keys);
      });
      figures.back().x = threads;
    }
  };
  const RowKeys row_keys(cipher.key);
  sweep("plain port", plain_port, 1, row_keys, check_cipher);
  sweep("16-bit PTX", paper_kernel, 2, row_keys, check_columns);
  sweep("byte-sliced", byte_sliced, 4, row_keys, check_cipher);
  sweep("bit-sliced", bit_sliced, 32, BitKeys(cipher.key), check_cipher);
  measure("library", check_cipher,
          [&](uint8_t* output) { cipher.run(input, size, output, gpu.options()); });
  return figures;
}

void pipo_forms(Session& session) {
  for (const size_t size : {32 * kMiB, 128 * kMiB, 256 * kMiB}) {
    session.row(size_name(size), [&] { return sweep_threads(Gpu::get(session), size); });
  }
}

const Command kPipo("pipo-kernels", "four PIPO kernels, by threads a block and by size",
                    pipo_forms);

}  // namespace
}  // namespace manylane::bench
