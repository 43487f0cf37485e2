#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/value.h"

// The columns that PyTorch's profiler has had, and their cells.
namespace layer_bench::torch {

enum class Type : std::uint8_t { kName, kPercent, kTime, kSize, kCount, kFlops, kShapes, kSource };

struct Column {
  std::string name;  // today's
  Type type = Type::kName;
  double scale = 1;  // of flops

  const char* unit() const;
};

using Words = std::span<const std::string_view>;

// Takes the column whose heading the words start with.
std::optional<Column> take_column(Words& words);

// Takes a cell of that column: "8.923ms" gives microseconds, "1.50 Kb" bytes, and "NaN" an unknown.
// None if the words start with no such cell.
std::optional<Value> take_cell(Words& words, const Column& column);

// From the start of the first to the end of the last. They must be of one line.
std::string text_of(Words words);

}  // namespace layer_bench::torch
