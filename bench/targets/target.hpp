// Targets that depend on the processor.
#pragma once

#include <manylane/core.h>

#include <optional>
#include <string>

#include "harness/session.hpp"

namespace manylane::bench {

// The least ratio to the fastest peer when the back end is `avx2` or `avx512`.
struct Target {
  std::optional<double> avx2;
  std::optional<double> avx512;

  [[nodiscard]] std::optional<double> here(const Settings& settings) const {
    const std::string backend =
        settings.backend == "cpu" ? manylane_cpu_backend() : settings.backend;
    if (backend == "avx2") return avx2;
    if (backend == "avx512") return avx512;
    return {};
  }
};

}  // namespace manylane::bench
