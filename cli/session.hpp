// What a subcommand works with.
#pragma once

#include "arguments.hpp"
#include "console.hpp"
#include "formatting.hpp"
#include "os/streams.hpp"

namespace cli {

inline bool is_dash(std::string_view operand) { return operand == "-"; }

// The file that an operand leads to. "-" stands for `stream`.
inline std::optional<os::FileId> file_of(const char* operand, os::Stream stream) {
  return is_dash(operand) ? os::identify(stream) : os::identify(operand);
}

class Session {
 public:
  // Applies the options that the library's options stand for, and reads --key-file.
  Session(const Arguments& arguments, Console& console);

  // Its data is null without --key-file.
  [[nodiscard]] manylane_span key() const;

  // The key, --custom, and --length in bytes.
  [[nodiscard]] manylane_parameters hash_parameters() const;

  // Both take "-" for the standard stream, and refuse the slips that would succeed but lose the key
  // or read nothing. The first also keeps the bar from writing over what someone is typing.
  void will_read(const char* operand);
  void will_write(const char* operand) const;

  const Arguments& arguments;
  Console& console;
  manylane::Options options;

 private:
  Bytes key_;
  std::optional<os::FileId> key_file_;
};

}  // namespace cli
