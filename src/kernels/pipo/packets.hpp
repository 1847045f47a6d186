// CTR, CMAC and EAX (Bellare, Rogaway and Wagner, "The EAX Mode of Operation") with a packet in
// each lane of a byte-sliced state. The lanes move in step, so a group takes as long as its longest
// packet.
#pragma once

#include "kernels/pipo/contract.hpp"
#include "primitives/pipo_blocks.hpp"

// A CPU calls one copy of the cipher. A GPU must inline it, to keep the keys in registers.
#ifdef __CUDACC__
#define MANYLANE_OUTLINE_ON_CPU MANYLANE_INLINE
#else
#define MANYLANE_OUTLINE_ON_CPU __attribute__((noinline))
#endif

namespace manylane::pipo {

// It is left holding keys, which its owner wipes.
template <class L>
class PacketGroup {
 public:
  static constexpr size_t kLanes = L::kBlocks;

  // Lane i, for i below `count`, takes packet packet_of(i). A packet whose key has the other of the
  // two sizes is left for another pass.
  template <class PacketOf>
  MANYLANE_INLINE void run(const PipoPacketJob& job, PacketMode mode, bool decrypt, size_t key_size,
                           size_t count, PacketOf packet_of) {
    count_ = count;
    admit(job, mode, decrypt && mode != PacketMode::cmac, key_size, packet_of);
    if (mode == PacketMode::ctr) return ctr(job, packet_of);

    each_lane([&](size_t lane) MANYLANE_INLINE_LAMBDA { blocks_[lane] = tags_[lane] = 0; });
    encrypt_blocks();
    each_lane([&](size_t lane)
                  MANYLANE_INLINE_LAMBDA { subkeys_[lane] = next_subkey(blocks_[lane]); });
    if (mode == PacketMode::cmac) return cmac(job, decrypt, packet_of);

    add_mac(EaxPart::nonce,
            [&](size_t lane) MANYLANE_INLINE_LAMBDA { return job.nonces[packet_of(lane)]; });
    each_lane([&](size_t lane)
                  MANYLANE_INLINE_LAMBDA { counters_[lane] = reverse_bytes(tags_[lane]); });
    add_mac(EaxPart::associated,
            [&](size_t lane) MANYLANE_INLINE_LAMBDA { return job.associated[packet_of(lane)]; });

    if (decrypt) {
      open(job, packet_of);
    } else {
      seal(job, packet_of);
    }
  }

 private:
  using V = typename L::Vector;

  struct Text {
    const uint8_t* input;
    uint8_t* output;
    size_t size;  // without the tag
  };

  // A GPU thread's four lanes are unrolled, since registers cannot be indexed.
  template <class Body>
  MANYLANE_INLINE void each_lane(Body body) const {
    if constexpr (kLanes <= 4) {
      unrolled<kLanes>([&]<int lane>() MANYLANE_INLINE_LAMBDA { body(size_t{lane}); });
    } else {
      const size_t count = count_;
      for (size_t lane = 0; lane < count; ++lane) body(lane);
    }
  }

  template <class PacketOf>
  MANYLANE_INLINE void admit(const PipoPacketJob& job, PacketMode mode, bool ends_in_tag,
                             size_t key_size, PacketOf packet_of) {
    const uint8_t* keys[kLanes] = {};  // GCC 13 cannot see that only live lanes are read
    each_lane([&](size_t lane) MANYLANE_INLINE_LAMBDA {
      live_[lane] = false;
      texts_[lane] = {};
      keys[lane] = nullptr;
      if (lane >= count_) return;
      const size_t packet = packet_of(lane);
      const Bytes key = job.key_of(packet);
      if (key.size == kShortKeySize + kLongKeySize - key_size) return;
      const Bytes input = job.inputs[packet];
      const Bytes room = job.outputs[packet];
      auto* output = const_cast<uint8_t*>(room.data);
      const size_t result_size = job.result_size(input.size, mode);
      if (key.size != key_size || room.size < result_size ||
          (ends_in_tag && input.size < job.tag_size)) {
        const size_t size = output == input.data ? 0 : lesser(room.size, result_size);
        MANYLANE_KEEP_ROLLED
        for (size_t i = 0; i < size; ++i) output[i] = 0;
        job.verdicts[packet] = 0;
        return;
      }
      live_[lane] = true;
      texts_[lane] = {input.data, output, ends_in_tag ? result_size : input.size};
      keys[lane] = key.data;
    });
    cipher_.set_keys(key_size, [&](int word, V(&rows)[8]) MANYLANE_INLINE_LAMBDA {
      each_lane([&](size_t lane) MANYLANE_INLINE_LAMBDA {
        blocks_[lane] = live_[lane] ? load_block(keys[lane] + word * kBlockSize) : 0;
      });
      slice_blocks(rows);
    });
  }

