// JSON (RFC 8259), read one value after another without building a document.
#pragma once

#include <string>
#include <string_view>

#include "support/function_ref.hpp"

namespace manylane::text {

// Throws MANYLANE_ERROR_FORMAT, with the line and column, at whatever is not as expected.
class JsonReader {
 public:
  explicit JsonReader(std::string_view text) : text_(text) {}

  // The first character of the next value, or NUL at the end.
  char peek();

  std::string string();

  // Any value, as it is written.
  std::string_view raw();

  // The callbacks must read one value each time.
  void array(FunctionRef<void()> read_element);
  void object(FunctionRef<void(const std::string& name)> read_member);

  // Nothing but white space may be left.
  void finish();

  [[noreturn]] void refuse(const std::string& fault) const;

 private:
  bool accept(std::string_view word);
  void sequence(char opener, char closer, FunctionRef<void()> read_item);
  char32_t escaped_character();
  char32_t code_unit();
  void number();

  std::string_view text_;
  size_t at_ = 0;
  size_t depth_ = 0;
};

// In quotes. `text` is valid UTF-8.
void append_json_string(std::string& json, std::string_view text);

}  // namespace manylane::text
