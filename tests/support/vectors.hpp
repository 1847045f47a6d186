// Known answers from $MANYLANE_VECTORS: public/ALG.jsonl and generated/ALG.jsonl, a flat JSON
// object on each line. A byte string is hex, "seq:M:N" (N bytes counting modulo M) or "rep:HEX:N".
#pragma once

#include <gtest/gtest.h>

#include <map>

#include "tests/reference/reference.hpp"

namespace manylane::test {

// Asking for a field that the line lacks throws.
struct Vector {
  std::string where;  // "public/sha3-256.jsonl:12"
  std::map<std::string, std::string> fields;

  [[nodiscard]] bool has(const std::string& field) const { return fields.contains(field); }
  [[nodiscard]] const std::string& text(const std::string& field) const;
  [[nodiscard]] uint64_t number(const std::string& field) const;
  [[nodiscard]] Data bytes(const std::string& field) const;

  [[nodiscard]] std::vector<Data> list_of_bytes(const std::string& field) const;

  // Of a byte string, without building it.
  [[nodiscard]] size_t size(const std::string& field) const;
};

bool has_vectors();

// Sorted. Empty without the folder.
std::vector<std::string> vector_algorithms();

// Throws if there are none.
std::vector<Vector> read_vectors(const std::string& algorithm);

// What a line of the vectors asks of a hash, XOF, MAC or tree.
struct HashVector {
  explicit HashVector(const Vector& line);

  // The listed part of an output.
  [[nodiscard]] std::string listed(View output) const { return hex(output.subspan(skip)); }

  std::string name;
  reference::Parameters parameters;
  size_t skip;
};

// The files of vectors that HashVector reads.
std::vector<std::string> hash_vector_algorithms();

}  // namespace manylane::test

#define SKIP_WITHOUT_VECTORS() \
  if (!::manylane::test::has_vectors()) GTEST_SKIP() << "MANYLANE_VECTORS is not set"
