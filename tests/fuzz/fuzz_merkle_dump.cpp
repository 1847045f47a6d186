// A dump is refused in harmless words, or it is a tree whose proofs hold and whose own dump loads.
// The same input is also tried as one value of each type, which no valid dump need surround.
#include "tests/fuzz/fuzzing.hpp"

namespace manylane::test {
namespace {

manylane_span span_of(const manylane_bytes* bytes) {
  return {manylane_bytes_data(bytes), manylane_bytes_size(bytes)};
}

void check_and_free(manylane_merkle* tree, const manylane_column* column, unsigned flags) {
  const manylane_span root = manylane_merkle_root(tree);
  const uint64_t last = manylane_merkle_size(tree) - 1;
  uint8_t leaf[32];
  manylane_bytes* proof = nullptr;
  manylane_bytes* dump = nullptr;
  manylane_merkle* again = nullptr;
  CHECK(manylane_merkle_leaf(tree, last, leaf, sizeof leaf) == MANYLANE_OK);
  CHECK(manylane_merkle_proof(tree, last, &proof) == MANYLANE_OK);
  CHECK(manylane_merkle_verify_leaf(root, {leaf, sizeof leaf}, span_of(proof), nullptr) ==
        MANYLANE_OK);
  CHECK(manylane_merkle_dump(tree, column, column != nullptr, nullptr, &dump) == MANYLANE_OK);
  CHECK(manylane_merkle_load(span_of(dump).data, span_of(dump).size, flags, nullptr, &again) ==
        MANYLANE_OK);
  CHECK(std::memcmp(manylane_merkle_root(again).data, root.data, root.size) == 0);
  manylane_merkle_free(again);
  manylane_bytes_free(dump);
  manylane_bytes_free(proof);
  manylane_merkle_free(tree);
}

}  // namespace

void fuzz(View input) {
  manylane_merkle* tree = nullptr;
  for (const unsigned flags : {0U, unsigned{MANYLANE_MERKLE_SIMPLE}}) {
    const manylane_status status =
        manylane_merkle_load(input.data(), input.size(), flags, nullptr, &tree);
    if (status == MANYLANE_OK) {
      check_and_free(tree, nullptr, flags);
    } else {
      CHECK(status == MANYLANE_ERROR_FORMAT && tree == nullptr &&
            is_harmless(manylane_last_error()));
    }
  }
  for (const char* type :
       {"address", "int256", "bytes3", "bytes", "string[]", "int16[][]", "bool[]"}) {
    const manylane_column column{type, MANYLANE_COLUMN_TEXT,
                                 manylane_batch_strided(input.data(), input.size(), 0, 1)};
    const manylane_status status = manylane_merkle_from_table(&column, 1, 0, nullptr, &tree);
    if (status == MANYLANE_OK) {
      check_and_free(tree, &column, 0);
    } else {
      CHECK(status == MANYLANE_ERROR_ARGUMENT && is_harmless(manylane_last_error()));
    }
  }
}

}  // namespace manylane::test
