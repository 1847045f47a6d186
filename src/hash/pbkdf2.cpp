// PBKDF2 (RFC 8018, section 5.2). Each block of each key is a chain of its own, so one long key
// fills the lanes as a batch of passwords does.
#include <algorithm>

#include "hash/hash.hpp"
#include "hash/keys.hpp"
#include "runtime/placement.hpp"
#include "runtime/progress.hpp"
#include "runtime/split.hpp"

namespace manylane::hash {
namespace {

// The blocks that are derived at one time for each password, counted from 0.
struct KeyBlocks {
  size_t first;
  size_t count;
};

// All of it lies in host memory. Chain c is block c % blocks.count of password c / blocks.count.
class Chains {
 public:
  Chains(const Algorithm& hash, const Messages& passwords, const Messages& salts, KeyBlocks blocks,
         const runtime::Options& options)
      : hash_(hash), blocks_(blocks), count_(passwords.count * blocks.count) {
    const runtime::Buffer keyed = hmac_states(hash, passwords, options);
    inner_ = for_each_chain(keyed.data<State>(), options);
    outer_ = for_each_chain(keyed.data<State>() + passwords.count, options);
    absorb_whole_blocks(salts, keyed.data<State>(), options);
    start(salts, for_each_chain(keyed.data<State>(), options), options);
  }

  void iterate(uint64_t iterations, const runtime::Options& options) {
    runtime::run(Pbkdf2Job{.scheme = hash_.scheme,
                           .count = count_,
                           .inner = inner_.data<State>(),
                           .outer = outer_.data<State>(),
                           .values = values_.data(),
                           .digest_size = hash_.digest_size,
                           .iterations = iterations},
                 options);
  }

  [[nodiscard]] const runtime::Buffer& values() const { return values_; }

 private:
  runtime::Buffer for_each_chain(const State* states, const runtime::Options& options) const {
    runtime::Buffer repeated(count_ * sizeof(State), options);
    for (size_t c = 0; c < count_; ++c) repeated.data<State>()[c] = states[c / blocks_.count];
    return repeated;
  }

  void absorb_whole_blocks(const Messages& salts, State* states,
                           const runtime::Options& options) const {
    std::vector<Bytes> fronts(salts.count);
    for (size_t i = 0; i < salts.count; ++i) {
      fronts[i] = {salts[i].data, salts[i].size - salts[i].size % hash_.scheme.block_size};
    }
    if (std::ranges::all_of(fronts, [](Bytes front) { return front.size == 0; })) return;
    runtime::run_listed({.scheme = hash_.scheme, .starts = states, .ends = states}, fronts,
                        options);
  }

  // U_1 is the HMAC of the salt and the block's index.
  void start(const Messages& salts, const runtime::Buffer& salted,
             const runtime::Options& options) {
    const size_t size = hash_.digest_size;
    std::vector<Bytes> rests(count_);
    std::vector<uint32_t> indices(count_);
    for (size_t c = 0; c < count_; ++c) {
      const Bytes salt = salts[c / blocks_.count];
      const size_t rest = salt.size % hash_.scheme.block_size;
      rests[c] = {salt.data + (salt.size - rest), rest};
      indices[c] = __builtin_bswap32(static_cast<uint32_t>(blocks_.first + c % blocks_.count + 1));
    }
    const auto* const index_bytes = reinterpret_cast<const uint8_t*>(indices.data());

    values_ = runtime::Buffer(count_ * size, options);
    const runtime::Buffer inner_digests(count_ * size, options);
    runtime::run(HashJob{.scheme = hash_.scheme,
                         .starts = salted.data<State>(),
                         .messages = Messages::chunks(index_bytes, 4 * count_, 4),
                         .digests = inner_digests.data(),
                         .digest_size = size,
                         .prefixes = runtime::as_messages(rests)},
                 options);
    run_outer_hashes(hash_, outer_.data<State>(), inner_digests, values_.data(), options);
  }

  const Algorithm& hash_;
  KeyBlocks blocks_;
  size_t count_;
  runtime::Buffer inner_;
  runtime::Buffer outer_;
  runtime::Buffer values_;
};

size_t chains_at_a_time(uint64_t iterations, const runtime::Options& options) {
  const size_t rows = runtime::rows_at_a_time(5 * sizeof(State) + 2 * kMaxBlockSize, options);
  // Long chains hardly touch their scratch, and `auto` needs many to make use of a GPU.
  constexpr uint64_t kLongChain = 256;
  return iterations < kLongChain ? rows : std::max(rows, size_t{1} << 15);
}

}  // namespace

void pbkdf2(const Algorithm& hash, const Messages& passwords, const Messages& salts,
            uint64_t iterations, uint8_t* keys, size_t key_size, const runtime::Options& options) {
  const runtime::Options secret = options.with_secrets();
  const runtime::Options host = runtime::for_host_memory(secret);
  const size_t size = hash.digest_size;
  const size_t key_blocks = divide_up(key_size, size);
  const size_t most_chains = chains_at_a_time(iterations, secret);
  const size_t rows = std::max(most_chains / key_blocks, size_t{1});
  runtime::Progress progress(host, passwords.count * key_blocks * size);

  for (size_t begin = 0, count = 0; begin < passwords.count; begin += count) {
    const size_t end = std::min(passwords.count, begin + rows);
    const runtime::HostStrings held_passwords(passwords.slice(begin, end), secret);
    const runtime::HostStrings held_salts(
        salts.slice(begin, begin + held_passwords.strings().count), secret);
    count = held_salts.strings().count;

    for (size_t first = 0; first < key_blocks; first += most_chains) {
      const KeyBlocks blocks{first, std::min(most_chains, key_blocks - first)};
      Chains chains(hash, held_passwords.strings().slice(0, count), held_salts.strings(), blocks,
                    host.quiet());
      progress.run_part(chains.values().size(), host,
                        [&](const runtime::Options& part) { chains.iterate(iterations, part); });
      const size_t length = std::min(blocks.count * size, key_size - first * size);
      runtime::copy_rows(keys + begin * key_size + first * size, key_size, chains.values().data(),
                         blocks.count * size, length, count, secret);
    }
  }
}

}  // namespace manylane::hash
