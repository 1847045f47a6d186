#include <manylane/slh_dsa.h>

#include "api/batches.hpp"
#include "api/bytes.hpp"
#include "api/slh_dsa.hpp"
#include "sign/signatures.hpp"

using namespace manylane;  // NOLINT(google-build-using-namespace)

namespace {

const sign::Set& named_set(const char* name) {
  return sign::find_set(&api::required(name, "name"));
}

sign::Framing framing_of(const manylane_signing* signing) {
  if (signing == nullptr) return sign::Framing();
  const std::string_view context =
      api::checked_view(signing->context.data, signing->context.size, "context");
  if (signing->prehash != nullptr) return {context, signing->prehash, signing->hashed != 0};
  if (signing->hashed != 0) {
    refuse_argument("`hashed` needs `prehash`, the name of the digest's hash");
  }
  return sign::Framing(context);
}

// No signature has such a context, so the standard has a verifier reject it.
bool has_long_context(const manylane_signing* signing) {
  return signing != nullptr && signing->context.size > sign::kMostContextSize;
}

// Handing over the memory leaves no copy behind.
std::string release(text::Secret secret) { return std::move(secret.text); }

// There is one key, or one for each message.
void sign_into(std::span<const manylane_private_key* const> handles,
               const manylane_signing* signing, const Messages& messages, void* signatures,
               size_t size, const runtime::Options& options) {
  std::vector<const sign::PrivateKey*> keys;
  for (const manylane_private_key* handle : handles) {
    const sign::Set& set = keys.emplace_back(&api::required(handle, "key").key)->set();
    if (&set == &keys[0]->set()) continue;
    refuse_argument("key " + std::to_string(keys.size() - 1) + " is of " + set.name +
                    ", but key 0 of " + keys[0]->set().name);
  }
  const size_t each = keys.empty() ? 0 : keys[0]->set().signature_size();
  const sign::Framing framing = framing_of(signing);
  const Bytes output =
      api::checked_results("signatures", messages.count, each, signatures, size, options);
  api::require_apart(messages, "messages", output, options);
  const sign::Hedging hedging{signing != nullptr && signing->deterministic != 0};
  runtime::write_or_zero(signatures, size, options, [&](uint8_t* to) {
    if (!keys.empty()) sign::sign(keys, framing, messages, hedging, to, options);
  });
}

// Calls verify(framing, signatures).
template <class Verify>
void judge(const manylane_signing* signing, const Messages& messages,
           const manylane_batch* signature_batch, uint8_t* verdicts,
           const runtime::Options& options, Verify verify) {
  const Messages signatures = api::checked_batch(signature_batch, "signatures", options);
  api::require_pairs(signatures, "signatures", messages, "messages");
  const Bytes output = api::checked_bytes(verdicts, messages.count, "verdicts", options);
  api::require_apart(messages, "messages", output, options);
  api::require_apart(signatures, "signatures", output, options);
  if (has_long_context(signing)) return runtime::zero(verdicts, output.size, options);
  runtime::write_or_zero(verdicts, output.size, options,
                         [&](uint8_t* /*to*/) { verify(framing_of(signing), signatures); });
}

}  // namespace

const char* manylane_slh_dsa_list(size_t index) {
  return index < sign::sets().size() ? sign::sets()[index].name : nullptr;
}

manylane_status manylane_public_key_from_bytes(const char* name, const void* bytes, size_t size,
                                               manylane_public_key** key) {
  return api::hand_over(key, "key", [&] {
    return sign::PublicKey(named_set(name), api::checked_bytes(bytes, size, "bytes"));
  });
}

manylane_status manylane_public_key_from_pem(const void* text, size_t size,
                                             manylane_public_key** key) {
  return api::hand_over(key, "key", [&] {
    return sign::PublicKey::from_pem(api::checked_view(text, size, "text"), "public key");
  });
}

void manylane_public_key_free(manylane_public_key* key) { delete key; }

manylane_status manylane_public_key_to_bytes(const manylane_public_key* key,
                                             manylane_bytes** bytes) {
  return api::hand_over(bytes, "bytes", [&] {
    const Bytes raw = api::required(key, "key").key.bytes();
    return std::string(raw.data, raw.data + raw.size);
  });
}

manylane_status manylane_public_key_to_pem(const manylane_public_key* key, manylane_bytes** text) {
  return api::hand_over(text, "text",
                        [&] { return release(api::required(key, "key").key.to_pem()); });
}

const char* manylane_public_key_name(const manylane_public_key* key) {
  return key != nullptr ? key->key.set().name : "";
}

size_t manylane_public_key_signature_size(const manylane_public_key* key) {
  return key != nullptr ? key->key.set().signature_size() : 0;
}

manylane_status manylane_private_key_generate(const char* name, const void* seed, size_t seed_size,
                                              const manylane_options* options,
                                              manylane_private_key** key) {
  return api::hand_over(key, "key", [&] {
    const Bytes given = api::checked_bytes(seed, seed_size, "seed");
    return sign::PrivateKey::generate(named_set(name),
                                      seed != nullptr ? std::optional(given) : std::nullopt,
                                      api::resolve(options));
  });
}

