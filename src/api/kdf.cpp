#include "hash/kdf.hpp"

#include <manylane/kdf.h>

#include "api/algorithm.hpp"
#include "api/batches.hpp"
#include "hash/drbg.hpp"
#include "runtime/placement.hpp"

struct manylane_drbg {
  manylane::hash::Drbg generator;
};

namespace manylane::api {
namespace {

// A call on one key is a batch of one.
manylane_batch batch_of_one(const void* data, size_t size) {
  return manylane_batch_strided(data, size, size, 1);
}

void limit_derived_length(size_t length, uint64_t most, const std::string& whose) {
  if (length == 0) refuse_argument("a derived key needs at least 1 byte");
  if (length <= most) return;
  throw Error(MANYLANE_ERROR_LIMIT, whose + " gives at most " + std::to_string(most) +
                                        " bytes, not " + std::to_string(length));
}

// The keys and the output of a call, to which its other batches must fit.
class Derivation {
 public:
  Derivation(const manylane_batch* keys, size_t length, void* output, size_t output_size,
             const manylane_options* options)
      : options_(resolve(options)),
        keys_(checked_batch(keys, "keys", options_)),
        output_(checked_results("keys", keys_.count, length, output, output_size, options_)) {
    require_apart(keys_, "keys", output_, options_);
  }

  [[nodiscard]] const runtime::Options& options() const { return options_; }
  [[nodiscard]] const Messages& keys() const { return keys_; }

  [[nodiscard]] Messages one_for_each_key(const manylane_batch* batch, const char* name) const {
    const Messages strings = checked_batch(batch, name, options_);
    require_pairs(strings, name, keys_, "keys");
    require_apart(strings, name, output_, options_);
    return strings;
  }

  void write(FunctionRef<void(uint8_t*)> derive) const {
    runtime::write_or_zero(const_cast<uint8_t*>(output_.data), output_.size, options_, derive);
  }

 private:
  runtime::Options options_;
  Messages keys_;
  Bytes output_;
};

const hash::Algorithm& hkdf_hash(const manylane_algorithm* handle, size_t length) {
  const hash::Algorithm& hash = hmac_hash(handle, "HKDF");
  limit_derived_length(length, 255 * hash.digest_size, "HKDF over " + hash.name);
  return hash;
}

void require_key_size(const Derivation& call, size_t least, const std::string& reason) {
  std::vector<int64_t> offsets;
  if (call.keys().count == 0) return;
  const Messages keys = runtime::indexed_on_host(call.keys(), offsets, call.options());
  for (size_t i = 0; i < (keys.layout == Layout::strided ? 1 : keys.count); ++i) {
    if (keys[i].size >= least) continue;
    refuse_argument("key " + std::to_string(i) + " has " + std::to_string(keys[i].size) + " bytes" +
                    reason);
  }
}

// The standards allow one, but it is far more often a secret that was never set.
void refuse_empty_keys(const Derivation& call) {
  require_key_size(call, 1, ", so anyone could derive the result");
}

size_t field_size(size_t given, size_t most, const char* name) {
  if (given <= most) return given == 0 ? 4 : given;
  refuse_argument(std::string(name) + " must be 1 to " + std::to_string(most) + ", not " +
                  std::to_string(given));
}

hash::KbkdfFormat checked_format(const manylane_kbkdf_parameters& given,
                                 const hash::Algorithm& hash, size_t length) {
  const hash::KbkdfFormat format{checked_bytes(given.label.data, given.label.size, "label"),
                                 field_size(given.counter_size, 4, "counter_size"),
                                 field_size(given.length_size, 8, "length_size"), given.raw != 0};
  const auto largest = [](size_t size) { return UINT64_MAX >> (64 - 8 * size); };
  limit_derived_length(
      length, largest(format.counter_size) * hash.digest_size,
      "KBKDF over " + hash.name + " with a counter_size of " + std::to_string(format.counter_size));
  if (!format.is_raw) {
    limit_derived_length(length, largest(format.length_size) / 8,
                         "KBKDF with a length_size of " + std::to_string(format.length_size));
  }
  return format;
}

}  // namespace
}  // namespace manylane::api

using namespace manylane;  // NOLINT(google-build-using-namespace)

manylane_status manylane_hkdf_batch(const manylane_algorithm* hash, const manylane_batch* keys,
                                    const manylane_batch* salts, const manylane_batch* infos,
                                    size_t length, void* output, size_t output_size,
                                    const manylane_options* options) {
  return api::guarded([&] {
    const hash::Algorithm& function = api::hkdf_hash(hash, length);
    const api::Derivation call(keys, length, output, output_size, options);
    const Messages each_salt = call.one_for_each_key(salts, "salts");
    const Messages each_info = call.one_for_each_key(infos, "infos");
    api::refuse_empty_keys(call);
    call.write([&](uint8_t* to) {
      hash::hkdf(function, call.keys(), &each_salt, each_info, length, to, call.options());
    });
  });
}

