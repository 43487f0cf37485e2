#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

// What Linux says about this machine. Tests give another `root` to read from.
namespace layer_bench {

constexpr std::int64_t kCacheLine = 64;

std::string processor_name(const std::filesystem::path& root = "/");

// Summed over the sockets and core complexes; 0 if unknown.
std::int64_t last_level_cache_bytes(const std::filesystem::path& root = "/");

// Of the cores that so many threads can have; 0 if unknown.
std::int64_t level2_cache_bytes(int threads, const std::filesystem::path& root = "/");

// How many whole cores the process's control groups let it keep busy, if they limit that.
std::optional<int> core_quota(const std::filesystem::path& root = "/");

// What the process can still allocate without swapping or being killed.
std::int64_t available_memory(const std::filesystem::path& root = "/");

}  // namespace layer_bench
