// Both functions are HMACs of a head, a row's own string and a few closing bytes. Those are a job's
// prefix, message and suffix, so the caller's strings are read where they lie.
#include "hash/kdf.hpp"

#include <algorithm>

#include "hash/encodings.hpp"
#include "hash/keys.hpp"
#include "hash/prefixes.hpp"
#include "runtime/placement.hpp"
#include "runtime/progress.hpp"
#include "runtime/split.hpp"

namespace manylane::hash {
namespace {

// HMAC under the first `count()` of some keys. One key for all is absorbed only once, and
// then serves any number of strings.
class KeyedRows {
 public:
  KeyedRows(const Algorithm& hash, const Messages& keys, const runtime::Options& options)
      : hmac_(hash), count_(keys.count) {
    hmac_.construction = Construction::hmac;
    const bool is_one = keys.count == 1 || is_shared(keys);
    KeyStates keyed = mac_states(hmac_, is_one ? keys.slice(0, 1) : keys, options.quiet());
    if (is_one) {
      runtime::copy(&hmac_.start, keyed.states.data<State>(), sizeof(State), options);
      runtime::copy(&hmac_.outer, keyed.states.data<State>() + 1, sizeof(State), options);
    } else {
      count_ = keyed.count;
      states_ = std::move(keyed.states);
    }
  }

  [[nodiscard]] size_t count() const { return count_; }

  // Tag i is that of heads[i] || strings[i] || suffix. There may be no heads, and the tags may
  // replace them.
  void mac(const Messages& heads, const Messages& strings, const Suffix& suffix, uint8_t* tags,
           const runtime::Options& options) const {
    const State* const states = states_.data<State>();
    const runtime::Buffer inner(strings.count * hmac_.digest_size, options);
    run_with_any_prefixes(KeyedJob{{hmac_.scheme, hmac_.start, states, strings, suffix,
                                    inner.data(), hmac_.digest_size, nullptr, heads}},
                          options);
    run_outer_hashes(hmac_, states != nullptr ? states + count_ : nullptr, inner, tags, options);
  }

 private:
  Algorithm hmac_;
  size_t count_;
  runtime::Buffer states_;  // empty if the key is shared
};

// What one thread derives at a time.
struct DerivedRows {
  size_t begin;
  size_t count;
  uint8_t* output;
  const runtime::Options& options;
  runtime::Progress& progress;
};

// `derive` does as many of its rows as it can hold keys for, and returns their count.
void derive_in_slices(const Algorithm& hash, const Messages& keys, const Messages& strings,
                      size_t length, uint8_t* output, const runtime::Options& options,
                      FunctionRef<size_t(const DerivedRows&)> derive) {
  const size_t key_scratch = is_shared(keys) ? 0 : 2 * (sizeof(State) + hash.scheme.block_size);
  const size_t scratch_size = key_scratch + sizeof(State) + 3 * hash.digest_size;
  const auto work = [&](size_t begin, size_t end, const runtime::Options& step) {
    runtime::Progress progress(step, (end - begin) * length);
    while (begin < end)
      begin += derive({begin, end - begin, output + begin * length, step, progress});
  };
  runtime::for_each_slice(strings, scratch_size, options.with_secrets(), work);
}

// Calls make(i, blocks, options) for i from 1, to write block i of every row's result. `blocks`
// then still holds block i - 1.
void derive_blocks(const DerivedRows& rows, size_t count, size_t block_size, size_t length,
                   FunctionRef<void(uint64_t, uint8_t*, const runtime::Options&)> make) {
  const runtime::Buffer blocks(count * block_size, rows.options);
  for (size_t done = 0; done < length; done += block_size) {
    const size_t size = std::min(block_size, length - done);
    rows.progress.run_part(count * size, rows.options, [&](const runtime::Options& part) {
      make(done / block_size + 1, blocks.data(), part);
    });
    runtime::copy_rows(rows.output + done, length, blocks.data(), block_size, size, count,
                       rows.options);
  }
}

// RFC 5869, section 2.2.
KeyedRows extract(const Algorithm& hash, const Messages& keys, const Messages& salts,
                  const runtime::Options& options) {
  const size_t size = hash.digest_size;
  const KeyedRows salted(hash, salts, options);
  const bool is_one = is_shared(keys) && is_shared(salts);
  const size_t count = is_one ? 1 : salted.count();
  const runtime::Buffer uniform(count * size, options);
  salted.mac({}, keys.slice(0, count), {}, uniform.data(), options.quiet());
  return {hash,
          is_one ? Messages::repeated({uniform.data(), size}, keys.count)
                 : Messages::chunks(uniform.data(), uniform.size(), size),
          options};
}

// What stands before the context, for `count` counters from `first` on.
class KbkdfHeads {
 public:
  KbkdfHeads(const KbkdfFormat& format, uint64_t first, size_t count,
             const runtime::Options& options)
      : size_(size_for(format)),
        on_host_(write(format, first, count, runtime::for_host_memory(options))),
        placed_(on_host_.data(), on_host_.size(), options) {}

