// manylane info and manylane selftest.
#include "session.hpp"

namespace cli {
namespace {

constexpr size_t kLabelWidth = 14;

struct Machine {
  std::vector<std::string> backends;
  std::vector<std::pair<std::string, std::string>> unavailable;  // each with the reason
  std::vector<const manylane_gpu*> gpus;
};

// A lack of memory says nothing about what the machine offers.
bool is_offered(manylane_status status) {
  if (status == MANYLANE_ERROR_MEMORY) manylane::check(status);
  return status == MANYLANE_OK;
}

Machine inspect_machine() {
  Machine machine;
  for (const std::string& name : all_names(manylane_backend_list)) {
    if (is_offered(manylane_backend_check(name.c_str()))) {
      machine.backends.push_back(name);
    } else {
      machine.unavailable.emplace_back(name, manylane_last_error());
    }
  }
  const manylane_gpu* gpu = nullptr;
  while (is_offered(manylane_gpu_info(machine.gpus.size(), &gpu)) && gpu != nullptr) {
    machine.gpus.push_back(gpu);
  }
  return machine;
}

std::string as_text(const Machine& machine) {
  const auto row = [](std::string_view label, std::string_view value) {
    return padded(label, kLabelWidth) + wrapped(value, kLabelWidth);
  };
  std::string text = row("version", manylane_version()) +
                     row("back ends", joined(machine.backends, " ")) +
                     row("best CPU", manylane_cpu_backend()) +
                     row("threads", std::to_string(manylane_default_threads()));
  for (const manylane_gpu* gpu : machine.gpus) {
    text += row("cuda:" + std::to_string(gpu->device),
                gpu->name +
                    formatted(", compute capability %d.%d, %d multiprocessors, ",
                              gpu->compute_major, gpu->compute_minor, gpu->multiprocessors) +
                    size_in_words(static_cast<double>(gpu->memory_size)));
  }
  for (const auto& [name, reason] : machine.unavailable) text += row("no " + name, reason);
  return text + row("algorithms", joined(all_names(manylane_algorithm_list), " "));
}

std::string json_list(std::vector<std::string> names) {
  for (std::string& name : names) name = json_string(name);
  return '[' + joined(names, ", ") + ']';
}

std::string as_json(const Machine& machine) {
  std::vector<std::string> unavailable;
  for (const auto& [name, reason] : machine.unavailable) {
    unavailable.push_back(json_string(name) + ": " + json_string(reason));
  }
  std::vector<std::string> gpus;
  for (const manylane_gpu* gpu : machine.gpus) {
    gpus.push_back(R"({"name": )" + json_string(gpu->name) +
                   formatted(R"(, "device": %d, "compute_capability": "%d.%d")", gpu->device,
                             gpu->compute_major, gpu->compute_minor) +
                   R"(, "multiprocessors": )" + std::to_string(gpu->multiprocessors) +
                   R"(, "memory_size": )" + std::to_string(gpu->memory_size) + '}');
  }
  return R"({"version": )" + json_string(manylane_version()) +              //
         R"(, "backends": )" + json_list(machine.backends) +                //
         R"(, "cpu": )" + json_string(manylane_cpu_backend()) +             //
         R"(, "threads": )" + std::to_string(manylane_default_threads()) +  //
         R"(, "gpus": [)" + joined(gpus, ", ") + ']' +                      //
         R"(, "unavailable": {)" + joined(unavailable, ", ") + '}' +        //
         R"(, "algorithms": )" + json_list(all_names(manylane_algorithm_list)) + "}\n";
}

}  // namespace

int run_info(Session& session) {
  const Machine machine = inspect_machine();
  session.console.print(session.arguments.has(Flag::json) ? as_json(machine) : as_text(machine));
  return 0;
}

int run_selftest(Session& session) {
  const char* named = session.arguments.value(Flag::backend);
  const Machine machine = named != nullptr ? Machine{{named}} : inspect_machine();
  session.console.never_show_progress();
  bool passed = true;
  for (const std::string& name : machine.backends) {
    const bool ok = manylane_selftest(session.options.backend(name).get()) == MANYLANE_OK;
    session.console.print(padded(name, kLabelWidth) +
                          (ok ? "ok" : std::string("FAILED: ") + manylane_last_error()) + '\n');
    session.console.flush();
    passed = passed && ok;
  }
  for (const auto& [name, reason] : machine.unavailable) {
    session.console.print(padded(name, kLabelWidth) + "skipped: " + reason + '\n');
  }
  return passed ? 0 : 1;
}

}  // namespace cli
