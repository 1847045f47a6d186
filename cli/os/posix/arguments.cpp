#include "os/arguments.hpp"

namespace cli::os {

void read_arguments(int& /*count*/, char**& /*words*/) {}

std::string as_path(std::string word) { return word; }

std::vector<std::string> expand(std::string operand) { return {std::move(operand)}; }

}  // namespace cli::os
