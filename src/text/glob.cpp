#include "text/glob.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "support/error.hpp"
#include "support/utf8.hpp"
#include "text/unicode.hpp"

namespace manylane::text {
namespace {

std::vector<std::string> parts_of(std::string_view path) {
  std::vector<std::string> parts;
  for (size_t start = 0; start <= path.size(); start += parts.back().size() + 1) {
    parts.emplace_back(path.substr(start, path.find('/', start) - start));
  }
  return parts;
}

char32_t take_literal(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern[0] == '\\') pattern.remove_prefix(1);
  return take_character(pattern);
}

// Takes "?", "[...]" or one character from the pattern.
bool take_match(std::string_view& pattern, char32_t character) {
  if (pattern[0] == '?') return take_character(pattern) != 0;
  const bool is_negated = pattern.starts_with("[!") || pattern.starts_with("[^");
  const size_t first = is_negated ? 2 : 1;
  const size_t end = pattern[0] == '[' ? pattern.find(']', first + 1) : std::string_view::npos;
  if (end == std::string_view::npos) return take_literal(pattern) == character;

  bool is_listed = false;
  for (std::string_view set = pattern.substr(first, end - first); !set.empty();) {
    const char32_t low = take_literal(set);
    const bool is_range = set.size() > 1 && set[0] == '-';
    if (is_range) set.remove_prefix(1);
    const char32_t high = is_range ? take_literal(set) : low;
    is_listed = is_listed || (low <= character && character <= high);
  }
  pattern.remove_prefix(end + 1);
  return is_listed != is_negated;
}

// A name against a pattern with "*", or a path's parts against one with "**". Only the last star
// is ever tried again, so that no pattern takes exponential time.
template <class View, class TakeStar, class TakeMatch, class Skip>
bool matches_with_stars(View pattern, View subject, TakeStar take_star, TakeMatch take_match,
                        Skip skip) {
  std::optional<std::pair<View, View>> after_star;
  while (!subject.empty()) {
    if (take_star(pattern)) {
      after_star = {pattern, subject};
    } else if (pattern.empty() || !take_match(pattern, subject)) {
      if (!after_star) return false;
      skip(after_star->second);
      std::tie(pattern, subject) = *after_star;
    }
  }
  while (take_star(pattern)) continue;
  return pattern.empty();
}

bool matches_name(std::string_view whole_pattern, std::string_view whole_name) {
  const auto take_star = [](std::string_view& pattern) {
    return pattern.starts_with('*') && take_character(pattern) != 0;
  };
  const auto take_one = [](std::string_view& pattern, std::string_view& name) {
    return take_match(pattern, take_character(name));
  };
  return matches_with_stars(whole_pattern, whole_name, take_star, take_one, take_character);
}

}  // namespace

Glob::Glob(std::string_view pattern) : wants_folder_(pattern.ends_with('/')) {
  const auto refuse = [name = printable(pattern.substr(0, 80))](const char* reason) {
    return Error(MANYLANE_ERROR_ARGUMENT, "the pattern '" + name + "' " + reason);
  };
  if (pattern.starts_with('!'))
    throw refuse("is negated, which is not supported; \\! is a plain !");
  if (wants_folder_) pattern.remove_suffix(1);
  is_anchored_ = pattern.find('/') != std::string_view::npos;
  if (is_anchored_ && (pattern[0] == '/' || pattern.starts_with("./"))) {
    pattern.remove_prefix(pattern.find('/') + 1);
  }
  parts_ = parts_of(to_nfd(pattern));
  if (std::ranges::any_of(parts_,
                          [](auto& part) { return part.empty() || part == "." || part == ".."; })) {
    throw refuse("can match nothing inside the folder");
  }
  // "a/**" is all that lies in a, but not a itself.
  if (parts_.back() == "**") parts_.emplace_back("*");
}

bool Glob::matches(std::string_view path, bool is_folder) const {
  if (wants_folder_ && !is_folder) return false;
  if (!is_anchored_) return matches_name(parts_[0], to_nfd(path.substr(path.rfind('/') + 1)));

  using Parts = std::span<const std::string>;
  const auto take = [](Parts& parts) -> const std::string& {
    return std::exchange(parts, parts.subspan(1))[0];
  };
  const auto take_star = [&](Parts& pattern) {
    return !pattern.empty() && pattern[0] == "**" && !take(pattern).empty();
  };
  const auto take_one = [&](Parts& pattern, Parts& rest) {
    return matches_name(take(pattern), take(rest));
  };
  return matches_with_stars<Parts>(parts_, parts_of(to_nfd(path)), take_star, take_one, take);
}

}  // namespace manylane::text