  template <class PacketOf>
  MANYLANE_INLINE void ctr(const PipoPacketJob& job, PacketOf packet_of) {
    each_lane([&](size_t lane) MANYLANE_INLINE_LAMBDA {
      counters_[lane] = 0;
      if (!live_[lane]) return;
      counters_[lane] = reverse_bytes(load_block(job.nonces[packet_of(lane)].data));
      job.verdicts[packet_of(lane)] = 1;
    });
    add_keystream([](size_t /*lane*/) MANYLANE_INLINE_LAMBDA { return ~uint64_t{0}; });
  }

  template <class PacketOf>
  MANYLANE_INLINE void cmac(const PipoPacketJob& job, bool check, PacketOf packet_of) {
    Bytes strings[kLanes];
    size_t longest = 1;
    each_lane([&](size_t lane) MANYLANE_INLINE_LAMBDA {
      strings[lane] = {texts_[lane].input, texts_[lane].size};
      longest = greater(longest, strings[lane].size);
      blocks_[lane] = 0;
    });
    add_chains<false>(strings, longest);
    each_lane([&](size_t lane) MANYLANE_INLINE_LAMBDA {
      if (!live_[lane]) return;
      uint64_t right = 1;
      if (check) {
        const Bytes tag = job.nonces[packet_of(lane)];
        right = tag.size == job.tag_size ? mask_if_equal(tags_[lane], tag) : 0;
      } else {
        store_block(texts_[lane].output, tags_[lane], job.tag_size);
      }
      job.verdicts[packet_of(lane)] = right & 1;
    });
  }

  template <class PacketOf>
  MANYLANE_INLINE void seal(const PipoPacketJob& job, PacketOf packet_of) {
    add_keystream([](size_t /*lane*/) MANYLANE_INLINE_LAMBDA { return ~uint64_t{0}; });
    add_mac(EaxPart::ciphertext, [&](size_t lane) MANYLANE_INLINE_LAMBDA {
      return Bytes{texts_[lane].output, texts_[lane].size};
    });
    each_lane([&](size_t lane) MANYLANE_INLINE_LAMBDA {
      if (!live_[lane]) return;
      store_block(texts_[lane].output + texts_[lane].size, tags_[lane], job.tag_size);
      job.verdicts[packet_of(lane)] = 1;
    });
  }

  // The verdict becomes a mask, so that a forged packet takes the same path. It yields zeros, or
  // in place its own ciphertext.
  template <class PacketOf>
  MANYLANE_INLINE void open(const PipoPacketJob& job, PacketOf packet_of) {
    add_mac(EaxPart::ciphertext, [&](size_t lane) MANYLANE_INLINE_LAMBDA {
      return Bytes{texts_[lane].input, texts_[lane].size};
    });
    each_lane([&](size_t lane) MANYLANE_INLINE_LAMBDA {
      if (!live_[lane]) return;
      const Bytes given{texts_[lane].input + texts_[lane].size, job.tag_size};
      tags_[lane] = mask_if_equal(tags_[lane], given);
      job.verdicts[packet_of(lane)] = tags_[lane] & 1;
    });
    add_keystream([&](size_t lane) MANYLANE_INLINE_LAMBDA { return tags_[lane]; });
  }

  // All ones if the tag begins with those 1 to 8 bytes, and otherwise zero.
  static MANYLANE_INLINE uint64_t mask_if_equal(uint64_t tag, Bytes given) {
    const uint64_t block = load_block(given.data, given.size);
    const uint64_t difference = (tag ^ block) << 8 * (kBlockSize - given.size);
    return ((difference | (0 - difference)) >> 63) - 1;
  }

