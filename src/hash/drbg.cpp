#include "hash/drbg.hpp"

#include <algorithm>

#include "hash/encodings.hpp"
#include "hash/keys.hpp"
#include "os/entropy.hpp"
#include "os/process_identity.hpp"
#include "runtime/progress.hpp"
#include "support/error.hpp"

namespace manylane::hash {
namespace {

// Strings that are hashed as if they were joined.
using Joined = std::initializer_list<Bytes>;

Bytes domain_byte(size_t value) {
  static constexpr uint8_t kBytes[] = {0, 1, 2, 3};
  return {kBytes + value, 1};
}

// SP 800-90A, section 10.1.1. Its numbers are big-endian, and lie at the end of a Value. A carry
// into the bytes before them is never read, which makes the sums modular.
class HashMechanism {
 public:
  HashMechanism(const Algorithm& hash, const runtime::Options& options)
      : hash_(hash), options_(options), width_(hash.digest_size <= 32 ? 55 : 111) {}

  void instantiate(DrbgState& state, Bytes entropy, Bytes nonce, Bytes personal) const {
    seed(state, {entropy, nonce, personal});
  }

  void reseed(DrbgState& state, Bytes entropy, Bytes extra) const {
    seed(state, {domain_byte(1), number(state.v), entropy, extra});
  }

  void generate(DrbgState& state, Bytes extra, uint8_t* output, size_t size) const {
    if (extra.size != 0) add_digest(state.v, {domain_byte(2), number(state.v), extra});
    write_output(state.v, output, size);
    add_digest(state.v, {domain_byte(3), number(state.v)});
    add(state.v.data(), state.v, state.secret, state.counter, DrbgState::kSize);
  }

 private:
  using Value = DrbgState::Value;

  [[nodiscard]] Bytes number(const Value& value) const {
    return {value.data() + value.size() - width_, width_};
  }

  // Writes the last `size` bytes, whole words, of a + b + carry.
  static void add(uint8_t* sum, const Value& a, const Value& b, uint64_t carry, size_t size) {
    __extension__ using Wide = unsigned __int128;
    for (size_t at = a.size(); size != 0;) {
      at -= 8;
      size -= 8;
      const auto word = [at](const Value& v) { return __builtin_bswap64(load<uint64_t>(&v[at])); };
      const Wide total = Wide{word(a)} + word(b) + carry;
      store(sum + size, __builtin_bswap64(static_cast<uint64_t>(total)));
      carry = static_cast<uint64_t>(total >> 64);
    }
  }

  void digest(Bytes head, Joined input, uint8_t* output) const {
    runtime::SerialHash serial(hash_.scheme, hash_.start);
    serial.absorb(head, options_);
    for (const Bytes part : input) serial.absorb(part, options_);
    serial.finish({}, output, hash_.digest_size, options_);
  }

  void add_digest(Value& sum, Joined input) const {
    DrbgState term;
    digest({}, input, term.v.data() + term.v.size() - hash_.digest_size);
    add(sum.data(), sum, term.v, 0, sum.size());
  }

  // Hash_df, of section 10.3.1. The input may include `result`.
  void derive(Value& result, Joined input) const {
    const runtime::Buffer digests(width_ + hash_.digest_size, options_);
    for (size_t done = 0; done < width_; done += hash_.digest_size) {
      Suffix head = big_endian(done / hash_.digest_size + 1, 1);
      append(head, big_endian(8 * width_, 4));
      digest(bytes_of(head), input, digests.data() + done);
    }
    std::copy_n(digests.data(), width_, result.end() - width_);
  }

  void seed(DrbgState& state, Joined material) const {
    derive(state.v, material);
    derive(state.secret, {domain_byte(0), number(state.v)});
    state.counter = 1;
  }

