// The paths that a user names, each of which stands for an entry and all below it.
#pragma once

#include "archive/manifest/manifest.hpp"

namespace manylane::archive {

class Selection {
 public:
  explicit Selection(std::span<const std::string> paths);

  [[nodiscard]] bool is_empty() const { return paths_.empty(); }

  // All three ignore Unicode normal forms.
  [[nodiscard]] bool names(std::string_view path) const;
  [[nodiscard]] bool covers(std::string_view path) const;
  [[nodiscard]] bool leads_through(std::string_view folder) const;

  // Throws if a path covers nothing in either list.
  void require_matches(std::span<const Entry> some, std::span<const Entry> others = {}) const;

 private:
  // The first path of the selection that covers `path`, from that one's length on.
  [[nodiscard]] const std::string* find_cover(std::string_view path, size_t least_size) const;

  std::vector<std::string> paths_;  // in NFD, and sorted. The whole folder is ""
};

}  // namespace manylane::archive
