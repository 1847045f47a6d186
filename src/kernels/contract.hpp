// What a back end supplies, and what it may assume.
//
// A job is plain data that the layers above have checked: its pointers are valid in the back end's
// own memory and its sizes do not overflow. A kernel cannot fail, allocates nothing, and touches no
// byte outside the job's buffers. No branch or address in it depends on a key or on a message's
// contents. Buffers have any alignment unless their type says otherwise.
#pragma once

#include "support/inline.hpp"

namespace manylane {

enum class Primitive : uint8_t { keccak, lsh256, lsh512 };

// How blocks enter a state. A message is followed by `pad_byte` and zeros up to the end of a block;
// Keccak then flips that block's last bit.
struct Scheme {
  Primitive primitive;
  uint8_t rounds;       // Keccak: 24 or 12
  uint8_t pad_byte;     // Keccak: the domain byte. LSH: 0x80
  uint16_t block_size;  // Keccak: the rate, one of 72, 104, 128, 136, 144, 168. LSH: 128 or 256
};

inline constexpr size_t kMaxBlockSize = 256;

// A state between two blocks, in the standard's word order. LSH uses the first 64 or 128 bytes.
struct State {
  uint64_t words[25];
};

struct Bytes {
  const uint8_t* data;
  size_t size;
};

// The message as if a prefix of that size lay just before it. Those first bytes must not be read,
// but every block after the first is then at its usual offset.
MANYLANE_INLINE Bytes extend_front(Bytes message, size_t prefix_size) {
  const uintptr_t start = reinterpret_cast<uintptr_t>(message.data) - prefix_size;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<const uint8_t*>(start), prefix_size + message.size};
}

enum class Layout : uint8_t {
  strided,      // `length` bytes at data + i * stride, cut short where they would pass `size`
  interleaved,  // such a piece in every `period` bytes, joined; `length` is a multiple of 8
  offsets32,    // `index` holds count + 1 int32_t offsets into `data`, in order and within `size`
  offsets64,    // the same with int64_t
  spans,        // `index` holds `count` Bytes
};

// Whether offsets[0] and offsets[1] delimit a message within `size` bytes.
template <class Offset>
MANYLANE_INLINE bool offsets_are_sound(const Offset* offsets, size_t size) {
  return offsets[0] >= 0 && offsets[0] <= offsets[1] && static_cast<size_t>(offsets[1]) <= size;
}

struct Messages {
  Layout layout = Layout::strided;
  size_t count = 0;
  const uint8_t* data = nullptr;
  size_t size = 0;
  size_t length = 0;
  size_t stride = 0;
  size_t period = 0;
  const void* index = nullptr;

  // Message i, or the first piece of an interleaved one.
  [[nodiscard]] MANYLANE_INLINE Bytes operator[](size_t i) const {
    switch (layout) {
      case Layout::offsets32: return between(static_cast<const int32_t*>(index) + i);
      case Layout::offsets64: return between(static_cast<const int64_t*>(index) + i);
      case Layout::spans: return static_cast<const Bytes*>(index)[i];
      default: break;
    }
    const size_t start = lesser(i * stride, size);
    return {data + start, lesser(length, size - start)};
  }

  // The whole length of message i.
  [[nodiscard]] MANYLANE_INLINE size_t size_of(size_t i) const {
    if (layout != Layout::interleaved) return (*this)[i].size;
    const size_t rest = size - lesser(i * stride, size);
    return rest / period * length + lesser(rest % period, length);
  }

  [[nodiscard]] MANYLANE_INLINE Messages slice(size_t begin, size_t end) const {
    Messages part = *this;
    part.count = end - begin;
    switch (layout) {
      case Layout::offsets32: part.index = static_cast<const int32_t*>(index) + begin; break;
      case Layout::offsets64: part.index = static_cast<const int64_t*>(index) + begin; break;
      case Layout::spans: part.index = static_cast<const Bytes*>(index) + begin; break;
      default: part.data += lesser(begin * stride, size); part.size -= lesser(begin * stride, size);
    }
    return part;
  }

  // `size` bytes cut into pieces of `length`, of which the last may be short.
  static MANYLANE_INLINE Messages chunks(const uint8_t* data, size_t size, size_t length) {
    return {Layout::strided, divide_up(size, length), data, size, length, length};
  }

  static MANYLANE_INLINE Messages one(const uint8_t* data, size_t size) {
    return {Layout::strided, 1, data, size, size, size};
  }

  static MANYLANE_INLINE Messages repeated(Bytes message, size_t count) {
    return {Layout::strided, count, message.data, message.size, message.size, 0};
  }

  static MANYLANE_INLINE Messages spans(const Bytes* spans, size_t count) {
    return {.layout = Layout::spans, .count = count, .index = spans};
  }