  // XORs into each tag the CMAC of the part's prefix and string_of(lane).
  template <class StringOf>
  MANYLANE_INLINE void add_mac(EaxPart part, StringOf string_of) {
    Bytes strings[kLanes];
    size_t longest = 0;
    bool any_empty = false;
    each_lane([&](size_t lane) MANYLANE_INLINE_LAMBDA {
      strings[lane] = live_[lane] ? string_of(lane) : Bytes{nullptr, 0};
      longest = greater(longest, strings[lane].size);
      any_empty |= strings[lane].size == 0;
    });

    // The nonce's prefix is the block of zeros, which was just encrypted for the subkeys.
    if (part != EaxPart::nonce || any_empty) {
      each_lane([&](size_t lane) MANYLANE_INLINE_LAMBDA {
        blocks_[lane] = eax_prefix(part) ^ (strings[lane].size == 0 ? subkeys_[lane] : 0);
      });
      encrypt_blocks();
    }
    add_chains<true>(strings, longest);
  }

  // Takes CMAC's chains from blocks_ through the strings, and XORs their ends into the tags. An
  // empty string is a block of padding, unless a prefix has already served as the last block.
  template <bool after_prefix>
  MANYLANE_INLINE void add_chains(const Bytes (&strings)[kLanes], size_t longest) {
    for (size_t offset = 0;; offset += kBlockSize) {
      each_lane([&](size_t lane) MANYLANE_INLINE_LAMBDA {
        const auto [data, size] = strings[lane];
        const size_t end = after_prefix ? size : greater(size, size_t{1});
        if (size > offset + kBlockSize) {
          blocks_[lane] ^= load_block(data + offset);
        } else if (end > offset) {
          const size_t rest = size - offset;
          blocks_[lane] ^= last_cmac_block(load_block(data + offset, rest), rest, subkeys_[lane]);
        } else if (end + kBlockSize > offset) {
          tags_[lane] ^= blocks_[lane];
        }
      });
      if (offset >= longest) return;
      encrypt_blocks();
    }
  }

  template <class MaskOf>
  MANYLANE_INLINE void add_keystream(MaskOf mask_of) {
    size_t longest = 0;
    each_lane([&](size_t lane)
                  MANYLANE_INLINE_LAMBDA { longest = greater(longest, texts_[lane].size); });
    for (size_t offset = 0; offset < longest; offset += kBlockSize) {
      each_lane([&](size_t lane)
                    MANYLANE_INLINE_LAMBDA { blocks_[lane] = reverse_bytes(counters_[lane]++); });
      encrypt_blocks();
      each_lane([&](size_t lane) MANYLANE_INLINE_LAMBDA {
        const auto [input, output, size] = texts_[lane];
        if (size <= offset) return;
        const uint64_t mask = mask_of(lane);
        const uint64_t kept = input == output ? ~uint64_t{0} : mask;
        const uint64_t block = load_block(input + offset, size - offset) & kept;
        store_block(output + offset, block ^ (blocks_[lane] & mask), size - offset);
      });
    }
  }

  MANYLANE_INLINE void slice_blocks(V (&rows)[8]) const {
    const auto* bytes = reinterpret_cast<const uint8_t*>(blocks_);
    unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA { rows[i] = load<V>(bytes + i * sizeof(V)); });
    L::to_rows(rows);
  }

  MANYLANE_OUTLINE_ON_CPU void encrypt_blocks() {
    V x[8];
    slice_blocks(x);
    cipher_.encrypt(x);
    L::to_blocks(x);
    auto* bytes = reinterpret_cast<uint8_t*>(blocks_);
    unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA { store(bytes + i * sizeof(V), x[i]); });
  }

  ByteSlicedCipher<L> cipher_;
  alignas(V) alignas(uint64_t) uint64_t blocks_[kLanes] = {};
  uint64_t subkeys_[kLanes];
  uint64_t counters_[kLanes];
  uint64_t tags_[kLanes];
  Text texts_[kLanes];
  bool live_[kLanes];
  size_t count_;
};

}  // namespace manylane::pipo
