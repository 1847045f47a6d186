// A manylane_batch, with whatever keeps its memory alive.
#pragma once

#include <vector>

#include "array.hpp"

namespace manylane::python {

// Which rows of a column are null, as Arrow's bitmap. It takes no memory until one is.
class Validity {
 public:
  void set_null(size_t row, size_t count) {
    if (bits_.empty()) bits_.assign((count + 7) / 8, 0xff);
    bits_[row / 8] &= static_cast<uint8_t>(~(1u << row % 8));
    ++null_count_;
  }
  // Sets `rows` rows from `first_row` on, as the bits of `source` from `offset` on have them.
  void copy(const uint8_t* source, size_t offset, size_t rows, size_t first_row, size_t count);
  bool is_null(size_t row) const {
    return null_count_ != 0 && (bits_[row / 8] >> row % 8 & 1) == 0;
  }
  size_t null_count() const { return null_count_; }
  const uint8_t* bits() const { return null_count_ != 0 ? bits_.data() : nullptr; }

 private:
  std::vector<uint8_t> bits_;
  size_t null_count_ = 0;
};

// A row of a batch in host memory. Offsets that are out of order or range are refused.
manylane_span row_of(const manylane_batch& batch, size_t row);

struct Batch {
  // The items are bytes-like. Those of a column may also be str, or None for a null.
  static Batch of_items(nb::handle sequence, const char* name, bool is_column);
  static Batch of_rows(const Array& array);
  static Batch of_equal_parts(const Array& bytes, size_t count);
  static Batch of_offsets(const Array& data, const Array& offsets);
  static Batch of_arrow(nb::handle object, const char* name);
  // `codes` are int32, with -1 for a null.
  static Batch of_dictionary(const Batch& values, const Array& codes);
  static Batch repeat(const Array& bytes, size_t count);

  // Makes this a batch of spans, for the caller to fill.
  manylane_span* make_spans();

  // Gives a dictionary column codes of its own, for the caller to fill.
  uint32_t* make_codes();

  // All rows as one batch. Several parts, or a dictionary's rows, are turned into spans.
  const manylane_batch& whole();

  size_t count = 0;
  std::vector<manylane_batch> parts;  // one, or the chunks of a column
  Validity validity;
  std::vector<std::shared_ptr<void>> owners;

  // A dictionary column has no parts until whole() is called. Row i is the value codes[i], which is
  // in range even for a null.
  std::shared_ptr<Batch> dictionary;
  const uint32_t* codes = nullptr;
};

// In these two, `results` has a row for each value of the source's dictionary if it has one, and
// otherwise for each of its rows.

// A list of bytes or hex, with None where `source` is null.
nb::object split_rows(const Array& results, const Batch& source, bool hex);

// Copies the result of each row of a dictionary column to `rows`.
void take_rows(const Array& results, const Batch& source, const Array& rows);

}  // namespace manylane::python
