// A folder's entries against its manifest's. It works on the two lists alone, and opens nothing.
#pragma once

#include "files/entry.hpp"
#include "files/report.hpp"

namespace manylane::files {

class Comparison {
 public:
  struct Pair {
    const Entry* sealed;
    Entry* found;
  };

  // Pairs the names. Both lists are sorted by path, and must outlive the comparison.
  Comparison(std::span<const Entry> sealed, std::span<Entry> found);

  // The files that have a sealed name, and those of the right size to have been moved. In order.
  [[nodiscard]] std::vector<Entry*> files_to_read() const;

  // Gives each file that was sealed with pieces the digest that it should have.
  void copy_expected_digests();

  // Once the files to read have been read.
  [[nodiscard]] std::vector<Finding> findings() const;

 private:
  [[nodiscard]] const Entry* unreadable_folder_above(std::string_view path) const;

  std::span<const Entry> sealed_;
  std::span<Entry> found_;
  std::vector<const Entry*> unreadable_folders_;
  std::vector<Pair> pairs_;
  std::vector<const Entry*> lost_;
  std::vector<Entry*> extra_;
};

}  // namespace manylane::files
