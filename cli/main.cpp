#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "manual.hpp"
#include "session.hpp"

namespace cli {
namespace {

constexpr int kNoSuchCommand = 2;

// A file must not take the number of a closed standard stream, and with it that stream's output.
// The stand-in is opened the wrong way round, so that using it fails as it would have.
void hold_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

const Command* find_command(std::string_view name) {
  const auto command = std::ranges::find(commands(), name, &Command::name);
  return command != commands().end() ? &*command : nullptr;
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
    return command.failure_status;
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
  cli::hold_closed_streams();
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then an error like a full disk

  cli::Console console;
  int failure_status = 1;
  try {
    const cli::Command* command = argc > 1 ? cli::find_command(argv[1]) : nullptr;
    if (command != nullptr) failure_status = command->failure_status;
    const int status = command != nullptr ? cli::run_command(*command, argc - 1, argv + 1, console)
                                          : cli::run_without_command(argc, argv, console);
    console.flush();
    if (console.write_error() == 0) return status;
  } catch (const std::bad_alloc&) {
    console.complain("out of memory");
  } catch (const std::exception& error) {
    // After a failed write, the error is only that the work was cancelled.
    if (console.write_error() == 0) console.complain(error.what());
  }
  if (console.write_error() != 0) {
    console.complain("write error: ", std::strerror(console.write_error()));
  }
  return failure_status;
}
