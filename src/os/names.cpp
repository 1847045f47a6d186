#include "os/names.hpp"

#include <algorithm>

#include "support/utf8.hpp"

namespace manylane::os {
namespace {

// Microsoft, "Naming Files, Paths, and Namespaces". An extension makes no difference.
bool is_device_name(std::string_view name) {
  name = name.substr(0, name.find('.'));
  name = name.substr(0, name.find_last_not_of(' ') + 1);
  if (name.size() < 3 || name.size() > 7) return false;
  const std::string start{static_cast<char>(name[0] | 0x20), static_cast<char>(name[1] | 0x20),
                          static_cast<char>(name[2] | 0x20)};
  const std::string_view rest = name.substr(3);
  if (rest.empty()) return start == "con" || start == "prn" || start == "aux" || start == "nul";
  const auto is = [&](std::string_view word) {
    return std::ranges::equal(name, word, {},
                              [](char letter) { return static_cast<char>(letter | 0x20); });
  };
  if (is("conin$") || is("conout$")) return true;
  const bool is_number = (rest.size() == 1 && rest[0] >= '1' && rest[0] <= '9') || rest == "¹" ||
                         rest == "²" || rest == "³";
  return is_number && (start == "com" || start == "lpt");
}

}  // namespace

const char* windows_objection_to(std::string_view name) {
  const auto is_forbidden = [](unsigned char byte) {
    return byte < ' ' || byte == '<' || byte == '>' || byte == ':' || byte == '"' || byte == '\\' ||
           byte == '|' || byte == '?' || byte == '*';
  };
  if (std::ranges::any_of(name, is_forbidden)) return "Windows forbids a character in this name";
  if (!is_utf8(name)) return "Windows and macOS take no name that is not Unicode";
  if (name.ends_with('.') || name.ends_with(' ')) return "Windows drops a name's last dot or space";
  return is_device_name(name) ? "Windows takes this name for a device" : nullptr;
}

}  // namespace manylane::os
