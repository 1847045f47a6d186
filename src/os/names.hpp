// The names that Windows cannot keep. Every system knows them, so as to warn of them.
#pragma once

#include <string_view>

namespace manylane::os {

// Why not, or null.
const char* windows_objection_to(std::string_view name);

}  // namespace manylane::os
