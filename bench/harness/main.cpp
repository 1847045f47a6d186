// The command line of every benchmark program, and the loop that outlives a failing row.
#include <getopt.h>
#include <manylane/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>

#include "harness/process.hpp"
#include "harness/report.hpp"
#include "harness/timing.hpp"

namespace manylane::bench {
namespace {

std::map<std::string, const Command*>& commands() {
  static std::map<std::string, const Command*> by_name;
  return by_name;
}

// What a worker process leaves for the next one, and for the parent.
struct Progress {
  using Text = std::array<char, 256>;
  size_t rows_started;
  size_t rows_reported;
  size_t failures;
  bool in_row;
  bool finished;
  Text command, row, gpu;
};

void copy(Progress::Text& to, const std::string& text) {
  to[text.copy(to.data(), to.size() - 1)] = '\0';
}

class Runner final : public Session {
 public:
  explicit Runner(Settings settings) : settings_(std::move(settings)), report_(settings_) {}

  // A fault in a GPU kernel spoils its whole process, so rows run in a child that can be replaced.
  int run() {
    while (!progress_.finished) {
      const int status = wait_for(start_child([&] { work(); }));
      if (status == 0) continue;
      if (!progress_.in_row) throw std::runtime_error("stopped between two rows");
      if (status == -SIGALRM) {
        fail("still running at the time limit");
      } else {
        fail(status < 0 ? strsignal(-status) : "exit status " + std::to_string(status));
      }
    }
    report_.finish(progress_.gpu.data());
    if (progress_.rows_started == 0) throw std::runtime_error("no row matches --only");
    return progress_.failures == 0 ? 0 : 1;
  }

  [[nodiscard]] const Settings& settings() const override { return settings_; }

  void row(const std::string& name, const std::function<Figures()>& measure) override {
    const auto matches = [&](const std::string& text) { return name.find(text) != name.npos; };
    if (!settings_.only.empty() && std::ranges::none_of(settings_.only, matches)) return;
    if (++rows_seen_ <= progress_.rows_started) return;
    progress_.rows_started = rows_seen_;
    progress_.in_row = true;
    copy(progress_.row, name);
    try {
      set_alarm();
      const Figures figures = measure();
      alarm(0);
      if (figures.empty()) throw Skip{"nothing to measure on this machine"};
      report_.add(progress_.command.data(), name, figures, end_row());
    } catch (const Skip& skip) {
      report_problem("skipped", skip.reason);
    } catch (const std::exception& error) {
      fail(error.what());
      if (gpu_usable_ != nullptr && !gpu_usable_()) _exit(0);
    }
  }

  void use_gpu(const std::string& name, bool (*usable)()) override {
    copy(progress_.gpu, name);
    gpu_usable_ = usable;
  }

 private:
  void work() {
    for (const std::string& name : settings_.commands) {
      copy(progress_.command, name);
      commands().at(name)->run(*this);
    }
    progress_.finished = true;
  }

  void set_alarm() const {
    if (settings_.time_limit == 0) return;
    const double left = settings_.time_limit - (now() - start_);
    if (left <= 0) throw Skip{"past the time limit"};
    alarm(static_cast<unsigned>(left) + 2);
  }

  // True for the first row to be reported.
  bool end_row() {
    progress_.in_row = false;
    return progress_.rows_reported++ == 0;
  }

  void report_problem(const std::string& outcome, const std::string& reason) {
    alarm(0);
    report_.add_problem(progress_.command.data(), progress_.row.data(), outcome, reason, end_row());
  }

  void fail(const std::string& reason) {
    ++progress_.failures;
    report_problem("failed", reason);
  }

  Settings settings_;
  Report report_;
  std::shared_ptr<uint8_t> memory_ = shared_memory(sizeof(Progress));
  Progress& progress_ = *new (memory_.get()) Progress{};
  double start_ = now();
  size_t rows_seen_ = 0;
  bool (*gpu_usable_)() = nullptr;
};

void print_help(const char* program) {
  std::printf(
      "Usage: %s [OPTION]... [COMMAND]...\n"
      "Runs the commands, or all of them. Exits with 1 if a row fails or gives a wrong output.\n\n"
      "  --only TEXT           only rows whose name holds TEXT; may be repeated\n"
      "  --peer PATH           a peer's shared object, or a folder of them; may be repeated\n"
      "  --backend NAME        the CPU back end to time (default: cpu)\n"
      "  --patience FACTOR     time each row so many times as long, on a busy machine\n"
      "  --json                print JSON in place of the table\n"
      "  --save FILE           also write the JSON to FILE\n"
      "  --time-limit SECONDS  skip the rows that have not started by then\n\n"
      "Commands:\n",
      program);
  for (const auto& [name, command] : commands()) {
    std::printf("  %-21s %s\n", name.c_str(), command->summary);
  }
}

unsigned parse_count(const char* text, const char* complaint) {
  char* end = nullptr;
  const long count = std::strtol(text, &end, 10);
  if (*end != '\0' || count < 1 || count > 86400) throw std::runtime_error(complaint);
  return static_cast<unsigned>(count);
}

// Nothing if the user only asked for help.
std::optional<Settings> parse(int argc, char** argv) {
  static constexpr option kOptions[] = {{"only", required_argument, nullptr, 'o'},
                                        {"peer", required_argument, nullptr, 'p'},
                                        {"backend", required_argument, nullptr, 'b'},
                                        {"json", no_argument, nullptr, 'j'},
                                        {"save", required_argument, nullptr, 's'},
                                        {"time-limit", required_argument, nullptr, 't'},
                                        {"patience", required_argument, nullptr, 'f'},
                                        {"help", no_argument, nullptr, 'h'},
                                        {}};
  Settings settings;
  for (int code = 0; (code = getopt_long(argc, argv, "h", kOptions, nullptr)) != -1;) {
    switch (code) {
      case 'o': settings.only.emplace_back(optarg); break;
      case 'p': settings.peers.emplace_back(optarg); break;
      case 'b': settings.backend = optarg; break;
      case 'j': settings.json = true; break;
      case 's': settings.save_path = optarg; break;
      case 't':
        settings.time_limit = parse_count(optarg, "--time-limit needs 1 to 86400 seconds");
        break;
      case 'f': set_patience(parse_count(optarg, "--patience needs a factor of 1 to 86400")); break;
      case 'h': print_help(argv[0]); return {};
      default: throw std::runtime_error("try --help");
    }
  }
  settings.commands.assign(argv + optind, argv + argc);
  for (const std::string& name : settings.commands) {
    if (!commands().contains(name))
      throw std::runtime_error(name + ": no such command; try --help");
  }
  if (settings.commands.empty()) {
    for (const auto& entry : commands()) settings.commands.push_back(entry.first);
  }
  if (settings.backend.starts_with("cuda") || settings.backend == "hybrid") {
    throw std::runtime_error("--backend takes a CPU back end; manylane_bench_gpu times the GPU");
  }
  if (manylane_backend_check(settings.backend.c_str()) != MANYLANE_OK) {
    throw std::runtime_error(manylane_last_error());
  }
  return settings;
}

}  // namespace

Command::Command(const char* name, const char* summary, void (*run)(Session&))
    : name(name), summary(summary), run(run) {
  commands()[name] = this;
}

}  // namespace manylane::bench

int main(int argc, char** argv) {
  try {
    const auto settings = manylane::bench::parse(argc, argv);
    return settings ? manylane::bench::Runner(*settings).run() : 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 2;
  }
}
