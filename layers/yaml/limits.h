#pragma once

#include <cstdint>
#include <string>

namespace layer_bench::yaml {

// What keeps a small file from becoming endless or huge: see docs/networks.md.
constexpr std::size_t kMaxTextBytes = std::size_t{32} << 20U;
constexpr std::int64_t kMaxNodes = 2'000'000;
constexpr int kMaxDepth = 64;  // of YAML, of blocks, and of an expression
constexpr std::int64_t kMaxEntries = 100'000;
constexpr std::int64_t kMaxTensors = 300'000;
constexpr std::int64_t kMaxLinks = 1'000'000;    // from a tensor to a layer or block that reads it
constexpr std::int64_t kMaxValueSize = 200'000;  // elements and letters of a ValueBudget

// Throws LocatedError if the text, with its aliases written out, would be too large, too deep or
// endless. It builds nothing, and so needs little memory. Throws YAML::Exception for what is not
// YAML.
void check_expansion(const std::string& text, const std::string& origin);

}  // namespace layer_bench::yaml
