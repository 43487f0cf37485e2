#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace layer_bench {

std::string compressed(std::string_view text);
std::string decompressed(std::string_view bytes, std::size_t text_size);

// CRC-32, going on from that of the bytes before.
std::uint32_t checksum(std::string_view bytes, std::uint32_t before = 0);

}  // namespace layer_bench
