// The lines of a list that name no file, told from the damaged lines that only look like them.
#pragma once

#include "checksums/algorithms.hpp"

namespace manylane::checksums {

// Whether a checksum line follows within the text, behind a line end that was damaged or is a CR.
bool hides_a_line(std::string_view text, ListAlgorithms& algorithms);

// Passes over blank lines, comments, and the armour of a list that PGP has signed.
class CommentFilter {
 public:
  explicit CommentFilter(ListAlgorithms& algorithms) : algorithms_(algorithms) {}

  // Takes each line in turn. Gives what is to be read as a checksum line, if anything is.
  std::optional<std::string_view> filter(std::string_view line);

  [[nodiscard]] bool has_seen_armour() const { return has_seen_armour_; }

 private:
  enum class Part : uint8_t { plain, armour_header, signed_text, signature };

  bool is_armour(std::string_view line);
  bool is_comment(std::string_view line);

  ListAlgorithms& algorithms_;
  Part part_ = Part::plain;
  bool has_seen_armour_ = false;
};

}  // namespace manylane::checksums
