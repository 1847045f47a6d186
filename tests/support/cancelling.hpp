#pragma once

#include <thread>

#include "tests/support/testing.hpp"

namespace manylane::test {

// The first report of progress cancels the call, and notes its thread.
inline TestOptions cancelling_options(std::thread::id& reporter) {
  TestOptions options("cpu", 3);
  const auto cancel = [](void* user, const manylane_progress* /*progress*/) {
    *static_cast<std::thread::id*>(user) = std::this_thread::get_id();
    return 1;
  };
  require_ok(manylane_options_set_progress(options, cancel, &reporter));
  return options;
}

}  // namespace manylane::test
