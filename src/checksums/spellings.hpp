// Finding a listed file whose name is spelled otherwise here, as when the list was written on
// Windows or on a Mac.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace manylane::checksums {

// A path from Windows is a single name here, and a decomposed name may be three times as long, so
// either may be too long to be looked for.
bool means_no_such_file(int os_error);

class Spellings {
 public:
  // The path under which something lies: `name` itself, or with "/" for "\", or with any of its
  // parts in another Unicode normalisation form.
  std::optional<std::string> find(const std::string& name);

 private:
  using Names = std::map<std::string, std::string>;  // those that are not ASCII, by their NFD

  std::optional<std::string> find_in_any_form(const std::string& name);
  const Names& names_in(const std::string& folder);

  std::map<std::string, Names> folders_;
};

}  // namespace manylane::checksums
