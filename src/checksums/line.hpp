// The lines of a checksum list. docs/formats.md gives their forms.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace manylane::checksums {

// A shorter digest would let a cut line pass for a whole one.
inline constexpr size_t kLeastListedDigestSize = 16;

// Throws past MANYLANE_MAX_LISTED_DIGEST_SIZE.
void require_listable(size_t digest_size);

// An algorithm's name in upper case.
std::string tag_of(std::string_view algorithm);

// The name for a tag in any case, or for one of the tags that other tools write.
std::string algorithm_of(std::string_view tag);

// `flags` are MANYLANE_LIST_ bits.
void append_list_line(std::string& text, std::string_view tag, std::string_view digest,
                      std::string_view name, unsigned flags);

struct ListLine {
  std::string tag;     // empty if the line has none
  std::string digest;  // empty if a tagged line's is not readable; it may be too short
  std::string name;

  // The blank or * between an untagged line's first blank and its name, or 0. In a list that has
  // one blank alone, it is the first character of the name.
  char marker = 0;
};

// Nothing if the line has no known form.
std::optional<ListLine> parse_list_line(std::string_view line);

}  // namespace manylane::checksums
