#include "os/cpu_quota.hpp"

#include <map>

#include "tests/support/testing.hpp"

namespace manylane::test {
namespace {

size_t cores_given(const std::map<std::string, std::string>& files) {
  TemporaryFolder root;
  for (const auto& [name, text] : files) root.write(name.substr(1), text);
  return os::cgroup_cores(root.path());
}

TEST(CpuQuota, IsTheTightestOnTheWayUpRoundedUp) {
  EXPECT_EQ(cores_given({{"/proc/self/cgroup", "0::/pod/app\n"},
                         {"/sys/fs/cgroup/pod/app/cpu.max", "800000 100000\n"},
                         {"/sys/fs/cgroup/pod/cpu.max", "250000 100000\n"},
                         {"/sys/fs/cgroup/cpu.max", "max 100000\n"}}),
            3U);
}

TEST(CpuQuota, IsFoundInAVersion1ContainerThatSeesTheHostsPath) {
  EXPECT_EQ(cores_given({{"/proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/1f\n"},
                         {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n"},
                         {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            1U);
}

TEST(CpuQuota, IsAbsentWhenUnlimitedOrUnreadable) {
  EXPECT_EQ(cores_given({}), 0U);
  EXPECT_EQ(cores_given({{"/proc/self/cgroup", "rubbish\n4:cpu:/\n"},
                         {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                         {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            0U);
}

}  // namespace
}  // namespace manylane::test