manylane_status manylane_hkdf_expand_batch(const manylane_algorithm* hash,
                                           const manylane_batch* keys, const manylane_batch* infos,
                                           size_t length, void* output, size_t output_size,
                                           const manylane_options* options) {
  return api::guarded([&] {
    const hash::Algorithm& function = api::hkdf_hash(hash, length);
    const api::Derivation call(keys, length, output, output_size, options);
    const Messages each_info = call.one_for_each_key(infos, "infos");
    // RFC 5869, section 2.3.
    api::require_key_size(call, function.digest_size,
                          ", but expanding alone needs " + std::to_string(function.digest_size) +
                              ": use the whole of HKDF");
    call.write([&](uint8_t* to) {
      hash::hkdf(function, call.keys(), nullptr, each_info, length, to, call.options());
    });
  });
}

manylane_status manylane_kbkdf_batch(const manylane_algorithm* hash,
                                     const manylane_kbkdf_parameters* parameters,
                                     const manylane_batch* keys, const manylane_batch* contexts,
                                     size_t length, void* output, size_t output_size,
                                     const manylane_options* options) {
  return api::guarded([&] {
    const hash::Algorithm& function = api::hmac_hash(hash, "KBKDF");
    const hash::KbkdfFormat format = api::checked_format(
        parameters != nullptr ? *parameters : manylane_kbkdf_parameters{}, function, length);
    const api::Derivation call(keys, length, output, output_size, options);
    const Messages each_context = call.one_for_each_key(contexts, "contexts");
    api::refuse_empty_keys(call);
    api::require_apart(Messages::one(format.label.data, format.label.size), "label",
                       {static_cast<const uint8_t*>(output), output_size}, {});
    call.write([&](uint8_t* to) {
      hash::kbkdf(function, format, call.keys(), each_context, length, to, call.options());
    });
  });
}

manylane_status manylane_hkdf(const manylane_algorithm* hash, const void* key, size_t key_size,
                              const void* salt, size_t salt_size, const void* info,
                              size_t info_size, void* output, size_t output_size,
                              const manylane_options* options) {
  const manylane_batch keys = api::batch_of_one(key, key_size);
  const manylane_batch salts = api::batch_of_one(salt, salt_size);
  const manylane_batch infos = api::batch_of_one(info, info_size);
  return manylane_hkdf_batch(hash, &keys, &salts, &infos, output_size, output, output_size,
                             options);
}

manylane_status manylane_hkdf_expand(const manylane_algorithm* hash, const void* key,
                                     size_t key_size, const void* info, size_t info_size,
                                     void* output, size_t output_size,
                                     const manylane_options* options) {
  const manylane_batch keys = api::batch_of_one(key, key_size);
  const manylane_batch infos = api::batch_of_one(info, info_size);
  return manylane_hkdf_expand_batch(hash, &keys, &infos, output_size, output, output_size, options);
}

manylane_status manylane_kbkdf(const manylane_algorithm* hash,
                               const manylane_kbkdf_parameters* parameters, const void* key,
                               size_t key_size, const void* context, size_t context_size,
                               void* output, size_t output_size, const manylane_options* options) {
  const manylane_batch keys = api::batch_of_one(key, key_size);
  const manylane_batch contexts = api::batch_of_one(context, context_size);
  return manylane_kbkdf_batch(hash, parameters, &keys, &contexts, output_size, output, output_size,
                              options);
}

manylane_status manylane_drbg_new(manylane_drbg_kind kind, const manylane_algorithm* hash,
                                  const manylane_drbg_seed* seed, const manylane_options* options,
                                  manylane_drbg** drbg) {
  return api::hand_over(drbg, "drbg", [&] {
    // Read as an integer: C lets any value stand in an enum.
    const auto number = load<std::underlying_type_t<manylane_drbg_kind>>(&kind);
    if (number != MANYLANE_HASH_DRBG && number != MANYLANE_HMAC_DRBG) {
      refuse_argument("unknown kind of generator");
    }
    api::hmac_hash(hash, "a DRBG");
    const manylane_drbg_seed given = seed != nullptr ? *seed : manylane_drbg_seed{};
    return hash::Drbg(kind, hash->shared,
                      {api::checked_bytes(given.entropy.data, given.entropy.size, "entropy"),
                       api::checked_bytes(given.nonce.data, given.nonce.size, "nonce"),
                       api::checked_bytes(given.personal.data, given.personal.size, "personal")},
                      api::resolve_on_host(options));
  });
}

void manylane_drbg_free(manylane_drbg* drbg) { delete drbg; }

manylane_status manylane_drbg_reseed(manylane_drbg* drbg, const void* entropy, size_t entropy_size,
                                     const void* extra, size_t extra_size) {
  return api::guarded([&] {
    api::required(drbg, "drbg")
        .generator.reseed(api::checked_bytes(entropy, entropy_size, "entropy"),
                          api::checked_bytes(extra, extra_size, "extra"));
  });
}

manylane_status manylane_drbg_generate(manylane_drbg* drbg, const void* extra, size_t extra_size,
                                       void* output, size_t size) {
  return api::guarded([&] {
    hash::Drbg& generator = api::required(drbg, "drbg").generator;
    const Bytes input = api::checked_bytes(extra, extra_size, "extra");
    api::require_apart(Messages::one(input.data, input.size), "extra input",
                       api::checked_bytes(output, size, "the output"), {});
    runtime::write_or_zero(output, size, {},
                           [&](uint8_t* to) { generator.generate(input, to, size); });
  });
}