  // The hashes of V, V + 1 and so on, side by side.
  void write_output(const Value& v, uint8_t* output, size_t size) const {
    if (size == 0) return;
    const size_t count = divide_up(size, hash_.digest_size);
    const size_t stride = width_ + 1;
    const runtime::Buffer scratch(count * (stride + hash_.digest_size), options_);
    static constexpr Value kZero{};
    for (size_t i = 0; i < count; ++i) add(scratch.data() + i * stride, v, kZero, i, stride);
    uint8_t* const digests = scratch.data() + count * stride;
    const Messages numbers{Layout::strided,    count,  scratch.data() + 1,
                           count * stride - 1, width_, stride};
    runtime::run(
        HashJob{hash_.scheme, hash_.start, nullptr, numbers, {}, digests, hash_.digest_size},
        options_);
    std::copy_n(digests, size, output);
  }

  const Algorithm& hash_;
  runtime::Options options_;
  size_t width_;
};

// SP 800-90A, section 10.1.2.
class HmacMechanism {
 public:
  HmacMechanism(const Algorithm& hash, const runtime::Options& options)
      : hash_(hash), options_(options), size_(hash.digest_size) {}

  void instantiate(DrbgState& state, Bytes entropy, Bytes nonce, Bytes personal) {
    state.v.fill(1);
    use_key(state);
    update(state, {entropy, nonce, personal});
    state.counter = 1;
  }

  void reseed(DrbgState& state, Bytes entropy, Bytes extra) {
    use_key(state);
    update(state, {entropy, extra});
    state.counter = 1;
  }

  void generate(DrbgState& state, Bytes extra, uint8_t* output, size_t size) {
    use_key(state);
    if (extra.size != 0) update(state, {extra});
    for (size_t done = 0; done < size; done += size_) {
      next_value(state);
      std::copy_n(state.v.data(), std::min(size_, size - done), output + done);
    }
    update(state, {extra});
  }

 private:
  void use_key(const DrbgState& state) {
    keyed_ = hmac_states(hash_, Messages::one(state.secret.data(), size_), options_);
  }

  // Hashes a digest in place, from HMAC's inner state (0) or its outer one (1).
  void rehash(size_t which, uint8_t* value) const {
    runtime::hash_one(hash_.scheme, keyed_.data<State>()[which], {value, size_}, {}, value, size_,
                      true, options_);
  }

  void next_value(DrbgState& state) const {
    rehash(0, state.v.data());
    rehash(1, state.v.data());
  }

  void update(DrbgState& state, Joined input) {
    const bool is_empty = std::ranges::all_of(input, [](Bytes part) { return part.size == 0; });
    for (size_t round = 0; round < (is_empty ? 1 : 2); ++round) {
      runtime::SerialHash inner(hash_.scheme, keyed_.data<State>()[0]);
      inner.absorb({state.v.data(), size_}, options_);
      inner.absorb(domain_byte(round), options_);
      for (const Bytes part : input) inner.absorb(part, options_);
      inner.finish({}, state.secret.data(), size_, options_);
      rehash(1, state.secret.data());
      use_key(state);
      next_value(state);
    }
  }

  const Algorithm& hash_;
  runtime::Options options_;
  size_t size_;
  runtime::Buffer keyed_;
};

// Enough to stand for a nonce too: SP 800-90A, section 8.6.7.
class SystemEntropy {
 public:
  ~SystemEntropy() { wipe(bytes_, sizeof bytes_); }

  Bytes unless_given(Bytes given) {
    if (given.data != nullptr) return given;
    os::fill_random(bytes_, sizeof bytes_);
    return {bytes_, sizeof bytes_};
  }

