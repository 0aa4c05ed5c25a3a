// How much of the host this process may use.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace subtexel::detail {

/// The threads of a context that was not given a number: one for each core that the process may run
/// on, but no more than its CPU quota or $OMP_NUM_THREADS allow.
int default_threads();

/// The machine's memory, or the process's limit if that is lower.
std::size_t host_memory_bytes();

/// The tightest limits of the process's control group and of those above it, in cgroup v1 or v2.
struct GroupLimits {
  std::optional<double> cores;
  std::optional<double> memory_bytes;
};

/// `root` is put before /proc and /sys.
GroupLimits group_limits(const std::string& root = "");

}  // namespace subtexel::detail
