// SLH-DSA's calls one at a time. chain.hpp describes the members.
#include "kernels/slh_dsa/lanes.hpp"

namespace manylane::slh_dsa {
namespace {

struct SerialHasher {
  using Lanes = Scalar<uint64_t>;

  const Call& call;
  const MessageKernels& single;

  template <class Bits>
  [[nodiscard]] uint32_t any(Bits bits) const {
    return bits(call);
  }

  template <int count, class From>
  void load(uint64_t* words, From from) const {
    __builtin_memcpy(words, from(call), sizeof *words * count);
  }

  void load_address(uint64_t* words) const { manylane::store(words, call.address); }

  template <int count, class To>
  void store(To to, const uint64_t* words) const {
    if (uint8_t* const bytes = to(call)) __builtin_memcpy(bytes, words, sizeof *words * count);
  }

  template <int digest_words, int count>
  void hash(const uint64_t (&block)[count], uint64_t* digest) const {
    static constexpr uint8_t kZeros[kShake256.block_size] = {};
    alignas(64) State state{};
    __builtin_memcpy(state.words, block, sizeof block);
    state.words[kShake256.block_size / 8 - 1] ^= uint64_t{1} << 63;
    single.absorb(kShake256, state, kZeros, 1);
    __builtin_memcpy(digest, state.words, sizeof *digest * digest_words);
  }
};

}  // namespace

void run_serially(const Calls& calls, const MessageKernels& single) {
  with_call_shape(calls.n, calls.form, [&]<int n, bool are_nodes>() {
    for (size_t i = 0; i < calls.count; ++i) {
      SerialHasher hasher{calls.calls[i], single};
      run_calls<n, are_nodes>(calls.form, hasher);
    }
  });
}

}  // namespace manylane::slh_dsa
