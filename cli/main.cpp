#include <algorithm>
#include <cstring>

#include "manual.hpp"
#include "os/arguments.hpp"
#include "os/signals.hpp"
#include "session.hpp"

namespace cli {
namespace {

constexpr int kNoSuchCommand = 2;

const Command* find_command(std::string_view name) {
  const auto command = std::ranges::find(commands(), name, &Command::name);
  return command != commands().end() ? &*command : nullptr;
}

// A script that asks for JSON gets it even if the job cannot be done.
void print_error_as_json(int argc, char** argv, const std::string& message, Console& console) {
  const std::span<char*> words(argv, argc);
  const auto end = std::ranges::find(words, std::string_view("--"));
  if (std::find(words.begin(), end, std::string_view("--json")) == end) return;
  console.print(R"({"ok": false, "error": )" + json_string(message) + "}\n");
  console.flush();
}

int run_command(const Command& command, int argc, char** argv, Console& console) {
  try {
    const Arguments arguments(command, argc, argv);
    if (arguments.has(Flag::help)) {
      console.print(help_for(command));
      return 0;
    }
    Session session(arguments, console);
    return command.run(session);
  } catch (const UsageError& error) {
    console.complain(std::string(error.what()) + " (see 'manylane " + std::string(command.name) +
                     " --help')");
    print_error_as_json(argc, argv, error.what(), console);
    return command.failure_status;
  } catch (const manylane::Exception& error) {
    if (!os::is_interrupted()) print_error_as_json(argc, argv, error.what(), console);
    throw;
  }
}

int refuse_command(const std::string& name, Console& console) {
  // What follows an = may be a key.
  console.complain("unknown command '" + printable(name.substr(0, name.find('='))) +
                   "' (see 'manylane --help')");
  return kNoSuchCommand;
}

int run_without_command(int argc, char** argv, Console& console) {
  const std::string word = argc > 1 ? argv[1] : "";
  if (word == "--version" || word == "-V") {
    console.print(std::string("manylane ") + manylane_version() + '\n');
    return 0;
  }
  if (word == "--help" || word == "-h" || word == "help") {
    const Command* topic = argc > 2 ? find_command(argv[2]) : nullptr;
    if (argc > 2 && topic == nullptr) return refuse_command(argv[2], console);
    console.print(topic != nullptr ? help_for(*topic) : overview());
    return 0;
  }
  if (argc > 1) return refuse_command(word, console);
  console.complain("missing command\n\n" + overview());
  return kNoSuchCommand;
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  cli::os::hold_closed_streams();
  cli::os::ignore_file_size_signal();

  cli::Console console;
  int failure_status = 1;
  try {
    const cli::Command* command = argc > 1 ? cli::find_command(argv[1]) : nullptr;
    if (command != nullptr) failure_status = command->failure_status;
    cli::os::read_arguments(argc, argv);  // which may fail, so only now that the status is known
    const int status = command != nullptr ? cli::run_command(*command, argc - 1, argv + 1, console)
                                          : cli::run_without_command(argc, argv, console);
    console.close();
    cli::os::raise_deferred_interrupt();
    if (console.write_error() == 0) return status;
  } catch (const std::bad_alloc&) {
    console.complain("out of memory");
  } catch (const std::exception& error) {
    console.flush();
    cli::os::raise_deferred_interrupt();
    // After a failed write, the error is only that the work was cancelled.
    if (console.write_error() == 0) console.complain(error.what());
  }
  if (console.write_error() != 0) {
    console.complain("write error: ", std::strerror(console.write_error()));
  }
  return failure_status;
}
