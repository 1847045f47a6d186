#include "os/signals.hpp"

#include <atomic>

#include "os/windows/windows.hpp"

namespace cli::os {
namespace {

std::atomic<bool> was_interrupted = false;

// It runs on a thread of its own. When the window is closed, the command ends as this returns.
BOOL WINAPI note_interrupt(DWORD event) {
  if (was_interrupted.exchange(true)) return FALSE;
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

void ignore_file_size_signal() {}

void defer_interrupts() {
  [[maybe_unused]] static const BOOL is_installed = SetConsoleCtrlHandler(note_interrupt, TRUE);
}

bool is_interrupted() { return was_interrupted; }

void raise_deferred_interrupt() {
  if (is_interrupted()) ExitProcess(CONTROL_C_EXIT);
}

}  // namespace cli::os
