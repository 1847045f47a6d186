#include <manylane/hash.h>

#include "api/algorithm.hpp"
#include "api/bytes.hpp"
#include "hash/saved.hpp"
#include "runtime/buffer.hpp"

using namespace manylane;  // NOLINT(google-build-using-namespace)

struct manylane_hasher : hash::OwningHasher {};

manylane_status manylane_hasher_new(const manylane_algorithm* algorithm,
                                    const manylane_options* options, manylane_hasher** hasher) {
  return api::hand_over(hasher, "hasher", [&] {
    const hash::Algorithm& function = api::usable(algorithm);
    return hash::OwningHasher{algorithm->shared, {function, api::resolve(options)}};
  });
}

manylane_status manylane_hasher_copy(const manylane_hasher* hasher, manylane_hasher** copy) {
  return api::hand_over(copy, "copy", [&] { return api::required(hasher, "hasher"); });
}

void manylane_hasher_free(manylane_hasher* hasher) { delete hasher; }

manylane_status manylane_hasher_reset(manylane_hasher* hasher) {
  return api::guarded([&] { api::required(hasher, "hasher").stream.reset(); });
}

manylane_status manylane_hasher_update(manylane_hasher* hasher, const void* data, size_t size) {
  return api::guarded([&] {
    hash::Hasher& stream = api::required(hasher, "hasher").stream;
    stream.require_absorbing();
    try {
      api::require_buffer(data, size, "data", stream.options());
    } catch (...) {
      stream.fail();  // or a caller who missed the status would get the digest of less
      throw;
    }
    stream.update({static_cast<const uint8_t*>(data), size});
  });
}

manylane_status manylane_hasher_finish(const manylane_hasher* hasher, void* digest,
                                       size_t digest_size) {
  return api::guarded([&] {
    const hash::Hasher& stream = api::required(hasher, "hasher").stream;
    api::require_digest_size(stream.algorithm(), digest_size);
    api::require_buffer(digest, digest_size, "digest");
    runtime::write_or_zero(digest, digest_size, {},
                           [&](uint8_t* to) { stream.finish(to, digest_size); });
  });
}

manylane_status manylane_hasher_squeeze(manylane_hasher* hasher, void* output, size_t size) {
  return api::guarded([&] {
    hash::Hasher& stream = api::required(hasher, "hasher").stream;
    if (!stream.algorithm().has(MANYLANE_TRAIT_XOF)) {
      refuse_argument(stream.algorithm().name + " is not an XOF: ask for its digest instead");
    }
    api::require_digest_size(stream.algorithm(), size);
    api::require_buffer(output, size, "output");
    runtime::write_or_zero(output, size, {}, [&](uint8_t* to) { stream.squeeze(to, size); });
  });
}

uint64_t manylane_hasher_message_size(const manylane_hasher* hasher) {
  return hasher != nullptr ? hasher->stream.message_size() : 0;
}

manylane_status manylane_hasher_algorithm(const manylane_hasher* hasher,
                                          manylane_algorithm** algorithm) {
  return api::hand_over(algorithm, "algorithm",
                        [&] { return api::required(hasher, "hasher").algorithm; });
}

manylane_status manylane_hasher_save(const manylane_hasher* hasher, manylane_bytes** saved) {
  return api::hand_over(saved, "saved",
                        [&] { return hash::save(api::required(hasher, "hasher").stream); });
}

manylane_status manylane_hasher_resume(const void* saved, size_t size,
                                       const manylane_options* options, manylane_hasher** hasher) {
  return api::hand_over(hasher, "hasher", [&] {
    return hash::resume(api::checked_view(saved, size, "saved"), api::resolve(options));
  });
}