  static size_t size_for(const KbkdfFormat& format) {
    return format.counter_size + format.label.size + (format.is_raw ? 0 : 1);
  }

  [[nodiscard]] Messages each() const {
    return Messages::chunks(placed_.data(), on_host_.size(), size_);
  }

 private:
  static runtime::Buffer write(const KbkdfFormat& format, uint64_t first, size_t count,
                               const runtime::Options& host) {
    runtime::Buffer heads(count * size_for(format), host);
    uint8_t* next = heads.data();
    const auto put = [&](Bytes bytes) { next = std::copy_n(bytes.data, bytes.size, next); };
    for (size_t i = 0; i < count; ++i) {
      const Suffix counter = big_endian(first + i, format.counter_size);
      put(format.is_raw ? format.label : bytes_of(counter));
      put(format.is_raw ? bytes_of(counter) : format.label);
      if (!format.is_raw) *next++ = 0;
    }
    return heads;
  }

  size_t size_;
  runtime::Buffer on_host_;
  runtime::Placed placed_;
};

}  // namespace

void hkdf(const Algorithm& hash, const Messages& keys, const Messages* salts, const Messages& infos,
          size_t length, uint8_t* output, const runtime::Options& options) {
  if (infos.count == 0) return;
  const size_t size = hash.digest_size;
  const Messages& varied = salts != nullptr && is_shared(keys) ? *salts : keys;
  derive_in_slices(hash, varied, infos, length, output, options, [&](const DerivedRows& rows) {
    const auto mine = [&](const Messages& all) {
      return all.slice(rows.begin, rows.begin + rows.count);
    };
    const KeyedRows keyed = salts != nullptr ? extract(hash, mine(keys), mine(*salts), rows.options)
                                             : KeyedRows(hash, mine(keys), rows.options);
    const size_t count = keyed.count();
    const auto expand = [&](uint64_t i, uint8_t* blocks, const runtime::Options& part) {
      const Messages before = i == 1 ? Messages{} : Messages::chunks(blocks, count * size, size);
      keyed.mac(before, mine(infos).slice(0, count), big_endian(i, 1), blocks, part);
    };
    derive_blocks(rows, count, size, length, expand);
    return count;
  });
}

void kbkdf(const Algorithm& hash, const KbkdfFormat& format, const Messages& keys,
           const Messages& contexts, size_t length, uint8_t* output,
           const runtime::Options& options) {
  if (contexts.count == 0) return;
  const size_t size = hash.digest_size;
  const size_t blocks = divide_up(length, size);
  const Suffix bits = format.is_raw ? Suffix{} : big_endian(8 * length, format.length_size);

  const auto a_row_a_lane = [&](const DerivedRows& rows) {
    const KeyedRows keyed(hash, keys.slice(rows.begin, rows.begin + rows.count), rows.options);
    const size_t count = keyed.count();
    const auto make = [&](uint64_t i, uint8_t* tags, const runtime::Options& part) {
      const KbkdfHeads head(format, i, 1, part);
      keyed.mac(Messages::repeated(head.each()[0], count),
                contexts.slice(rows.begin, rows.begin + count), bits, tags, part);
    };
    derive_blocks(rows, count, size, length, make);
    return count;
  };

  const auto a_block_a_lane = [&](const DerivedRows& rows) {
    const KeyedRows keyed(hash, keys.slice(rows.begin, rows.begin + 1), rows.options);
    std::vector<int64_t> offsets;
    const Bytes context = runtime::indexed_on_host(contexts.slice(rows.begin, rows.begin + 1),
                                                   offsets, rows.options)[0];
    const size_t most = runtime::rows_at_a_time(
        KbkdfHeads::size_for(format) + sizeof(State) + 2 * size, rows.options);
    for (size_t first = 0; first < blocks; first += most) {
      const size_t count = std::min(most, blocks - first);
      const size_t used = std::min(count * size, length - first * size);
      const KbkdfHeads heads(format, first + 1, count, rows.options);
      const runtime::Buffer tags(count * size, rows.options);
      rows.progress.run_part(used, rows.options, [&](const runtime::Options& part) {
        keyed.mac(heads.each(), Messages::repeated(context, count), bits, tags.data(), part);
      });
      runtime::copy(rows.output + first * size, tags.data(), used, rows.options);
    }
    return size_t{1};
  };

  derive_in_slices(hash, keys, contexts, length, output, options, [&](const DerivedRows& rows) {
    return blocks > rows.count ? a_block_a_lane(rows) : a_row_a_lane(rows);
  });
}

}  // namespace manylane::hash
