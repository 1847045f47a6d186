// The table in other words: help, the man page and completions.
#pragma once

#include <string>

#include "commands.hpp"

namespace cli {

std::string overview();
std::string help_for(const Command& command);
std::string man_page();
std::string bash_completion();
std::string zsh_completion();

}  // namespace cli
