// manylane sum, when it writes a list.
#include <algorithm>
#include <cctype>

#include "session.hpp"

namespace cli {
namespace {

// As in cksum, "sha3" takes its size from --length.
std::string algorithm_name(const Arguments& arguments, size_t length) {
  const char* name = arguments.value(Flag::algorithm, "sha3");
  const auto in_lower_case = [](unsigned char letter) { return std::tolower(letter); };
  if (!std::ranges::equal(std::string_view(name), std::string_view("sha3"), {}, in_lower_case))
    return name;
  if (length == 0) return "sha3-256";
  if (length != 28 && length != 32 && length != 48 && length != 64) {
    throw UsageError("SHA-3 has 224, 256, 384 or 512 bits; shake256 has any length");
  }
  return "sha3-" + std::to_string(8 * length);
}

unsigned line_flags(const Arguments& arguments) {
  const auto flag_if = [](bool condition, unsigned flag) { return condition ? flag : 0; };
  return flag_if(arguments.last_of({Flag::tag, Flag::untagged}) == Flag::tag,
                 MANYLANE_LIST_TAGGED) |
         flag_if(arguments.last_of({Flag::binary, Flag::text}) == Flag::binary,
                 MANYLANE_LIST_BINARY) |
         flag_if(arguments.has(Flag::base64), MANYLANE_LIST_BASE64) |
         flag_if(arguments.has(Flag::zero), MANYLANE_LIST_ZERO) |
         flag_if(os::is_terminal(os::kOutput), MANYLANE_LIST_PRINTABLE);
}

// The file that standard output goes to. After "sum -r . > list", its line could never be right.
class OwnOutput {
 public:
  [[nodiscard]] bool is_at(std::string_view path) const {
    return path.substr(path.rfind('/') + 1) == name_ && !is_dash(path) &&
           os::identify(path.data()) == os::identify(os::kOutput);
  }

 private:
  std::string name_ = os::output_file_name();  // spares a stat for every other file
};

struct Writer {
  Console& console;
  const manylane::Algorithm& algorithm;
  unsigned flags;
  bool is_raw;
  std::span<const char* const> operands;
  OwnOutput own_output{};
  bool has_failed = false;

  void write(const manylane_file_result& file) {
    const auto names_it = [&](std::string_view operand) { return operand == file.path; };
    if (own_output.is_at(file.path) && std::ranges::none_of(operands, names_it)) return;
    if (file.status != MANYLANE_OK) {
      has_failed = true;
      console.complain(file.message);
    } else if (is_raw) {
      console.print({reinterpret_cast<const char*>(file.digest), file.digest_size});
    } else {
      console.print(view(make_bytes(manylane_list_line, algorithm.get(), file.digest,
                                    file.digest_size, file.path, flags)));
    }
  }
};

}  // namespace

int run_sum(Session& session) {
  const Arguments& arguments = session.arguments;
  const std::span<const char* const> paths = arguments.operands_or_dash();
  for (const char* path : paths) session.will_read(path);
  session.will_write("-");
  if (arguments.has(Flag::check)) return run_check(session);

  arguments.refuse({Flag::ignore_malformed, Flag::ignore_missing, Flag::quiet, Flag::status,
                    Flag::strict, Flag::warn},
                   "is meaningful only when checking, with -c");
  if (!arguments.has(Flag::recursive)) arguments.refuse({Flag::links}, "goes only with -r");
  if (arguments.has(Flag::raw)) {
    arguments.refuse({Flag::base64, Flag::recursive}, "does not go with --raw");
    if (paths.size() > 1) throw UsageError("--raw takes one file");
  }

  const manylane_parameters parameters = session.hash_parameters();
  const manylane::Algorithm algorithm(algorithm_name(arguments, parameters.length), parameters);
  if ((algorithm.traits() & MANYLANE_TRAIT_KEYED) != 0 && !arguments.has(Flag::key_file)) {
    throw UsageError(std::string(algorithm.name()) + " needs --key-file");
  }

  Writer writer{session.console, algorithm, line_flags(arguments), arguments.has(Flag::raw), paths};
  const auto on_result = [](void* user, const manylane_file_result* file) {
    static_cast<Writer*>(user)->write(*file);
    return static_cast<Writer*>(user)->console.write_error();
  };
  const unsigned flags = MANYLANE_FILES_DASH_IS_STDIN |
                         (arguments.has(Flag::recursive) ? MANYLANE_FILES_RECURSIVE : 0);
  manylane::check(manylane_hash_files(algorithm.get(), paths.data(), paths.size(), flags, on_result,
                                      &writer, session.options.get()));
  return writer.has_failed ? 1 : 0;
}

}  // namespace cli
