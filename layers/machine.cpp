#include "layers/machine.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <map>
#include <sstream>
#include <vector>

namespace layer_bench {
namespace {

using std::filesystem::path;

// The rest of the first line that starts with `start`.
std::string line_after(const path& file, std::string_view start = "") {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(start)) return line.substr(start.size());
  }
  return "";
}

// Nothing for a missing file, or for "max".
std::optional<std::int64_t> number_after(const path& file, std::string_view start = "") {
  std::int64_t number = 0;
  if (std::istringstream(line_after(file, start)) >> number) return number;
  return std::nullopt;
}

// The process's version 2 control group and those above it, all of whose limits apply.
std::vector<path> control_groups(const path& root) {
  std::vector<path> groups{root / "sys/fs/cgroup"};
  for (const path& step : path(line_after(root / "proc/self/cgroup", "0::")).relative_path()) {
    groups.push_back(groups.back() / step);
  }
  return groups;
}

}  // namespace

std::string processor_name(const path& root) {
  const std::string field = line_after(root / "proc/cpuinfo", "model name");
  const std::size_t start = field.find_first_not_of(" \t:");
  return start == std::string::npos ? "unknown CPU" : field.substr(start);
}

std::int64_t last_level_cache_bytes(const path& root) {
  std::map<std::int64_t, std::map<std::string, std::int64_t>> by_level_and_sharers;
  std::error_code ignored;
  for (const auto& core :
       std::filesystem::directory_iterator(root / "sys/devices/system/cpu", ignored)) {
    for (const auto& cache : std::filesystem::directory_iterator(core.path() / "cache", ignored)) {
      const auto level = number_after(cache.path() / "level");
      const auto kibibytes = number_after(cache.path() / "size");
      if (!level || !kibibytes) continue;
      by_level_and_sharers[*level][line_after(cache.path() / "shared_cpu_list")] =
          *kibibytes * 1024;
    }
  }
  if (by_level_and_sharers.empty()) return 0;
  std::int64_t total = 0;
  for (const auto& [sharers, bytes] : by_level_and_sharers.rbegin()->second) total += bytes;
  return total;
}

std::optional<int> core_quota(const path& root) {
  const path version1 = root / "sys/fs/cgroup/cpu";
  std::vector<std::string> limits{line_after(version1 / "cpu.cfs_quota_us") + " " +
                                  line_after(version1 / "cpu.cfs_period_us")};
  for (const path& group : control_groups(root)) limits.push_back(line_after(group / "cpu.max"));

  std::optional<int> tightest;
  for (const std::string& limit : limits) {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    std::istringstream(limit) >> quota >> period;
    if (quota <= 0 || period <= 0) continue;
    const int cores = std::max(1, static_cast<int>(quota / period));
    tightest = std::min(cores, tightest.value_or(cores));
  }
  return tightest;
}

std::int64_t available_memory(const path& root) {
  const auto kibibytes = number_after(root / "proc/meminfo", "MemAvailable:");
  std::int64_t available = kibibytes ? *kibibytes * 1024 : std::numeric_limits<std::int64_t>::max();
  // Only anonymous memory counts against a limit: the kernel drops cached files to make room.
  const auto apply_limit = [&](const path& limit_file, std::string_view in_use) {
    if (const auto limit = number_after(limit_file)) {
      const auto used = number_after(limit_file.parent_path() / "memory.stat", in_use);
      available = std::min(available, *limit - used.value_or(0));
    }
  };
  apply_limit(root / "sys/fs/cgroup/memory/memory.limit_in_bytes", "total_rss ");
  for (const path& group : control_groups(root)) apply_limit(group / "memory.max", "anon ");
  return available;
}

}  // namespace layer_bench
