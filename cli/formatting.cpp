#include "formatting.hpp"

#include <cstdarg>
#include <cstdio>

namespace cli {

std::string printable(const std::string& name) {
  return std::string(view(make_bytes(manylane_printable, name.c_str())));
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted += '"';
}

std::string formatted(const char* format, ...) {
  char text[128];
  va_list values;
  va_start(values, format);
  std::vsnprintf(text, sizeof text, format, values);
  va_end(values);
  return text;
}

std::string counted(uint64_t count, std::string_view one, std::string_view many) {
  return std::to_string(count).append(" ").append(count == 1 ? one : many);
}

std::string size_in_words(double bytes) {
  if (bytes < 1000) return counted(static_cast<uint64_t>(bytes), "byte", "bytes");
  const char* prefix = "kMGTPE";
  for (bytes /= 1000; bytes >= 999.5 && prefix[1] != '\0'; bytes /= 1000) ++prefix;
  return formatted("%.*f %cB", bytes < 9.995 ? 2 : bytes < 99.95 ? 1 : 0, bytes, *prefix);
}

std::string padded(std::string_view text, size_t width) {
  std::string result(text);
  if (result.size() < width) result.resize(width, ' ');
  return result;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start < text.size(); start += parts.back().size() + 1) {
    parts.emplace_back(text.substr(start, text.find(separator, start) - start));
  }
  return parts;
}

std::string wrapped(std::string_view text, size_t indent) {
  constexpr size_t kWidth = 80;
  std::string lines;
  size_t column = indent;
  for (const std::string& word : split(text, ' ')) {
    if (column > indent && column + 1 + word.size() > kWidth) {
      (lines += '\n').append(indent, ' ');
      column = indent;
    } else if (column > indent) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += word.size();
  }
  return lines += '\n';
}

std::vector<std::string> all_names(const char* (*name)(size_t)) {
  std::vector<std::string> names;
  while (const char* next = name(names.size())) names.emplace_back(next);
  return names;
}

}  // namespace cli
