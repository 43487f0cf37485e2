#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "layers/dtype.h"

// The loops that one thread runs to find a CPU's peaks.
namespace layer_bench {

constexpr std::size_t kProbeBlock = 4096;

// Multiplies and adds in registers, and returns its flops.
using ArithmeticLoop = double (*)(std::int64_t steps);
// Streams through whole, aligned blocks of memory, and returns the bytes read and written.
using MemoryLoop = double (*)(std::span<std::byte> memory);

struct ProbeLoops {
  const char* instruction_set = "";
  std::map<DType, ArithmeticLoop> arithmetic;
  MemoryLoop read = nullptr;
  MemoryLoop write = nullptr;
  MemoryLoop update = nullptr;      // in place
  MemoryLoop copy = nullptr;        // from one half to the other
  std::vector<DType> narrow_types;  // without those of matrix units (AMX), which have no probe
};

// For the widest vectors that this processor has.
ProbeLoops widest_probe_loops();

// Issues as many integer instructions as a core can. It takes up to twice as long while another
// thread shares the core, as a neighbour's may on a virtual machine.
void count_in_registers(std::int64_t steps);

}  // namespace layer_bench
