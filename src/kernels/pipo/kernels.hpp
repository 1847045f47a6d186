// Makes a CPU's table of PIPO kernels from its lane type.
#pragma once

#include "kernels/pipo/packets.hpp"
#include "kernels/pipo/tiles.hpp"

namespace manylane::pipo {

// For vectors of uint64_t. `Self` supplies zip_low and zip_high, which interleave the bytes of the
// low or the high halves of two vectors, within each 128 bits.
template <class Self, class Vector>
struct ZipLanes : Lanes<Self, uint64_t, Vector> {
  static MANYLANE_INLINE void to_rows(Vector (&x)[8]) { zip_all<4>(x); }
  static MANYLANE_INLINE void to_blocks(Vector (&x)[8]) { zip_all<3>(x); }

 private:
  // A byte's place has seven bits: three for its vector, and four within 128 bits, of which the
  // last three are its row. Each pass rotates them left by one.
  template <int passes>
  static MANYLANE_INLINE void zip_all(Vector (&x)[8]) {
    Vector zipped[8];
    unrolled<4>([&]<int i>() MANYLANE_INLINE_LAMBDA {
      zipped[2 * i] = Self::zip_low(x[i], x[i + 4]);
      zipped[2 * i + 1] = Self::zip_high(x[i], x[i + 4]);
    });
    if constexpr (passes > 1) zip_all<passes - 1>(zipped);
    unrolled<8>([&]<int i>() MANYLANE_INLINE_LAMBDA { x[i] = zipped[i]; });
  }
};

template <class L>
struct OneBlock : RepeatedRows<OneBlock<L>> {};

template <class L>
void run_chain(const PipoChainJob& job) {
  ByteSlicedCipher<OneBlock<L>> cipher;
  cipher.set_key(job.key, job.key_size);
  *job.state = chain(cipher, *job.state, job.input, job.size, job.output);
  wipe(&cipher, sizeof cipher);
}

// Packets are sorted by length within a window, so that those of a group end at about one time.
template <class L>
class PacketOrder {
 public:
  static constexpr size_t kWindow = 1024;

  // Lists the packets of the window, leaving out those that belong to the other key size's pass.
  PacketOrder(const PipoPacketJob& window, size_t key_size) {
    const size_t count = window.inputs.count;
    const bool mixed_keys = window.key_sizes == (kShortKeySize | kLongKeySize);
    if (!mixed_keys && (window.inputs.layout == Layout::strided || count <= L::kBlocks)) {
      for (; count_ < count; ++count_) packets_[count_] = static_cast<uint16_t>(count_);
      return;
    }
    uint8_t classes[kWindow];
    uint16_t places[kClasses + 2] = {};
    for (size_t i = 0; i < count; ++i) {
      const bool left_out = mixed_keys && window.key_of(i).size == (window.key_sizes ^ key_size);
      classes[i] = static_cast<uint8_t>(left_out ? kClasses : size_class(window.inputs[i].size));
      ++places[classes[i] + 1];
    }
    for (size_t i = 1; i <= kClasses; ++i) places[i] += places[i - 1];
    count_ = places[kClasses];
    for (size_t i = 0; i < count; ++i) packets_[places[classes[i]]++] = static_cast<uint16_t>(i);
  }

  [[nodiscard]] size_t count() const { return count_; }
  [[nodiscard]] const uint16_t* packets() const { return packets_; }

 private:
  static constexpr size_t kClasses = 128;

  // Eight classes for each doubling of the count of blocks.
  static size_t size_class(size_t size) {
    const size_t blocks = divide_up(size, kBlockSize);
    const auto shift = static_cast<size_t>(60 - __builtin_clzll(blocks | 8));
    return lesser(8 * shift + (blocks >> shift), kClasses - 1);
  }

  uint16_t packets_[kWindow];
  size_t count_ = 0;
};

template <class L>
__attribute__((noinline)) void run_window(PacketGroup<L>& group, const PipoPacketJob window,
                                          size_t key_size) {
  const PacketOrder<L> order(window, key_size);
  for (size_t first = 0; first < order.count(); first += L::kBlocks) {
    const uint16_t* packets = order.packets() + first;
    group.run(window, window.mode, window.decrypt, key_size,
              lesser(L::kBlocks, order.count() - first),
              [packets](size_t lane) MANYLANE_INLINE_LAMBDA { return size_t{packets[lane]}; });
  }
}

template <class L>
void run_packets(const PipoPacketJob& job) {
  constexpr size_t kWindow = PacketOrder<L>::kWindow;
  PacketGroup<L> group;
  for (size_t begin = 0; begin < job.inputs.count; begin += kWindow) {
    const PipoPacketJob window = job.slice(begin, lesser(begin + kWindow, job.inputs.count));
    for (size_t key_size = job.first_key_size(); key_size <= job.last_key_size(); key_size *= 2) {
      run_window(group, window, key_size);
    }
  }
  wipe(&group, sizeof group);
}

template <class L>
void run_faster_form(const PipoJob& job) {
  // The bit-sliced form must first repay spreading the key over masks.
  constexpr size_t kLeastSteps = L::kStates > 1 ? 8 : 2;
  return job.size < kLeastSteps * Tiles<L>::kStepSize ? run_byte_sliced<L>(job)
                                                      : run_bit_sliced<L>(job);
}

template <class L>
consteval PipoKernels make_kernels() {
  return {run_faster_form<L>, run_byte_sliced<L>, run_bit_sliced<L>,
          run_chain<L>,       run_packets<L>,     L::kBlocks};
}

}  // namespace manylane::pipo
