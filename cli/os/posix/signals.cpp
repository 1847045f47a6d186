#include "os/signals.hpp"

#include <csignal>
#include <initializer_list>

namespace cli::os {
namespace {

volatile std::sig_atomic_t noted_signal = 0;

}  // namespace

void ignore_file_size_signal() { std::signal(SIGXFSZ, SIG_IGN); }

void defer_interrupts() {
  struct sigaction noting {};
  noting.sa_handler = [](int number) { noted_signal = number; };
  noting.sa_flags = SA_RESETHAND;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    // Under nohup, a signal is to stay ignored.
    if (sigaction(number, nullptr, &before) == 0 && before.sa_handler == SIG_DFL) {
      sigaction(number, &noting, nullptr);
    }
  }
}

bool is_interrupted() { return noted_signal != 0; }

void raise_deferred_interrupt() {
  if (is_interrupted()) std::raise(noted_signal);
}

}  // namespace cli::os
