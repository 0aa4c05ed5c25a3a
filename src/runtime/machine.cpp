#include "runtime/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>

namespace subtexel::detail {
namespace {

// A file of a group without a limit holds "max" or -1.
void tighten(std::optional<double>& limit, bool was_read, double value) {
  if (was_read && value > 0) limit = std::min(limit.value_or(value), value);
}

// Version 2 has a quota and its period in one file, and version 1 in two.
void read_group(const std::string& folder, GroupLimits& limits) {
  double quota = 0;
  double period = 0;
  const bool has_quota = std::ifstream(folder + "/cpu.max") >> quota >> period ||
                         (std::ifstream(folder + "/cpu.cfs_quota_us") >> quota &&
                          std::ifstream(folder + "/cpu.cfs_period_us") >> period);
  tighten(limits.cores, has_quota, has_quota ? quota / period : 0);
  double bytes = 0;
  const bool has_bytes = std::ifstream(folder + "/memory.max") >> bytes ||
                         std::ifstream(folder + "/memory.limit_in_bytes") >> bytes;
  tighten(limits.memory_bytes, has_bytes, bytes);
}

}  // namespace

// Each line is "number:controllers:group", and has no controllers in version 2. A container may see
// its own group at the top of the mount, which the walk upwards reaches too.
GroupLimits group_limits(const std::string& root) {
  GroupLimits limits;
  const std::string mounts = root + "/sys/fs/cgroup/";
  std::ifstream lines(root + "/proc/self/cgroup");
  for (std::string number, controllers, group; std::getline(lines, number, ':') &&
                                               std::getline(lines, controllers, ':') &&
                                               std::getline(lines, group);) {
    const std::string mount = mounts + controllers;
    for (; group.size() > 1; group.erase(std::min(group.rfind('/'), group.size() - 1)))
      read_group(mount + group, limits);
    read_group(mount, limits);
  }
  return limits;
}

int default_threads() {
  cpu_set_t cores;
  double most = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  most = std::min(most, std::ceil(group_limits().cores.value_or(most)));
  // The variable may be a list, whose first number is for the outermost level.
  const char* variable = std::getenv("OMP_NUM_THREADS");
  const long asked = variable == nullptr ? 0 : std::strtol(variable, nullptr, 10);
  return static_cast<int>(asked > 0 ? std::min(most, static_cast<double>(asked)) : most);
}

std::size_t host_memory_bytes() {
  const auto physical = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return static_cast<std::size_t>(
      std::min(physical, group_limits().memory_bytes.value_or(physical)));
}

}  // namespace subtexel::detail