 private:
  template <class Offset>
  MANYLANE_INLINE Bytes between(const Offset* offsets) const {
    return {data + offsets[0], static_cast<size_t>(offsets[1] - offsets[0])};
  }
};

// Bytes that follow every message of a job, such as KMAC's encoded length.
struct Suffix {
  static constexpr size_t kCapacity = 15;
  uint8_t bytes[kCapacity] = {};
  uint8_t size = 0;
};

// Absorbs each message, after its prefix, into its start state. Then it yields a digest or a state:
//  - With `digests`, it appends the suffix, pads, and writes `digest_size` bytes for each message,
//    one digest after another. Keccak squeezes any size.
//  - With `ends`, it writes each state. Every prefix and message together are then a whole number
//    of blocks, and there is no suffix. `ends` may be `starts`.
struct HashJob {
  Scheme scheme{};
  State start{};
  const State* starts = nullptr;  // one for each message, in place of `start`
  Messages messages;
  Suffix suffix;
  uint8_t* digests = nullptr;
  size_t digest_size = 0;
  State* ends = nullptr;

  // None, or one for each message: Messages::repeated shares one. A prefix is shorter than a block,
  // since whole blocks belong in the start state. With prefixes, nothing is interleaved.
  Messages prefixes;

  [[nodiscard]] MANYLANE_INLINE bool has_prefixes() const { return prefixes.count != 0; }

  [[nodiscard]] MANYLANE_INLINE Bytes prefix(size_t i) const {
    return has_prefixes() ? prefixes[i] : Bytes{};
  }

  // What each message yields.
  [[nodiscard]] MANYLANE_INLINE size_t result_size() const {
    return ends != nullptr ? sizeof(State) : digest_size;
  }

  [[nodiscard]] MANYLANE_INLINE HashJob slice(size_t begin, size_t end) const {
    HashJob part = *this;
    part.messages = messages.slice(begin, end);
    if (has_prefixes()) part.prefixes = prefixes.slice(begin, end);
    if (starts != nullptr) part.starts += begin;
    if (digests != nullptr) part.digests += begin * digest_size;
    if (ends != nullptr) part.ends += begin;
    return part;
  }
};

// PBKDF2's loop (RFC 8018, section 5.2). Chain i has HMAC's two keyed states, and `digest_size`
// bytes of `values`, which hold U_1 before and the XOR of U_1 to U_iterations after.
//
// With `links`, a long loop can be cut into parts: U_1 is then read from there, U_iterations is
// left there, and `values` has U_2 to U_iterations XORed into whatever it holds.
struct Pbkdf2Job {
  Scheme scheme{};
  size_t count = 0;
  const State* inner = nullptr;
  const State* outer = nullptr;
  uint8_t* values = nullptr;
  size_t digest_size = 0;  // 28, 32, 48 or 64
  uint64_t iterations = 1;
  uint8_t* links = nullptr;

  [[nodiscard]] MANYLANE_INLINE Pbkdf2Job slice(size_t begin, size_t end) const {
    Pbkdf2Job part = *this;
    part.count = end - begin;
    part.inner += begin;
    part.outer += begin;
    part.values += begin * digest_size;
    if (links != nullptr) part.links += begin * digest_size;
    return part;
  }
};

// ---- CPU back ends: three tables of kernels, which run on the calling thread ----

// Within one message: each absorbs `blocks` whole blocks. Absorbing a block of zeros squeezes.
struct MessageKernels {
  void (*keccak)(State& state, const uint8_t* data, size_t blocks, size_t rate, int rounds);
  void (*lsh256)(State& state, const uint8_t* data, size_t blocks);
  void (*lsh512)(State& state, const uint8_t* data, size_t blocks);

  MANYLANE_INLINE void absorb(const Scheme& scheme, State& state, const uint8_t* data,
                              size_t blocks) const {
    switch (scheme.primitive) {
      case Primitive::keccak: return keccak(state, data, blocks, scheme.block_size, scheme.rounds);
      case Primitive::lsh256: return lsh256(state, data, blocks);
      case Primitive::lsh512: return lsh512(state, data, blocks);
    }
  }
};

namespace slh_dsa {
struct Calls;
}

// Across messages. `single` takes over when too few messages are left to fill the lanes.
struct LaneKernels {
  size_t lanes[3];  // messages in flight, for each Primitive
  void (*hash)(const HashJob& job, const MessageKernels& single);
  void (*pbkdf2)(const Pbkdf2Job& job, const MessageKernels& single);
  void (*slh_dsa)(const slh_dsa::Calls& calls, const MessageKernels& single);
};

struct PipoKernels;

}  // namespace manylane
