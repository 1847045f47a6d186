#include "kernels/message/serial.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/chain.hpp"
#include "primitives/lane_ops.hpp"
#include "support/secret.hpp"

namespace manylane::serial {
namespace {

void end_message(const HashJob& job, size_t index, State& state, Bytes rest,
                 const MessageKernels& single) {
  if (job.ends == nullptr) {
    return finish(job.scheme, state, rest, job.suffix, job.digests + index * job.digest_size,
                  job.digest_size, single, true);
  }
  absorb_whole_blocks(job.scheme, state, rest, single);
  job.ends[index] = state;
  wipe(&state, sizeof state);
}

// One hash chain. kernels/chain.hpp describes the members.
struct ChainHasher {
  using Lanes = Scalar<uint64_t>;
  using Start = const State*;

  const Scheme& scheme;
  const MessageKernels& single;
  size_t index = 0;
  // The start of the next block, too: a copy in between would make each hash 7% slower.
  alignas(64) uint64_t digest[kMaxBlockSize / 8] = {};
  alignas(64) State state;

  void load(Start& start, const State* states) const { start = states + index; }

  void load(uint64_t* words, const uint8_t* digests, size_t size) const {
    words[(size - 1) / 8] = 0;
    std::memcpy(words, digests + index * size, size);
  }

  void store(uint8_t* digests, const uint64_t* words, size_t size) const {
    std::memcpy(digests + index * size, words, size);
  }

  template <int size, int count>
  MANYLANE_INLINE void hash(Start start, const uint64_t (&words)[count]) {
    auto* const block = reinterpret_cast<uint8_t*>(digest);
    unrolled<count>([&]<int i>() MANYLANE_INLINE_LAMBDA { digest[i] = words[i]; });
    if (scheme.primitive == Primitive::keccak) digest[scheme.block_size / 8 - 1] |= 1ULL << 63;
    state = *start;
    single.absorb(scheme, state, block, 1);
    write_digest(scheme, state, block, size, single);
  }
};

// The first block is the only one that has to be put together.
void start_with_prefix(const HashJob& job, size_t index, State& state,
                       const MessageKernels& single) {
  const Bytes prefix = job.prefixes[index];
  const Bytes message = job.messages[index];
  const size_t taken = lesser(message.size, job.scheme.block_size - prefix.size);
  uint8_t block[kMaxBlockSize];
  std::copy_n(message.data, taken, std::copy_n(prefix.data, prefix.size, block));
  Bytes rest = {block, prefix.size + taken};
  if (taken != message.size) {
    single.absorb(job.scheme, state, block, 1);
    rest = {message.data + taken, message.size - taken};
  }
  end_message(job, index, state, rest, single);
  wipe(block, prefix.size + taken);
}

}  // namespace

void gather(const Messages& messages, size_t index, size_t offset, size_t size, uint8_t* to) {
  size_t from = index * messages.stride + offset / messages.length * messages.period;
  size_t skip = offset % messages.length;
  while (size != 0) {
    const size_t piece = lesser(size, messages.length - skip);
    std::memcpy(to, messages.data + from + skip, piece);
    to += piece;
    size -= piece;
    from += messages.period;
    skip = 0;
  }
}

void resume(const HashJob& job, size_t index, State& state, size_t absorbed,
            const MessageKernels& single) {
  if (job.has_prefixes()) {
    if (absorbed == 0) return start_with_prefix(job, index, state, single);
    absorbed -= job.prefixes[index].size;
  }
  size_t rest = job.messages.size_of(index) - absorbed;
  if (job.messages.layout != Layout::interleaved) {
    return end_message(job, index, state, {job.messages[index].data + absorbed, rest}, single);
  }
  const size_t block_size = job.scheme.block_size;
  uint8_t block[kMaxBlockSize];
  for (; rest >= block_size; rest -= block_size, absorbed += block_size) {
    gather(job.messages, index, absorbed, block_size, block);
    single.absorb(job.scheme, state, block, 1);
  }
  gather(job.messages, index, absorbed, rest, block);
  end_message(job, index, state, {block, rest}, single);
  wipe(block, block_size);
}

void hash(const HashJob& job, const MessageKernels& single) {
  for (size_t i = 0; i < job.messages.count; ++i) {
    State state = job.starts != nullptr ? job.starts[i] : job.start;
    resume(job, i, state, 0, single);
  }
}

void pbkdf2(const Pbkdf2Job& job, const MessageKernels& single) {
  if (job.count == 0) return;
  ChainHasher hasher{job.scheme, single};
  with_digest_size<uint64_t>(job.digest_size, [&]<int size>() {
    for (; hasher.index < job.count; ++hasher.index) run_pbkdf2<size>(job, hasher);
  });
  wipe(hasher.digest, job.digest_size);
  wipe(&hasher.state, sizeof hasher.state);
}

}  // namespace manylane::serial
