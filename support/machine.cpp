#include "support/machine.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <map>
#include <sstream>
#include <vector>

#include "support/text.h"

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

bool lists(const std::string& commas, const std::string& word) {
  return std::ranges::count(parts_of(commas, ','), word) != 0;
}

// Where a hierarchy of control groups is mounted, and which of its groups is seen there. A version
// 1 hierarchy goes by one of its controllers, and version 2's by none.
std::pair<path, path> mount_of(const path& root, const std::string& controller) {
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const std::vector<std::string> fields = parts_of(line, ' ');
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (controller.empty() ? type == "cgroup2"
                           : type == "cgroup" && lists(fields.back(), controller)) {
      return {root / path(fields[4]).relative_path(), fields[3]};
    }
  }
  return {root / "sys/fs/cgroup" / controller, "/"};
}

// The folders of the process's own group and of those above it, all of whose limits apply.
std::vector<path> control_groups(const path& root, const std::string& controller) {
  const auto [mount, mounted_group] = mount_of(root, controller);
  std::vector<path> groups{mount};
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(memberships, id, ':') &&
                                           std::getline(memberships, controllers, ':') &&
                                           std::getline(memberships, group);) {
    if (controllers != controller && !lists(controllers, controller)) continue;
    for (const path& step : path(group).lexically_relative(mounted_group)) {
      if (step == "..") break;
      groups.push_back(groups.back() / step);
    }
  }
  return groups;
}

// Each cache's bytes, under the list of the CPUs that share it.
using CachesByLevel = std::map<std::int64_t, std::map<std::string, std::int64_t>>;

CachesByLevel caches_of(const path& root) {
  CachesByLevel caches;
  std::error_code ignored;
  for (const auto& core :
       std::filesystem::directory_iterator(root / "sys/devices/system/cpu", ignored)) {
    for (const auto& cache : std::filesystem::directory_iterator(core.path() / "cache", ignored)) {
      const auto level = number_after(cache.path() / "level");
      const auto kibibytes = number_after(cache.path() / "size");
      if (!level || !kibibytes) continue;
      caches[*level][line_after(cache.path() / "shared_cpu_list")] = *kibibytes * 1024;
    }
  }
  return caches;
}

}  // namespace

std::string processor_name(const path& root) {
  const std::string field = line_after(root / "proc/cpuinfo", "model name");
  const std::size_t start = field.find_first_not_of(" \t:");
  return start == std::string::npos ? "unknown CPU" : field.substr(start);
}

std::int64_t last_level_cache_bytes(const path& root) {
  const CachesByLevel caches = caches_of(root);
  if (caches.empty()) return 0;
  std::int64_t total = 0;
  for (const auto& [sharers, bytes] : caches.rbegin()->second) total += bytes;
  return total;
}

std::int64_t level2_cache_bytes(int threads, const path& root) {
  CachesByLevel caches = caches_of(root);
  std::int64_t total = 0;
  for (const auto& [sharers, bytes] : caches[2]) {
    if (threads-- > 0) total += bytes;
  }
  return total;
}

std::optional<int> core_quota(const path& root) {
  std::vector<std::string> limits;
  for (const path& group : control_groups(root, "cpu")) {
    limits.push_back(line_after(group / "cpu.cfs_quota_us") + " " +
                     line_after(group / "cpu.cfs_period_us"));
  }
  for (const path& group : control_groups(root, "")) {
    limits.push_back(line_after(group / "cpu.max"));
  }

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
  for (const path& group : control_groups(root, "memory")) {
    apply_limit(group / "memory.limit_in_bytes", "total_rss ");
  }
  for (const path& group : control_groups(root, "")) {
    for (const char* limit : {"memory.max", "memory.high"}) apply_limit(group / limit, "anon ");
  }
  return std::max<std::int64_t>(0, available);
}

}  // namespace layer_bench
