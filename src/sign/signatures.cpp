#include "sign/signatures.hpp"

#include <cstring>

#include "os/entropy.hpp"
#include "runtime/hash.hpp"
#include "runtime/placement.hpp"
#include "runtime/progress.hpp"
#include "sign/hypertree.hpp"
#include "support/declassify.hpp"
#include "support/error.hpp"

namespace manylane::sign {
namespace {

using runtime::Buffer;
using runtime::Options;
using slh_dsa::kShake256;

// Signatures whose messages are hashed at a time, which bounds the memory for that.
constexpr size_t kWindow = size_t{1} << 16;

// The same for the copies of the keys, where each signature has its own.
constexpr size_t kMostKeyBytes = size_t{32} << 20;

// The first `size` bytes of each string. Zeros stand for one that is too short.
struct Field {
  Messages strings;
  size_t size;
};

Messages rows_of(const Buffer& buffer, size_t length) {
  return Messages::chunks(buffer.data(), buffer.size(), length);
}

// SHAKE256(first || second || M') for each message.
class MessageHash {
 public:
  MessageHash(const Framing& framing, const Messages& messages, const Options& options)
      : header_(framing.header.data(), framing.header.size(), options),
        header_size_(framing.header.size()),
        bodies_(framing.bodies(messages, storage_, options)),
        options_(options) {}

  [[nodiscard]] Buffer operator()(Field first, Field second, size_t digest_size) const {
    const size_t count = bodies_.count;
    const size_t size = first.size + second.size + header_size_;
    const Buffer heads = join(first, second, size);
    const auto part_of_heads = [&](size_t begin, size_t end) {
      return Messages{Layout::strided,      count,       heads.data() + begin,
                      heads.size() - begin, end - begin, size};
    };
    // A prefix is less than a block, and a long context makes more than one.
    const size_t whole = size - size % kShake256.block_size;
    const Buffer starts(whole == 0 ? 0 : count * sizeof(State), options_);
    if (whole != 0) {
      runtime::run(HashJob{.scheme = kShake256,
                           .messages = part_of_heads(0, whole),
                           .ends = starts.data<State>()},
                   options_);
    }
    Buffer digests(count * digest_size, options_);
    runtime::run(HashJob{.scheme = kShake256,
                         .starts = starts.data<State>(),
                         .messages = bodies_,
                         .digests = digests.data(),
                         .digest_size = digest_size,
                         .prefixes = whole == size ? Messages{} : part_of_heads(whole, size)},
                 options_);
    declassify(digests.data(), digests.size());
    return digests;
  }

 private:
  [[nodiscard]] Buffer join(Field first, Field second, size_t size) const {
    Buffer heads(bodies_.count * size, options_);
    runtime::zero(heads.data(), heads.size(), options_);
    runtime::Copies copies(options_);
    uint8_t* column = heads.data();
    const Field header{Messages::repeated({header_.data(), header_size_}, bodies_.count),
                       header_size_};
    for (const Field& field : {first, second, header}) {
      std::vector<int64_t> offsets;
      const Messages strings = runtime::indexed_on_host(field.strings, offsets, options_);
      for (size_t i = 0; i < strings.count; ++i) {
        const Bytes string = strings[i];
        if (string.size >= field.size) copies.add(column + i * size, {string.data, field.size});
      }
      column += field.size;
    }
    copies.run();
    return heads;
  }

