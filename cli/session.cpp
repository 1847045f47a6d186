#include "session.hpp"

#include "os/signals.hpp"

namespace cli {
namespace {

unsigned links_flag(std::string_view choice) {
  if (choice == "keep") return MANYLANE_LINKS_KEEP;
  if (choice == "follow") return MANYLANE_LINKS_FOLLOW;
  throw UsageError("--links takes keep or follow, not '" + printable(std::string(choice)) + "'");
}

}  // namespace

Session::Session(const Arguments& arguments, Console& console)
    : arguments(arguments), console(console) {
  options.threads(arguments.number(Flag::threads)).progress(Console::tick, &console);
  options.flags(MANYLANE_MAP_FILES | (arguments.has(Flag::force) ? MANYLANE_FORCE : 0) |
                (arguments.has(Flag::dry_run) ? MANYLANE_DRY_RUN : 0) |
                (arguments.has(Flag::salvage) ? MANYLANE_SALVAGE : 0) |
                (arguments.has(Flag::cached) ? MANYLANE_CACHED : 0) |
                (arguments.has(Flag::links) ? links_flag(arguments.value(Flag::links)) : 0));
  if (const char* name = arguments.value(Flag::backend)) options.backend(name);
  if (const char* path = arguments.value(Flag::key_file)) {
    key_ = make_bytes(manylane_key_file_read, path);
    key_file_ = os::identify(path);
  }
}

manylane_span Session::key() const {
  if (!key_) return {};
  return manylane::Input(view(key_));
}

manylane_parameters Session::hash_parameters() const {
  const size_t bits = arguments.number(Flag::length);
  if (bits % 8 != 0) throw UsageError("--length counts bits, and must be a multiple of 8");
  manylane_parameters parameters{.length = bits / 8, .key = key()};
  if (const char* custom = arguments.value(Flag::custom)) {
    parameters.custom = manylane::Input(custom);
  }
  return parameters;
}

void Session::will_read(const char* operand) {
  if (is_dash(operand) && os::is_terminal(os::kInput)) console.never_show_progress();
  if (key_file_ && key_file_->is_pipe && file_of(operand, os::kInput) == key_file_) {
    throw UsageError("the key and the input cannot come from the same pipe");
  }
}

void Session::will_write(const char* operand) const {
  if (key_file_ && key_file_->is_regular && file_of(operand, os::kOutput) == key_file_) {
    throw UsageError("the output is the key file, and writing it would destroy the key");
  }
  if (!is_dash(operand)) os::defer_interrupts();
}

}  // namespace cli
