#include "text/lines.hpp"

#include <manylane/files.h>

#include "support/utf8.hpp"

namespace manylane::text {
namespace {

constexpr size_t kBlockSize = size_t{64} << 10;
constexpr char32_t kReplacement = 0xFFFD;

bool is_surrogate(char32_t unit, char32_t first) { return unit - first < 0x400; }

}  // namespace

void TextDecoder::decide(std::string_view& raw) {
  encoding_ = raw.starts_with("\xFF\xFE")   ? Encoding::utf16_little
              : raw.starts_with("\xFE\xFF") ? Encoding::utf16_big
                                            : Encoding::bytes;
  if (encoding_ != Encoding::bytes) {
    raw.remove_prefix(2);
  } else if (raw.starts_with(kUtf8Bom)) {
    raw.remove_prefix(kUtf8Bom.size());
  }
}

void TextDecoder::decode(std::string_view raw, std::string& text, std::string_view name) {
  if (encoding_ == Encoding::undecided) decide(raw);
  if (encoding_ == Encoding::bytes) {
    text += raw;
    return;
  }
  if (raw.size() % 2 != 0) {
    throw os::file_error(MANYLANE_ERROR_FORMAT, name,
                         "cut short in the middle of a UTF-16 character");
  }
  const size_t high_byte = encoding_ == Encoding::utf16_little ? 1 : 0;
  for (size_t i = 0; i < raw.size(); i += 2) {
    const char32_t unit = static_cast<uint8_t>(raw[i + high_byte]) << 8 |
                          static_cast<uint8_t>(raw[i + 1 - high_byte]);
    const char32_t high = std::exchange(high_surrogate_, is_surrogate(unit, 0xD800) ? unit : 0);
    if (high != 0 && is_surrogate(unit, 0xDC00)) {
      // The first half went out as a replacement, in case no second half followed.
      text.resize(text.size() - 3);
      append_character(text, 0x10000 + ((high - 0xD800) << 10) + (unit - 0xDC00));
    } else {
      append_character(text,
                       high_surrogate_ != 0 || is_surrogate(unit, 0xDC00) ? kReplacement : unit);
    }
  }
}

LineReader::LineReader(Read read, std::string_view name, Ends ends)
    : read_(std::move(read)), name_(name), line_end_(ends == Ends::nul ? '\0' : '\n') {}

LineReader::LineReader(os::Reader& reader, Ends ends)
    : LineReader(std::bind_front(&os::Reader::read, &reader), reader.name(), ends) {}

std::optional<std::string_view> LineReader::next() {
  size_t end = text_.find(line_end_, position_);
  while (end == std::string::npos && !at_end_) {
    text_.erase(0, std::exchange(position_, 0));
    check(text_);
    const size_t searched = text_.size();
    read_block();
    end = text_.find(line_end_, searched);
  }
  if (position_ >= text_.size()) return std::nullopt;

  std::string_view line = std::string_view(text_).substr(position_, end - position_);
  position_ += line.size() + 1;
  check(line);
  ++line_number_;
  if (line_end_ == '\n' && line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

void LineReader::read_block() {
  raw_.resize(kBlockSize);
  const std::string_view raw(raw_.data(), read_(raw_.data(), kBlockSize));
  at_end_ = raw.size() < kBlockSize;
  const bool is_first = line_number_ == 0 && text_.empty();
  decoder_.decode(raw, text_, name_);
  // The classic Mac's line end.
  if (is_first && line_end_ == '\n' && text_.find('\n') == std::string::npos &&
      text_.find('\r') != std::string::npos) {
    line_end_ = '\r';
  }
}

void LineReader::check(std::string_view line) const {
  const auto refuse = [&](manylane_status status, const std::string& reason) {
    return os::file_error(status, name_, "line " + std::to_string(line_number_ + 1) + reason);
  };
  if (line.find('\0') != std::string_view::npos) {
    throw refuse(MANYLANE_ERROR_FORMAT,
                 " has a NUL byte: this is no text, UTF-16 without a BOM, or a list for sum -c "
                 "that needs -z");
  }
  if (line.size() > MANYLANE_MAX_LINE_SIZE) {
    throw refuse(MANYLANE_ERROR_LIMIT,
                 " is longer than " + std::to_string(MANYLANE_MAX_LINE_SIZE) + " bytes");
  }
}

}  // namespace manylane::text
