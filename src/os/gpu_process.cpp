#include "os/gpu_process.hpp"

#include <atomic>

#include "os/thread.hpp"
#include "support/error.hpp"

namespace manylane::gpu {
namespace {

std::atomic<bool> watches_forks = false;
std::atomic<int> threads_starting = 0;
std::atomic<bool> has_started = false;
std::atomic<bool> was_forked = false;

}  // namespace

Starting::Starting() {
  if (!watches_forks) {
    os::on_fork_in_child([] { was_forked = was_forked || has_started || threads_starting != 0; });
    watches_forks = true;
  }
  ++threads_starting;
}

Starting::~Starting() { --threads_starting; }

void note_started() noexcept { has_started = true; }

bool started() noexcept { return has_started && !was_forked; }

bool forked() noexcept { return was_forked; }

void refuse_if_forked() {
  if (!was_forked) return;
  throw Error(MANYLANE_ERROR_GPU_FORKED,
              "cuda: this process was forked after CUDA had started, so it cannot use the GPU; "
              "spawn the process instead, or use the back end \"cpu\"");
}

}  // namespace manylane::gpu
