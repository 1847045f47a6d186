#include "os/cpu_quota.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "support/inline.hpp"

namespace manylane::os {
namespace {

// Empty if the file cannot be read.
std::string read_small_file(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  std::array<char, 8192> text;
  const ssize_t size = read(descriptor, text.data(), text.size());
  close(descriptor);
  return {text.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

// "quota period", where no quota is "max" (v2) or "-1" (v1).
size_t parse_cores(const std::string& text) {
  char* rest = nullptr;
  const long long quota = std::strtoll(text.c_str(), &rest, 10);
  const long long period = std::strtoll(rest, nullptr, 10);
  return quota > 0 && period > 0 ? divide_up(quota, period) : 0;
}

size_t cores_of_group(const std::string& folder, bool version2) {
  if (version2) return parse_cores(read_small_file(folder + "/cpu.max"));
  return parse_cores(read_small_file(folder + "/cpu.cfs_quota_us") + " " +
                     read_small_file(folder + "/cpu.cfs_period_us"));
}

}  // namespace

size_t cgroup_cores(const std::string& root) {
  const std::string groups = read_small_file(root + "/proc/self/cgroup");
  size_t tightest = 0;
  for (std::string_view rest = groups; !rest.empty();) {
    // A line is "id:controllers:path".
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string_view::npos) continue;
    const std::string controllers(line.substr(first + 1, second - first - 1));
    const bool version2 = controllers.empty();
    if (!version2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;

    // A container may see the host's path, and have its own group mounted as the top.
    const std::string mount = root + (version2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    std::string path(line.substr(second + 1));
    if (path == "/") path.clear();
    while (true) {
      const size_t cores = cores_of_group(mount + path, version2);
      if (cores != 0 && (tightest == 0 || cores < tightest)) tightest = cores;
      const size_t slash = path.rfind('/');
      if (slash == std::string::npos) break;
      path.resize(slash);
    }
  }
  return tightest;
}

}  // namespace manylane::os
