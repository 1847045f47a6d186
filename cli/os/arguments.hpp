// The command's words, as the system and its shell hand them over.
#pragma once

#include <string>
#include <vector>

namespace cli::os {

// In UTF-8 on Windows, where those of main have lost what the code page lacks.
void read_arguments(int& count, char**& words);

// With "/" between its parts, so that it is listed and matched as on any other system.
std::string as_path(std::string word);

// The paths that an operand stands for. Windows' shells leave its * and ? to the program.
std::vector<std::string> expand(std::string operand);

}  // namespace cli::os
