#include "text/json.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/utf8.hpp"
#include "text/digits.hpp"

namespace manylane::text {

void JsonReader::refuse(const std::string& fault) const {
  const std::string_view before = text_.substr(0, at_);
  const size_t line_start = before.rfind('\n') + 1;
  throw Error(MANYLANE_ERROR_FORMAT,
              "line " + std::to_string(std::ranges::count(before, '\n') + 1) + ", column " +
                  std::to_string(at_ - line_start + 1) + ": " + fault +
                  (at_ == text_.size() ? ", but the text ends there" : ""));
}

char JsonReader::peek() {
  at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
  return at_ < text_.size() ? text_[at_] : '\0';
}

bool JsonReader::accept(std::string_view word) {
  if (!text_.substr(at_).starts_with(word)) return false;
  at_ += word.size();
  return true;
}

char32_t JsonReader::code_unit() {
  const auto bytes = from_hex(text_.substr(at_, 4));
  if (!bytes || bytes->size() != 2) refuse("expected four hex digits");
  at_ += 4;
  return static_cast<uint8_t>((*bytes)[0]) << 8 | static_cast<uint8_t>((*bytes)[1]);
}

// What follows a backslash.
char32_t JsonReader::escaped_character() {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  for (size_t i = 0; i < kLetters.size(); ++i) {
    if (accept(kLetters.substr(i, 1))) return static_cast<uint8_t>(kMeanings[i]);
  }
  if (!accept("u")) refuse("expected an escape");
  const char32_t first = code_unit();
  if (first - 0xD800 >= 0x800) return first;
  const char32_t second = first < 0xDC00 && accept("\\u") ? code_unit() : 0;
  if (second - 0xDC00 >= 0x400) refuse("expected both halves of a surrogate pair");
  return 0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00);
}

std::string JsonReader::string() {
  if (peek() != '"') refuse("expected a string");
  const auto is_special = [](unsigned char c) { return c == '"' || c == '\\' || c < ' '; };
  std::string value;
  for (++at_; !accept("\"");) {
    const std::string_view rest = text_.substr(at_);
    const size_t plain = std::ranges::find_if(rest, is_special) - rest.begin();
    value += rest.substr(0, plain);
    at_ += plain;
    if (accept("\\")) {
      append_character(value, escaped_character());
    } else if (plain == 0) {
      refuse("expected a closing quote");
    }
  }
  return value;
}

void JsonReader::number() {
  const auto digits = [&] {
    const size_t end = std::min(text_.find_first_not_of("0123456789", at_), text_.size());
    if (end == at_) refuse("expected a JSON value");
    at_ = end;
  };
  accept("-");
  if (!accept("0")) digits();
  if (accept(".")) digits();
  if (!accept("e") && !accept("E")) return;
  if (!accept("+")) accept("-");
  digits();
}

std::string_view JsonReader::raw() {
  const char first = peek();
  const size_t start = at_;
  if (first == '"') {
    string();
  } else if (first == '[') {
    array([&] { raw(); });
  } else if (first == '{') {
    object([&](const std::string& /*name*/) { raw(); });
  } else if (!accept("true") && !accept("false") && !accept("null")) {
    number();
  }
  return text_.substr(start, at_ - start);
}

void JsonReader::sequence(char opener, char closer, FunctionRef<void()> read_item) {
  constexpr size_t kMostDepth = 64;
  if (peek() != opener) refuse(opener == '[' ? "expected a JSON array" : "expected a JSON object");
  if (++depth_ > kMostDepth) refuse("values are nested too deeply");
  ++at_;
  for (bool is_first = true; peek() != closer; is_first = false) {
    if (!is_first && !accept(",")) refuse(std::string("expected , or ") + closer);
    if (peek() == closer) refuse("expected more after the comma");
    read_item();
  }
  ++at_;
  --depth_;
}

void JsonReader::array(FunctionRef<void()> read_element) { sequence('[', ']', read_element); }

void JsonReader::object(FunctionRef<void(const std::string&)> read_member) {
  sequence('{', '}', [&] {
    const std::string name = string();
    if (peek() != ':') refuse("expected :");
    ++at_;
    read_member(name);
  });
}

void JsonReader::finish() {
  peek();
  if (at_ != text_.size()) refuse("expected the end of the text");
}

void append_json_string(std::string& json, std::string_view text) {
  json += '"';
  for (const char& c : text) {
    if (static_cast<uint8_t>(c) < ' ') {
      append_hex(json += "\\u00", {&c, 1});
    } else {
      if (c == '"' || c == '\\') json += '\\';
      json += c;
    }
  }
  json += '"';
}

}  // namespace manylane::text
