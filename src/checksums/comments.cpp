#include "checksums/comments.hpp"

#include <bit>

#include "text/lines.hpp"

namespace manylane::checksums {
namespace {

constexpr std::string_view kBlanks = " \t\r";

bool is_checksum_line(std::string_view line, ListAlgorithms& algorithms) {
  const std::optional<ListLine> parsed = parse_list_line(line);
  return parsed && algorithms.choose(*parsed).algorithm != nullptr;
}

}  // namespace

bool hides_a_line(std::string_view text, ListAlgorithms& algorithms) {
  constexpr size_t kMostTries = 64;  // each may read all the text
  if (text.find('\r') < text.find_last_not_of(kBlanks) + 1) return true;
  size_t tries = 0;
  for (size_t i = 0; i < text.size() && tries < kMostTries; ++i) {
    if (!std::has_single_bit(static_cast<uint8_t>(text[i] ^ '\n'))) continue;
    if (is_checksum_line(text.substr(i + 1), algorithms)) return true;
    ++tries;
  }
  return false;
}

std::optional<std::string_view> CommentFilter::filter(std::string_view line) {
  // Lists that were joined keep their BOMs.
  if (line.starts_with(text::kUtf8Bom)) line.remove_prefix(text::kUtf8Bom.size());
  if (part_ == Part::signed_text && line.starts_with("- ")) line.remove_prefix(2);
  if ((is_armour(line) || is_comment(line)) && !hides_a_line(line, algorithms_))
    return std::nullopt;
  return line;
}

// RFC 9580, section 7. A checksum line is never taken for armour, wherever it stands.
bool CommentFilter::is_armour(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(kBlanks) + 1);
  const auto moves_to = [&](Part next, std::string_view mark) {
    if (line == mark) part_ = next;
    return line == mark;
  };
  if (part_ == Part::plain) {
    has_seen_armour_ |= moves_to(Part::armour_header, "-----BEGIN PGP SIGNED MESSAGE-----");
    return part_ != Part::plain;
  }
  if (part_ == Part::signed_text) return moves_to(Part::signature, "-----BEGIN PGP SIGNATURE-----");
  if (part_ == Part::armour_header ? moves_to(Part::signed_text, "")
                                   : moves_to(Part::plain, "-----END PGP SIGNATURE-----")) {
    return true;
  }
  const size_t blank = line.find_first_of(kBlanks);
  if (blank == std::string_view::npos) return part_ == Part::signature;
  return blank > 0 && line[blank - 1] == ':';
}

bool CommentFilter::is_comment(std::string_view line) {
  const size_t start = line.find_first_not_of(kBlanks);
  if (start == std::string_view::npos) return true;
  if (line[start] != '#' && line[start] != ';') return false;
  // One changed bit turns some digits into either mark.
  const std::optional<ListLine> restored =
      parse_list_line('0' + std::string(line.substr(start + 1)));
  return !restored || !restored->tag.empty() || algorithms_.choose(*restored).algorithm == nullptr;
}

}  // namespace manylane::checksums
