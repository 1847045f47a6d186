// Patterns for paths, as in .gitignore.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace manylane::text {

class Glob {
 public:
  // Throws if the pattern is empty or negated, or has a part that no path has.
  explicit Glob(std::string_view pattern);

  // Of the entry itself: what lies below a folder that matches is for the caller to leave out.
  // Names match in any Unicode normal form.
  [[nodiscard]] bool matches(std::string_view path, bool is_folder) const;

 private:
  std::vector<std::string> parts_;
  bool is_anchored_;
  bool wants_folder_;
};

}  // namespace manylane::text
