#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Files of results, as people keep them.
namespace layer_bench {

// The text of a file that may be gzipped, or in UTF-16, as UTF-8 with no byte order mark. Of a gzip
// that was cut off, what there is. Throws InputError.
std::string read_stored_file(const std::string& path);

std::string compressed(std::string_view text);
std::string decompressed(std::string_view bytes, std::size_t text_size);

// CRC-32, going on from that of the bytes before.
std::uint32_t checksum(std::string_view bytes, std::uint32_t before = 0);

}  // namespace layer_bench