  runtime::Placed header_;
  size_t header_size_;
  Buffer storage_;
  Messages bodies_;
  const Options& options_;
};

// Progress counts the bytes of the signatures.
void in_windows(const Set& set, size_t count, size_t window, const Options& options,
                FunctionRef<void(size_t begin, size_t end, runtime::Progress&)> work) {
  runtime::Progress progress(options, count * set.signature_size());
  for (size_t begin = 0; begin < count; begin += window) {
    work(begin, lesser(count, begin + window), progress);
  }
}

void run_counted(const slh_dsa::Batch& batch, runtime::Progress& progress, const Options& options) {
  progress.run_part(batch.count() * batch.set.signature_size(), options,
                    [&](const Options& part) { run_batch(batch, part); });
}

using Keys = std::span<const PrivateKey* const>;

// The standard's opt_rand.
Buffer draw_hedges(Keys keys, Hedging hedging, size_t count, const Options& options) {
  const size_t n = keys[0]->set().n;
  Buffer hedges(count * n, options);
  runtime::write_from_host(hedges.data(), hedges.size(), options, [&](uint8_t* to) {
    if (hedging.deterministic) {
      for (size_t i = 0; i < count; ++i) {
        std::memcpy(to + i * n, keys[i % keys.size()]->public_key().bytes().data, n);
      }
    } else if (hedging.given != nullptr) {
      for (size_t i = 0; i < count; ++i) std::memcpy(to + i * n, hedging.given, n);
    } else {
      os::fill_random(to, count * n);
    }
  });
  return hedges;
}

// There is one key, or one for each message.
void sign_window(Keys keys, const Framing& framing, const Messages& messages, Hedging hedging,
                 uint8_t* signatures, runtime::Progress& progress, const Options& options) {
  const Set& set = keys[0]->set();
  const size_t size = keys[0]->material().size;
  const Buffer placed(keys.size() * size, options);
  runtime::write_from_host(placed.data(), placed.size(), options, [&](uint8_t* to) {
    for (size_t i = 0; i < keys.size(); ++i) {
      std::memcpy(to + i * size, keys[i]->material().data, size);
    }
  });
  const auto part_of_keys = [&](size_t begin, size_t end) {
    return Messages{Layout::strided,       messages.count, placed.data() + begin,
                    placed.size() - begin, end - begin,    keys.size() == 1 ? 0 : size};
  };
  const Messages signing_keys = part_of_keys(set.n, size);

  Buffer randomizers;
  Buffer digests;
  progress.run_part(0, options, [&](const Options& part) {
    const MessageHash hash(framing, messages, part);
    const Buffer hedges = draw_hedges(keys, hedging, messages.count, part);
    randomizers = hash({part_of_keys(0, set.n), set.n}, {rows_of(hedges, set.n), set.n}, set.n);
    digests = hash({rows_of(randomizers, set.n), set.n}, {signing_keys, set.public_key_size()},
                   set.digest_size());
  });
  run_counted({set, slh_dsa::Task::sign, signing_keys, rows_of(randomizers, set.n),
               rows_of(digests, set.digest_size()), signatures},
              progress, options);
  declassify(signatures, messages.count * set.signature_size());
}

}  // namespace

void sign(Keys keys, const Framing& framing, const Messages& messages, Hedging hedging,
          uint8_t* signatures, const Options& options) {
  const Set& set = keys[0]->set();
  const Options keyed = options.with_secrets();
  const bool is_shared = keys.size() == 1;
  const size_t window = is_shared ? kWindow : kMostKeyBytes / keys[0]->material().size;
  in_windows(set, messages.count, window, keyed,
             [&](size_t begin, size_t end, runtime::Progress& progress) {
               sign_window(is_shared ? keys : keys.subspan(begin, end - begin), framing,
                           messages.slice(begin, end), hedging,
                           signatures + begin * set.signature_size(), progress, keyed);
             });
}

void verify(const Set& set, const Messages& keys, const Framing& framing, const Messages& messages,
            const Messages& signatures, uint8_t* verdicts, const Options& options) {
  in_windows(set, messages.count, kWindow, options,
             [&](size_t begin, size_t end, runtime::Progress& progress) {
               slh_dsa::Batch batch{
                   set, slh_dsa::Task::verify, keys.slice(begin, end), signatures.slice(begin, end),
                   {},  verdicts + begin};
               Buffer digests;
               progress.run_part(0, options, [&](const Options& part) {
                 const MessageHash hash(framing, messages.slice(begin, end), part);
                 digests = hash({batch.signatures, set.n}, {batch.keys, set.public_key_size()},
                                set.digest_size());
               });
               batch.digests = rows_of(digests, set.digest_size());
               run_counted(batch, progress, options);
             });
}

void verify(const PublicKey& key, const Framing& framing, const Messages& messages,
            const Messages& signatures, uint8_t* verdicts, const Options& options) {
  const runtime::Placed placed(key.bytes().data, key.bytes().size, options);
  verify(key.set(), Messages::repeated({placed.data(), key.bytes().size}, messages.count), framing,
         messages, signatures, verdicts, options);
}

void require_valid(const PublicKey& key, const Framing& framing, Bytes message, Bytes signature,
                   const Options& options) {
  const Set& set = key.set();
  if (signature.size != set.signature_size()) {
    throw Error(MANYLANE_ERROR_AUTHENTICATION, std::string("a signature of ") + set.name + " has " +
                                                   std::to_string(set.signature_size()) +
                                                   " bytes, not " + std::to_string(signature.size));
  }
  const Buffer placed(1, options);
  verify(key, framing, Messages::one(message.data, message.size),
         Messages::one(signature.data, signature.size), placed.data(), options);
  uint8_t verdict = 0;
  runtime::fetch(&verdict, {placed.data(), 1}, options);
  if (verdict == 1) return;
  throw Error(MANYLANE_ERROR_AUTHENTICATION,
              "the signature is not valid: it or the message has changed, or it was made with "
              "another key, context or pre-hash");
}

}  // namespace manylane::sign
