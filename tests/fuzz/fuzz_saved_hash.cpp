// A saved hash is refused, or else it is saved again as the same bytes and can go on. The input is
// given its checksum, which a fuzzer cannot forge.
#include <manylane/manylane.hpp>

#include "tests/fuzz/fuzzing.hpp"

namespace manylane::test {

void fuzz(View input) {
  Data saved(input.begin(), input.end());
  append(saved, Algorithm("sha3-256").hash(saved));
  const Options options = Options().backend("portable").threads(1);
  try {
    CHECK(Hasher::resume(saved, options).save() == text_of(saved));
  } catch (const Exception& error) {
    CHECK(error.status() == MANYLANE_ERROR_FORMAT && is_harmless(error.what()));
    return;
  }

  // The digest's size is the saved one, up to 1 GiB, so an XOF is read instead.
  Hasher whole = Hasher::resume(saved, options);
  manylane_algorithm* algorithm = nullptr;
  require_ok(manylane_hasher_algorithm(whole.get(), &algorithm));
  const bool is_xof = (manylane_algorithm_traits(algorithm) & MANYLANE_TRAIT_XOF) != 0;
  Digest output(is_xof ? 200 : manylane_algorithm_digest_size(algorithm) % 4096);
  const bool can_finish = output.size() == manylane_algorithm_digest_size(algorithm);
  manylane_algorithm_free(algorithm);

  const manylane_status status = manylane_hasher_update(whole.get(), input.data(), input.size());
  CHECK(status == MANYLANE_OK || (status == MANYLANE_ERROR_STATE && is_xof));
  if (is_xof) {
    whole.squeeze(output);
  } else if (can_finish) {
    whole.finish(output);
  }
}

}  // namespace manylane::test
