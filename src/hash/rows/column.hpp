// Finds the values of an Arrow column where they lie. No buffer need be aligned.
#pragma once

#include <manylane/rows.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hash/rows/format.hpp"
#include "kernels/contract.hpp"

namespace manylane::rows {

// Whatever it refuses is MANYLANE_ERROR_ARGUMENT, with the column's name.
class Column {
 public:
  Column(const manylane_arrow_column& column, size_t number);

  [[nodiscard]] const std::string& title() const { return title_; }
  [[nodiscard]] const Type& type() const { return values_.type; }
  [[nodiscard]] size_t size() const { return starts_.back(); }

  // Fills `cells` with the rows from `first` on. Offsets, views and indices are checked here.
  void locate(size_t first, std::span<Cell> cells) const;

  // The bytes that hold its bitmaps, slots, offsets, values and dictionaries.
  [[nodiscard]] std::vector<Bytes> extents() const;

 private:
  void add(const ArrowArray* chunk);

  std::string title_;  // column "born"
  Format values_;
  std::optional<Format> indices_;  // of a dictionary
  std::vector<const ArrowArray*> chunks_;
  std::vector<size_t> starts_{0};  // the first row of each chunk, and then the number of rows
};

}  // namespace manylane::rows
