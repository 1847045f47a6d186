#include "hash/arrays.hpp"

#include <manylane/arrays.h>

#include "api/algorithm.hpp"
#include "api/bytes.hpp"
#include "runtime/buffer.hpp"

using namespace manylane;  // NOLINT(google-build-using-namespace)

namespace {

hash::NamedArray checked_array(const manylane_array& array, runtime::Options options) {
  if (array.axes > MANYLANE_MAX_ARRAY_AXES) {
    throw Error(MANYLANE_ERROR_LIMIT,
                "an array has at most 64 axes, not " + std::to_string(array.axes));
  }
  api::require_buffer(array.shape, array.axes, "an array's shape");
  if (array.device != nullptr) options.place = array.device->options.place;
  api::complete(options);
  return {api::checked_view(array.name.data, array.name.size, "an array's name"),
          &api::required(array.type, "an array's type"),
          {array.shape, array.axes},
          api::checked_bytes(array.data.data, array.data.size, "an array's data", options),
          options.place};
}

}  // namespace

size_t manylane_array_type_size(const char* type) {
  return type != nullptr ? hash::element_size(type) : 0;
}

manylane_status manylane_hash_arrays(const manylane_algorithm* algorithm,
                                     const manylane_array* arrays, size_t count, void* digest,
                                     size_t digest_size, const manylane_options* options) {
  return api::guarded([&] {
    const hash::Algorithm& function = api::usable(algorithm);
    const runtime::Options resolved = api::resolve_on_host(options).with_secrets(function.has_key);
    if (digest_size != function.digest_size) {
      refuse_argument("the digest has the algorithm's length of " +
                      std::to_string(function.digest_size) + " bytes, not " +
                      std::to_string(digest_size));
    }
    api::require_buffer(digest, digest_size, "digest");
    api::require_buffer(arrays, count, "arrays");
    std::vector<hash::NamedArray> checked;
    checked.reserve(count);
    for (size_t i = 0; i < count; ++i) checked.push_back(checked_array(arrays[i], resolved));
    runtime::write_or_zero(digest, digest_size, resolved, [&](uint8_t* to) {
      hash::hash_arrays(function, std::move(checked), to, resolved);
    });
  });
}
