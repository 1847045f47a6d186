// Comparing names that differ only in how their characters are composed, as after a copy to a Mac.
#pragma once

#include <string>
#include <string_view>

namespace manylane::text {

bool is_ascii(std::string_view name);

// Normalisation Form D (The Unicode Standard, section 3.11). Bytes that are not UTF-8 stay.
std::string to_nfd(std::string_view name);

// In NFD and small letters: the same for names that Windows or macOS takes for one.
std::string fold_case(std::string_view name);

}  // namespace manylane::text
