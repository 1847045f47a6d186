// How lists and JSON spell file names.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace manylane::text {

// As in a checksum list: backslash, LF and CR become \\, \n and \r.
bool needs_escapes(std::string_view name);
std::string escape(std::string_view name);
std::optional<std::string> unescape(std::string_view text);

// In quotes, and in ASCII alone. A byte that is not UTF-8 becomes \udcXX.
std::string json_string(std::string_view name);

}  // namespace manylane::text
