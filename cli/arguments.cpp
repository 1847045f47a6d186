#include "arguments.hpp"

#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>

#include "formatting.hpp"
#include "os/arguments.hpp"

namespace cli {
namespace {

constexpr int kBareKeyCode = 256;
constexpr int kFirstLongCode = 257;

int code_of(const Option& option) {
  return option.letter != 0 ? option.letter : kFirstLongCode + static_cast<int>(option.flag);
}

[[noreturn]] void refuse_option(std::span<const Option> options, const char* word) {
  const auto known = std::ranges::find(options, optopt, code_of);
  if (known != options.end()) {
    throw UsageError(std::string("--") + known->name +
                     (known->argument.empty() ? " takes no value" : " needs a value"));
  }
  // What follows an = may be a key, given where a key file was meant.
  const std::string name = optopt != 0 ? std::string{'-', static_cast<char>(optopt)}
                                       : std::string(word, std::strcspn(word, "="));
  throw UsageError("unknown or ambiguous option " + printable(name));
}

}  // namespace

Arguments::Arguments(const Command& command, int argc, char** argv) : command_(command) {
  std::string letters = ":";
  std::vector<option> names;
  for (const Option& entry : command.options) {
    const bool has_value = !entry.argument.empty();
    if (entry.letter != 0) (letters += entry.letter) += has_value ? ":" : "";
    names.push_back(
        {entry.name, has_value ? required_argument : no_argument, nullptr, code_of(entry)});
  }
  // Or --key would pass for short for --key-file, and the key would be printed as a missing file.
  names.push_back({"key", optional_argument, nullptr, kBareKeyCode});
  names.push_back({});

  opterr = 0;
  for (int code; (code = getopt_long(argc, argv, letters.c_str(), names.data(), nullptr)) != -1;) {
    if (code == kBareKeyCode) {
      throw UsageError(
          "a key is never an argument, since other users can see those: use --key-file");
    }
    const auto entry = std::ranges::find(command.options, code, code_of);
    if (entry == command.options.end()) refuse_option(command.options, argv[optind - 1]);
    if (entry->flag == Flag::output && std::string_view(optarg).starts_with("--")) {
      throw UsageError("--output needs a file's name, not the option " + printable(optarg));
    }
    const bool is_path = entry->values.kind == Values::Kind::files || entry->flag == Flag::exclude;
    if (entry->argument == "FILE" && *optarg == '\0') {
      throw UsageError(std::string("--") + entry->name + " needs a path, but its value is empty");
    }
    given_.emplace_back(entry->flag,
                        is_path ? paths_.emplace_back(os::as_path(optarg)).c_str() : optarg);
  }
  for (char* const operand : std::span(argv + optind, argv + argc)) {
    if (command.operands.kind != Values::Kind::files) {
      operands_.push_back(operand);
      continue;
    }
    for (std::string& path : os::expand(operand))
      operands_.push_back(paths_.emplace_back(std::move(path)).c_str());
  }
  if (!has(Flag::help)) check_operands();
}

void Arguments::check_operands() const {
  if (operands_.size() < command_.least_operands) {
    throw UsageError("missing operand; usage: manylane " + std::string(command_.name) + ' ' +
                     std::string(command_.usage));
  }
  if (operands_.size() > command_.most_operands) {
    throw UsageError("extra operand " + printable(operands_[command_.most_operands]));
  }
}

std::optional<Flag> Arguments::last_of(std::initializer_list<Flag> flags) const {
  std::optional<Flag> last;
  for (const auto& [flag, value] : given_) {
    if (std::ranges::find(flags, flag) != flags.end()) last = flag;
  }
  return last;
}

const char* Arguments::value(Flag flag, const char* otherwise) const {
  for (const auto& [given, value] : given_) {
    if (given == flag) otherwise = value;
  }
  return otherwise;
}

const char* Arguments::required(Flag flag) const {
  if (!has(flag)) throw UsageError(std::string(command_.name) + " needs " + name_of(flag));
  return value(flag);
}

size_t Arguments::number(Flag flag, size_t otherwise) const {
  const char* text = value(flag);
  if (text == nullptr) return otherwise;
  const char* end = text + std::strlen(text);
  size_t number = 0;
  const auto [stop, error] = std::from_chars(text, end, number);
  if (error == std::errc::result_out_of_range) throw UsageError(name_of(flag) + " is too large");
  if (error != std::errc() || stop != end) {
    throw UsageError(name_of(flag) + " needs a whole number, not '" + printable(text) + "'");
  }
  return number;
}

std::vector<const char*> Arguments::values(Flag flag) const {
  std::vector<const char*> values;
  for (const auto& [given, value] : given_) {
    if (given == flag) values.push_back(value);
  }
  return values;
}

double Arguments::quantity(Flag flag, std::span<const Unit> units,
                           std::string_view expected) const {
  const char* text = value(flag);
  if (text == nullptr) return 0;
  // from_chars would make every run of the command load libm. strtod also reads "1e3" and "inf".
  char* end = nullptr;
  const double number = std::strtod(text, &end);
  const bool is_plain = end == text + std::strspn(text, "0123456789.");
  const auto unit = std::ranges::find(units, std::string_view(end), &Unit::first);
  if (is_plain && number > 0 && unit != units.end()) return number * unit->second;
  throw UsageError(name_of(flag).append(" needs ").append(expected) + ", not '" + printable(text) +
                   "'");
}

void Arguments::refuse(std::initializer_list<Flag> flags, std::string_view reason) const {
  if (const std::optional<Flag> flag = last_of(flags)) {
    throw UsageError(name_of(*flag).append(" ").append(reason));
  }
}

std::span<const char* const> Arguments::operands_or_dash() const {
  static constexpr const char* kDash[] = {"-"};
  return operands_.empty() ? kDash : operands();
}

std::string Arguments::name_of(Flag flag) const {
  return std::string("--") + std::ranges::find(command_.options, flag, &Option::flag)->name;
}

}  // namespace cli
