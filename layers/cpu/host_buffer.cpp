#include "layers/cpu/host_buffer.h"

#include <sys/mman.h>

#include <algorithm>

namespace layer_bench::cpu {
namespace {

constexpr std::int64_t kPage = 4096;
constexpr std::int64_t kHugePage = std::int64_t{2} << 20U;
// oneDNN's kernels reach a row's tail with a masked vector that may begin before the buffer, or end
// after it. Some masked stores fault on an unmapped page even if they write nothing there.
constexpr std::size_t kMargin = 4096;

}  // namespace

void HostBuffer::Unmap::operator()(void* start) const { munmap(start, bytes); }

HostBuffer::HostBuffer(std::int64_t bytes) : mapping_(nullptr, {0}) {
  const bool wants_huge_pages = bytes >= kHugePage / 8;
  const std::size_t alignment = wants_huge_pages ? kHugePage : 1;
  const std::size_t rounded = (bytes + alignment - 1) / alignment * alignment;
  std::size_t space = rounded + alignment;
  const std::size_t mapped = space + (2 * kMargin);
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    throw Unsupported("the system refused " + bytes_text(bytes) + " of memory");
  }
  mapping_ = {start, {mapped}};
  start = static_cast<std::byte*>(start) + kMargin;
  std::align(alignment, rounded, start, space);
  if (wants_huge_pages) madvise(start, rounded, MADV_HUGEPAGE);  // only advice, so it may fail
  memory_ = {static_cast<std::byte*>(start), static_cast<std::size_t>(bytes)};
  // The system gives zeros. See `fill` for why the threads ask for them now.
#pragma omp parallel for schedule(static)
  for (std::int64_t offset = 0; offset < bytes; offset += kHugePage) {
    const std::int64_t end = std::min(bytes, offset + kHugePage);
    for (std::int64_t page = offset; page < end; page += kPage) memory_[page] = std::byte{0};
  }
}

void HostBuffer::write(std::int64_t offset, std::span<const std::byte> source) {
  std::ranges::copy(source, memory_.begin() + offset);
}

void HostBuffer::read(std::int64_t offset, std::span<std::byte> destination) const {
  std::ranges::copy(memory_.subspan(offset, destination.size()), destination.begin());
}

// In parallel, so that on a NUMA machine each page lands near a thread that will use it.
void HostBuffer::fill(std::byte value) {
  const std::int64_t size = bytes();
#pragma omp parallel for schedule(static)
  for (std::int64_t offset = 0; offset < size; offset += kHugePage) {
    std::ranges::fill(memory_.subspan(offset, std::min(kHugePage, size - offset)), value);
  }
}

}  // namespace layer_bench::cpu