manylane_status manylane_private_key_from_bytes(const char* name, const void* bytes, size_t size,
                                                const manylane_options* options,
                                                manylane_private_key** key) {
  return api::hand_over(key, "key", [&] {
    return sign::PrivateKey::from_bytes(named_set(name), api::checked_bytes(bytes, size, "bytes"),
                                        api::resolve(options));
  });
}

manylane_status manylane_private_key_from_pem(const void* text, size_t size,
                                              const manylane_options* options,
                                              manylane_private_key** key) {
  return api::hand_over(key, "key", [&] {
    return sign::PrivateKey::from_pem(api::checked_view(text, size, "text"), "private key",
                                      api::resolve(options));
  });
}

void manylane_private_key_free(manylane_private_key* key) { delete key; }

manylane_status manylane_private_key_to_bytes(const manylane_private_key* key,
                                              manylane_bytes** bytes) {
  return api::hand_over(bytes, "bytes",
                        [&] { return release(api::required(key, "key").key.to_bytes()); });
}

manylane_status manylane_private_key_to_pem(const manylane_private_key* key,
                                            manylane_bytes** text) {
  return api::hand_over(text, "text",
                        [&] { return release(api::required(key, "key").key.to_pem()); });
}

manylane_status manylane_private_key_public_key(const manylane_private_key* key,
                                                manylane_public_key** public_key) {
  return api::hand_over(public_key, "public_key",
                        [&] { return api::required(key, "key").key.public_key(); });
}

manylane_status manylane_slh_dsa_sign(const manylane_private_key* key,
                                      const manylane_signing* signing, const void* message,
                                      size_t size, void* signature, size_t signature_size,
                                      const manylane_options* options) {
  return api::guarded([&] {
    const runtime::Options resolved = api::resolve(options);
    const Bytes bytes = api::checked_bytes(message, size, "message", resolved);
    sign_into({&key, 1}, signing, Messages::one(bytes.data, size), signature, signature_size,
              resolved);
  });
}

manylane_status manylane_slh_dsa_sign_batch(const manylane_private_key* key,
                                            const manylane_signing* signing,
                                            const manylane_batch* messages, void* signatures,
                                            size_t signatures_size,
                                            const manylane_options* options) {
  return api::guarded([&] {
    const runtime::Options resolved = api::resolve(options);
    sign_into({&key, 1}, signing, api::checked_batch(messages, "messages", resolved), signatures,
              signatures_size, resolved);
  });
}

manylane_status manylane_slh_dsa_sign_batch_with_keys(const manylane_private_key* const* keys,
                                                      const manylane_signing* signing,
                                                      const manylane_batch* messages,
                                                      void* signatures, size_t signatures_size,
                                                      const manylane_options* options) {
  return api::guarded([&] {
    const runtime::Options resolved = api::resolve(options);
    const Messages batch = api::checked_batch(messages, "messages", resolved);
    api::require_buffer(static_cast<const void*>(keys), batch.count, "keys");
    sign_into({keys, batch.count}, signing, batch, signatures, signatures_size, resolved);
  });
}

manylane_status manylane_slh_dsa_verify(const manylane_public_key* key,
                                        const manylane_signing* signing, const void* message,
                                        size_t size, const void* signature, size_t signature_size,
                                        const manylane_options* options) {
  return api::guarded([&] {
    const sign::PublicKey& public_key = api::required(key, "key").key;
    const runtime::Options resolved = api::resolve(options);
    if (has_long_context(signing)) {
      throw Error(MANYLANE_ERROR_AUTHENTICATION,
                  "no signature is valid with a context of more than 255 bytes");
    }
    sign::require_valid(
        public_key, framing_of(signing), api::checked_bytes(message, size, "message", resolved),
        api::checked_bytes(signature, signature_size, "signature", resolved), resolved);
  });
}

manylane_status manylane_slh_dsa_verify_batch(const manylane_public_key* key,
                                              const manylane_signing* signing,
                                              const manylane_batch* messages,
                                              const manylane_batch* signatures, uint8_t* verdicts,
                                              const manylane_options* options) {
  return api::guarded([&] {
    const sign::PublicKey& public_key = api::required(key, "key").key;
    const runtime::Options resolved = api::resolve(options);
    const Messages batch = api::checked_batch(messages, "messages", resolved);
    judge(signing, batch, signatures, verdicts, resolved,
          [&](const sign::Framing& framing, const Messages& given) {
            sign::verify(public_key, framing, batch, given, verdicts, resolved);
          });
  });
}

manylane_status manylane_slh_dsa_verify_batch_with_keys(
    const char* name, const manylane_batch* public_keys, const manylane_signing* signing,
    const manylane_batch* messages, const manylane_batch* signatures, uint8_t* verdicts,
    const manylane_options* options) {
  return api::guarded([&] {
    const sign::Set& set = named_set(name);
    const runtime::Options resolved = api::resolve(options);
    const Messages batch = api::checked_batch(messages, "messages", resolved);
    const Messages keys = api::checked_batch(public_keys, "public keys", resolved);
    api::require_pairs(keys, "public keys", batch, "messages");
    api::require_apart(keys, "public keys", {verdicts, batch.count}, resolved);
    judge(signing, batch, signatures, verdicts, resolved,
          [&](const sign::Framing& framing, const Messages& given) {
            sign::verify(set, keys, framing, batch, given, verdicts, resolved);
          });
  });
}
