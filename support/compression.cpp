#include "support/compression.h"

#include <zlib.h>

#include <algorithm>

#include "support/errors.h"

namespace layer_bench {
namespace {

const Bytef* bytes_of(std::string_view text) { return reinterpret_cast<const Bytef*>(text.data()); }

}  // namespace

std::string compressed(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string bytes(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(bytes.data()), &size, bytes_of(text), text.size()) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  bytes.resize(size);
  return bytes;
}

std::string decompressed(std::string_view bytes, std::size_t text_size) {
  constexpr std::size_t kMostBytes = std::size_t{2} << 30U;
  std::string text(std::min(text_size, kMostBytes), '\0');
  uLongf size = text.size();
  const int status =
      uncompress(reinterpret_cast<Bytef*>(text.data()), &size, bytes_of(bytes), bytes.size());
  if (status != Z_OK || size != text_size) throw InputError("a compressed run is damaged");
  return text;
}

std::uint32_t checksum(std::string_view bytes, std::uint32_t before) {
  return crc32_z(before, bytes_of(bytes), bytes.size());
}

}  // namespace layer_bench
