// A subcommand's options and operands, as they were given.
#pragma once

#include <deque>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "commands.hpp"

namespace cli {

// Is followed by a pointer to the help.
struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

class Arguments {
 public:
  // argv[0] is the subcommand's name.
  Arguments(const Command& command, int argc, char** argv);

  [[nodiscard]] bool has(Flag flag) const { return last_of({flag}).has_value(); }
  [[nodiscard]] std::optional<Flag> last_of(std::initializer_list<Flag> flags) const;

  // The last one given, or `otherwise`.
  [[nodiscard]] const char* value(Flag flag, const char* otherwise = nullptr) const;
  [[nodiscard]] const char* required(Flag flag) const;
  [[nodiscard]] size_t number(Flag flag, size_t otherwise = 0) const;

  // All that were given, in order.
  [[nodiscard]] std::vector<const char*> values(Flag flag) const;

  // A positive number with one of the units behind it, or 0 if none was given.
  using Unit = std::pair<std::string_view, double>;
  [[nodiscard]] double quantity(Flag flag, std::span<const Unit> units,
                                std::string_view expected) const;

  // Throws "--name <reason>" if any of them was given.
  void refuse(std::initializer_list<Flag> flags, std::string_view reason) const;

  [[nodiscard]] std::span<const char* const> operands() const { return operands_; }
  [[nodiscard]] std::span<const char* const> operands_or_dash() const;

 private:
  [[nodiscard]] std::string name_of(Flag flag) const;
  void check_operands() const;

  const Command& command_;
  std::deque<std::string> paths_;  // some of the pointers below lead here
  std::vector<std::pair<Flag, const char*>> given_;
  std::vector<const char*> operands_;
};

}  // namespace cli
