// Text as people save it: with or without a BOM, in UTF-8 or UTF-16, with any line end.
#pragma once

#include <algorithm>

#include "os/reader.hpp"

namespace manylane::text {

inline constexpr std::string_view kUtf8Bom = "\xEF\xBB\xBF";

// Removes what stands before the first `end`, or else all, and that character too.
inline std::string_view take_until(std::string_view& text, char end) {
  const std::string_view front = text.substr(0, text.find(end));
  text.remove_prefix(std::min(front.size() + 1, text.size()));
  return front;
}

// Drops a BOM, and turns UTF-16 that has one into UTF-8. Other bytes pass unchanged.
class TextDecoder {
 public:
  // Appends to `text`, whose last character must still be there from the call before, at most twice
  // the size of `raw`. Every block but the last has an even size of at least 4. Throws if UTF-16 is
  // cut in the middle of a unit.
  void decode(std::string_view raw, std::string& text, std::string_view name);

 private:
  enum class Encoding : uint8_t { undecided, bytes, utf16_little, utf16_big };

  void decide(std::string_view& raw);

  Encoding encoding_ = Encoding::undecided;
  char32_t high_surrogate_ = 0;
};

class LineReader {
 public:
  enum class Ends : uint8_t { newline, nul };

  // Fills a buffer, unless the text ends, as os::Reader::read does.
  using Read = std::function<size_t(char* buffer, size_t size)>;

  LineReader(Read read, std::string_view name, Ends ends = Ends::newline);
  explicit LineReader(os::Reader& reader, Ends ends = Ends::newline);

  // The next line without its end, valid until the next call. Throws if it is too long, or if it
  // has a NUL, behind which a reader in C would see nothing.
  std::optional<std::string_view> next();

  [[nodiscard]] uint64_t line_number() const { return line_number_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  void read_block();
  void check(std::string_view line) const;

  Read read_;
  std::string name_;
  char line_end_;
  TextDecoder decoder_;
  std::string raw_;
  std::string text_;
  size_t position_ = 0;
  uint64_t line_number_ = 0;
  bool at_end_ = false;
};

}  // namespace manylane::text
