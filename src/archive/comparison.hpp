// A folder's entries against its manifest's. It works on the two lists alone, and opens nothing.
#pragma once

#include "archive/report.hpp"

namespace manylane::archive {

// How an entry differs from the sealed one. The digests of both are known.
std::vector<Finding> compare(const Entry& sealed, const Entry& found);

// Whether a changed file still has some piece of the sealed one.
bool is_partly_intact(const Finding& change, const Entry& sealed);

class Comparison {
 public:
  // Pairs the names. Both lists are sorted by path, and must outlive the comparison.
  Comparison(std::span<const Entry> sealed, std::span<Entry> found);

  // The entry of the other list that has the same name, or null.
  [[nodiscard]] const Entry* sealed_for(const Entry& found) const {
    return sealed_for_[&found - found_.data()];
  }
  [[nodiscard]] const Entry* found_for(const Entry& sealed) const {
    return found_for_[&sealed - sealed_.data()];
  }

  // The files that have a sealed name, and those of the right size to have been moved. In order.
  [[nodiscard]] std::vector<Entry*> files_to_read() const;

  // Gives each file that was sealed with pieces the digest that it should have.
  void copy_expected_digests();

  // Once the files to read have been read.
  [[nodiscard]] std::vector<Finding> findings() const;

  // Those of them that mean that something sealed is no longer there.
  [[nodiscard]] std::vector<Finding> losses() const;

 private:
  [[nodiscard]] const Entry* unreadable_folder_above(std::string_view path) const;

  std::span<const Entry> sealed_;
  std::span<Entry> found_;
  std::vector<const Entry*> sealed_for_;
  std::vector<const Entry*> found_for_;
  std::vector<const Entry*> unreadable_folders_;
  std::vector<const Entry*> lost_;
  std::vector<Entry*> extra_;
};

}  // namespace manylane::archive
