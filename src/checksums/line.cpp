#include "checksums/line.hpp"

#include <manylane/files.h>

#include <algorithm>
#include <cstring>

#include "support/error.hpp"
#include "support/utf8.hpp"
#include "text/digits.hpp"
#include "text/escapes.hpp"
#include "text/names.hpp"

namespace manylane::checksums {
namespace {

constexpr size_t kLongestTag = 64;

// OpenSSL's and Crypto++'s.
constexpr std::pair<std::string_view, std::string_view> kOtherNames[] = {
    {"shake-128", "shake128"},  {"shake-256", "shake256"},  {"lsh-224", "lsh-256-224"},
    {"lsh-256", "lsh-256-256"}, {"lsh-384", "lsh-512-384"}, {"lsh-512", "lsh-512-512"}};

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view trim_front(std::string_view text) {
  return {std::ranges::find_if_not(text, is_blank), text.end()};
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return trim_front(text);
}

// Hex digits are never taken for Base64, whose count must be even too.
std::string parse_digest(std::string_view digits) {
  std::optional<std::string> digest = text::from_hex(digits);
  return digest ? std::move(*digest) : text::from_base64(digits).value_or("");
}

std::optional<ListLine> parse_untagged(std::string_view line) {
  const auto blank = std::ranges::find_if(line, is_blank);
  if (blank == line.end()) return std::nullopt;
  std::string digest = parse_digest({line.begin(), blank});
  if (digest.empty()) return std::nullopt;
  const std::string_view rest(blank + 1, line.end());
  if (!rest.starts_with(' ') && !rest.starts_with('*')) {
    return ListLine{{}, std::move(digest), std::string(rest)};
  }
  return ListLine{{}, std::move(digest), std::string(rest.substr(1)), rest[0]};
}

// string_view::rfind would pass the digest a byte at a time.
size_t find_last(std::string_view text, char wanted) {
  size_t last = std::string_view::npos;
  for (size_t at = text.find(wanted); at != std::string_view::npos; at = text.find(wanted, at + 1))
    last = at;
  return last;
}

bool is_tag(std::string_view text) {
  return !text.empty() && text.size() <= kLongestTag && std::ranges::all_of(text, [](char c) {
    return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' ||
           c == '_' || c == '/';
  });
}

std::optional<ListLine> parse_tagged(std::string_view line) {
  const size_t open = line.find('(');
  const size_t close = find_last(line, ')');
  if (close == std::string_view::npos || open > close) return std::nullopt;
  const std::string_view tag = trim(line.substr(0, open));
  const std::string_view rest = trim_front(line.substr(close + 1));
  if (!is_tag(tag) || !rest.starts_with('=')) return std::nullopt;
  return ListLine{std::string(tag), parse_digest(trim(rest.substr(1))),
                  std::string(line.substr(open + 1, close - open - 1))};
}

}  // namespace

void require_listable(size_t digest_size) {
  constexpr size_t kMost = MANYLANE_MAX_LISTED_DIGEST_SIZE;
  if (digest_size <= kMost) return;
  throw Error(MANYLANE_ERROR_LIMIT, "a digest in a list has at most " + std::to_string(kMost) +
                                        " bytes (" + std::to_string(8 * kMost) + " bits)");
}

std::string tag_of(std::string_view algorithm) { return text::upper_case(algorithm); }

std::string algorithm_of(std::string_view tag) {
  std::string name = text::normal_name(tag);
  for (const auto& [other, ours] : kOtherNames) {
    if (name == other) return std::string(ours);
  }
  return name;
}

void append_list_line(std::string& text, std::string_view tag, std::string_view digest,
                      std::string_view name, unsigned flags) {
  const bool zero = (flags & MANYLANE_LIST_ZERO) != 0;
  const bool tagged = (flags & MANYLANE_LIST_TAGGED) != 0;
  std::string escaped;
  if ((flags & MANYLANE_LIST_PRINTABLE) != 0) {
    escaped = printable(name);
  } else if (!zero && text::needs_escapes(name)) {
    escaped = text::escape(name);
  }
  if (escaped.size() > name.size()) {
    name = escaped;
    text += '\\';
  }
  if (tagged) text.append(tag).append(" (").append(name).append(") = ");
  if ((flags & MANYLANE_LIST_BASE64) != 0) {
    text += text::to_base64(digest);
  } else {
    text::append_hex(text, digest);
  }
  if (!tagged) text.append((flags & MANYLANE_LIST_BINARY) != 0 ? " *" : "  ").append(name);
  text += zero ? '\0' : '\n';
}

std::optional<ListLine> parse_list_line(std::string_view line) {
  line = trim_front(line);
  const bool has_escapes = line.starts_with('\\');
  if (has_escapes) line.remove_prefix(1);
  std::optional<ListLine> parsed = parse_untagged(line);
  // A tag such as SHAKE128 is also a few bytes of Base64.
  if (!parsed || parsed->digest.size() < kLeastListedDigestSize) {
    if (std::optional<ListLine> tagged = parse_tagged(line)) parsed = std::move(tagged);
  }
  if (!parsed) return std::nullopt;
  if (has_escapes) parsed->name = text::unescape(parsed->name).value_or("");
  if (parsed->name.empty()) return std::nullopt;
  return parsed;
}

}  // namespace manylane::checksums
