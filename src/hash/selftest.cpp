// Known answers first, alone and in every lane. Those cannot show two lanes being mixed up, so then
// every lane gets a message of its own, and the portable kernels say what its digest must be.
#include "hash/selftest.hpp"

#include <algorithm>

#include "hash/hash.hpp"
#include "runtime/placement.hpp"
#include "support/error.hpp"
#include "text/digits.hpp"

namespace manylane::hash {
namespace {

using Data = std::vector<uint8_t>;

constexpr size_t kLanes = 64;  // a multiple of every back end's lanes, and two warps
constexpr uint64_t kIterations = 3;

struct KnownAnswer {
  const char* algorithm;
  size_t message_size;  // byte i is i mod 251
  std::string_view digest;
  std::string_view derived_key;  // PBKDF2 of an empty password and salt
};

// From KISA's LSH code, OpenSSL and RFC 9861.
constexpr KnownAnswer kKnownAnswers[] = {
    {"lsh-256-256", 385, "9e13f5a7bc9ff1b4267e7ae9031d76fe7df7116343356d4954c1e3db6e57c783",
     "875c17d0298d43591ed843d3e3db9dc48355895703ce5777c05cf3f5f427347f"},
    {"lsh-512-512", 769,
     "83b6c86a0605f12aae5bf5a63a82020899005ef6e2fb2d1aecfb1d596b96b3fb"
     "e44c7860983ee0e163a001fc4cecfcb384216382c44dc2589636d374f8deeb2e",
     "f70f7e67a04344b735b428bba50bd4c0c4b66e4110a07d68009a6211ed23317d"
     "ada0562f7a2a6d00ae381196ca670d38d67394d604619bab01634a6a82dea864"},
    {"sha3-256", 408, "a93bae9e07a493dd3375b96da852dd2104e2f864978f7bee93a44db86a4714ca",
     "63410a103f03cb21c55cd3144aea601cf8205365624b44797f02d0cff352c2dd"},
    {"turboshake128", 289, "96c77c279e0126f7fc07c9b07f5cdae1e0be60bdbe10620040e75d7223a624d2", ""},
};

// Keccak's other rates, for which a back end may have kernels of their own.
constexpr const char* kOtherRates[] = {"sha3-224", "sha3-384", "sha3-512", "keccak-r1024-c576"};

Data repeated(std::string_view hex, size_t count) {
  const std::string once = text::from_hex(hex).value_or("");
  Data bytes;
  for (size_t i = 0; i < count; ++i) bytes.insert(bytes.end(), once.begin(), once.end());
  return bytes;
}

class Tester {
 public:
  explicit Tester(const runtime::Options& options) : options_(options), pattern_(1 << 15) {
    for (size_t i = 0; i < pattern_.size(); ++i) pattern_[i] = static_cast<uint8_t>(i % 251);
    for (size_t i = 0; i < kLanes + 3; ++i) ragged_.push_back({&pattern_[i], i * 37 % 523});
    portable_.backend = {runtime::Backend::Kind::cpu, &cpu_backends().front()};
    portable_.threads = 1;
  }

  void run() const {
    for (const KnownAnswer& known : kKnownAnswers) check_known(known);
    for (const KnownAnswer& known : kKnownAnswers) compare_batches(Algorithm(known.algorithm));
    for (const char* name : kOtherRates) compare_batches(Algorithm(name));

    const Algorithm tree("keccak-li-h1-d32-b128");
    compare(tree, "interleaved leaves", 1, [&](uint8_t* digest, const runtime::Options& options) {
      hash(tree, {pattern_.data(), 10000}, digest, tree.digest_size, options);
    });
  }

 private:
  [[nodiscard]] Messages strided(size_t length, size_t stride) const {
    return {Layout::strided, kLanes, pattern_.data(), pattern_.size(), length, stride};
  }

  void check_known(const KnownAnswer& known) const {
    const Algorithm algorithm(known.algorithm);
    const size_t size = algorithm.digest_size;
    Data one(size);
    hash(algorithm, {pattern_.data(), known.message_size}, one.data(), size, options_);
    expect(algorithm, "one message", one, repeated(known.digest, 1));

    Data all(kLanes * size);
    hash_batch(algorithm, strided(known.message_size, 0), all.data(), options_);
    expect(algorithm, "a batch", all, repeated(known.digest, kLanes));

    if (!algorithm.allows_hmac) return;
    pbkdf2(algorithm, strided(0, 0), strided(0, 0), kIterations, all.data(), size, options_);
    expect(algorithm, "PBKDF2", all, repeated(known.derived_key, kLanes));
  }

  void compare_batches(const Algorithm& algorithm) const {
    const Messages ragged = runtime::as_messages(ragged_);
    for (const Messages& batch : {strided(32, 32), strided(64, 64), strided(300, 301), ragged}) {
      compare(algorithm, "a batch", batch.count, [&](uint8_t* digests, const auto& options) {
        hash_batch(algorithm, batch, digests, options);
      });
    }
    if (!algorithm.allows_hmac) return;
    compare(algorithm, "PBKDF2", ragged.count, [&](uint8_t* keys, const auto& options) {
      pbkdf2(algorithm, ragged, ragged, 2, keys, algorithm.digest_size, options);
    });
  }

  template <class Work>
  void compare(const Algorithm& algorithm, const char* what, size_t count, Work work) const {
    Data actual(count * algorithm.digest_size);
    Data expected(actual.size());
    work(actual.data(), options_);
    work(expected.data(), portable_);
    expect(algorithm, what, actual, expected);
  }

  void expect(const Algorithm& algorithm, const char* what, const Data& actual,
              const Data& expected) const {
    if (actual == expected) return;
    const size_t wrong_byte = std::ranges::mismatch(actual, expected).in1 - actual.begin();
    const std::string item = actual.size() == algorithm.digest_size
                                 ? ""
                                 : ", item " + std::to_string(wrong_byte / algorithm.digest_size);
    throw wrong_answer(options_, algorithm.name, what + item);
  }

  runtime::Options options_;
  runtime::Options portable_;
  Data pattern_;
  std::vector<Bytes> ragged_;
};

}  // namespace

Error wrong_answer(const runtime::Options& options, const std::string& algorithm,
                   const std::string& what) {
  return {MANYLANE_ERROR_SELFTEST, "back end " + options.backend.name() +
                                       " gave a wrong answer for " + algorithm + " (" + what +
                                       "): use another back end, and report this"};
}

void selftest(const runtime::Options& options) { Tester(options).run(); }

}  // namespace manylane::hash
