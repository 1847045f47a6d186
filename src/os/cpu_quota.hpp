// The share of the processor that a container is allowed.
#pragma once

#include <cstddef>
#include <string>

namespace manylane::os {

// The tightest CPU quota on this process's cgroup (v1 or v2) and those above it, in cores, rounded
// up. 0 if there is none. `root` goes before /proc and /sys.
size_t cgroup_cores(const std::string& root = "");

}  // namespace manylane::os