 private:
  uint8_t bytes_[48] = {};
};

void limit_drbg_input(Bytes input, const char* name) {
  if (input.size <= uint64_t{1} << 32) return;
  throw Error(MANYLANE_ERROR_LIMIT, std::string(name) + " has " + std::to_string(input.size) +
                                        " bytes, but a generator takes at most 2^32");
}

void require_entropy(Bytes entropy, size_t least) {
  limit_drbg_input(entropy, "entropy");
  if (entropy.data == nullptr || entropy.size >= least) return;
  refuse_argument("entropy has " + std::to_string(entropy.size) + " bytes, but needs at least " +
                  std::to_string(least) + "; or leave it out to use the system's");
}

}  // namespace

// No progress is reported under the lock: the callback could use this generator, or wait for a
// thread that does.
template <class Use>
void Drbg::with_mechanism(Use use) const {
  if (kind_ == MANYLANE_HASH_DRBG) return use(HashMechanism(*hash_, options_.quiet()));
  use(HmacMechanism(*hash_, options_.quiet()));
}

template <class Step>
void Drbg::advance(Step step) {
  const uint64_t process = os::process_identity();
  const std::lock_guard lock(mutex_of(process));
  DrbgState next = state_;
  with_mechanism([&](auto mechanism) {
    if (seeded_process_ != process) mechanism.reseed(next, SystemEntropy().unless_given({}), {});
    step(mechanism, next);
  });
  state_ = next;
  seeded_process_ = process;
}

Drbg::Drbg(manylane_drbg_kind kind, std::shared_ptr<const Algorithm> hash, const Seed& seed,
           const runtime::Options& options, uint64_t reseed_interval)
    : kind_(kind),
      hash_(std::move(hash)),
      options_(options.with_secrets()),
      reseed_interval_(reseed_interval),
      seeded_process_(os::process_identity()) {
  require_entropy(seed.entropy, least_entropy());
  limit_drbg_input(seed.nonce, "nonce");
  limit_drbg_input(seed.personal, "personal");
  SystemEntropy system;
  const Bytes entropy = system.unless_given(seed.entropy);
  if (const size_t both = least_entropy() * 3 / 2; seed.nonce.size == 0 && entropy.size < both) {
    refuse_argument("entropy of " + std::to_string(entropy.size) +
                    " bytes needs a nonce: give one, or at least " + std::to_string(both) +
                    " bytes of entropy");
  }
  with_mechanism(
      [&](auto mechanism) { mechanism.instantiate(state_, entropy, seed.nonce, seed.personal); });
}

Drbg::~Drbg() {
  for (ProcessLock* lock = lock_; lock != nullptr;) delete std::exchange(lock, lock->inherited);
}

size_t Drbg::least_entropy() const { return hash_->digest_size < 32 ? 24 : 32; }

std::mutex& Drbg::mutex_of(uint64_t process) {
  ProcessLock* current = lock_;
  if (current != nullptr && current->process == process) return current->mutex;
  std::unique_ptr<ProcessLock> fresh(new ProcessLock{process, current});
  return (lock_.compare_exchange_strong(current, fresh.get()) ? fresh.release() : current)->mutex;
}

void Drbg::reseed(Bytes entropy, Bytes extra) {
  require_entropy(entropy, least_entropy());
  limit_drbg_input(extra, "extra");
  SystemEntropy system;
  entropy = system.unless_given(entropy);
  advance([&](auto& mechanism, DrbgState& state) { mechanism.reseed(state, entropy, extra); });
}

void Drbg::generate(Bytes extra, uint8_t* output, size_t size) {
  limit_drbg_input(extra, "extra");
  runtime::Progress progress(size > MANYLANE_DRBG_REQUEST_SIZE ? options_ : options_.quiet(), size);
  size_t done = 0;
  do {
    const size_t length = std::min<size_t>(size - done, MANYLANE_DRBG_REQUEST_SIZE);
    advance([&](auto& mechanism, DrbgState& state) {
      if (state.counter > reseed_interval_) {
        throw Error(MANYLANE_ERROR_LIMIT, "this generator has served " +
                                              std::to_string(reseed_interval_) +
                                              " requests from one seed: reseed it");
      }
      mechanism.generate(state, extra, output + done, length);
      ++state.counter;
    });
    progress.advance(length);
    done += length;
  } while (done < size);
}

}  // namespace manylane::hash
