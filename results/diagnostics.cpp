#include "results/diagnostics.h"

#include <algorithm>
#include <map>

#include "results/figures.h"
#include "support/statistics.h"
#include "support/text.h"

namespace layer_bench {
namespace {

Value if_measured(const Figure& figure) { return figure.is_modelled ? Value() : figure.value; }

// "1x3x224x224 64x3x7x7"
std::string shapes_text(const Value& shapes) {
  std::vector<std::string> parts;
  for (const Value& shape : shapes.items()) {
    std::vector<std::string> sizes;
    for (const Value& size : shape.items()) sizes.push_back(size.text());
    parts.push_back(join(sizes, "x"));
  }
  return join(parts, " ");
}

Value versions_of(const Row& row, const Record& context) {
  if (const Value* versions = find_field(context, "versions")) return *versions;
  Record versions;
  for (const auto& [library, key] : {std::pair{"cuDNN", "cudnn_version"},
                                     {"cuBLAS", "cublas_version"},
                                     {"CUDA", "cuda_runtime_version"},
                                     {"driver", "cuda_driver_version"}}) {
    const std::string version = text_in_counter_name(row, key);
    if (!version.empty()) versions.emplace_back(library, version);
  }
  return versions;
}

std::optional<bool> is_memory_bound(const Row& row) {
  const std::optional<double> flag = row.counter("memory_bound");
  return flag ? std::optional(*flag != 0) : std::nullopt;
}

}  // namespace

Record diagnostics_of(const Row& row, const Record& context) {
  std::vector<std::string> names;
  for (const KernelFields& kernel : row.layer.kernels) names.push_back(kernel.name);
  const std::string kernels = join(names, "+");
  const std::string engine = row.layer.engine.empty() ? kernels : row.layer.engine;
  // The checksum does not cover a user's kernel in Python, nor what that imports.
  const bool is_users = value_of(row.layer.others, "kernel").as<std::string>() != nullptr;
  Record diagnostics{{"engine", engine},
                     {"kernels", kernels == engine ? "" : kernels},
                     {"layout", row.layer.layout},
                     {"shapes", shapes_text(row.layer.input_shapes)},
                     {"attributes", row.layer.attributes},
                     {"dram_bytes", if_measured(Figure::dram_bytes(row))},
                     {"executed_flops", if_measured(Figure::counter(row, "executed_flops"))},
                     {"occupancy", if_measured(Figure::counter(row, "achieved_occupancy"))},
                     {"clock_hz", row.layer.sm_clock_hz},
                     {"calls", row.layer.calls > 1 ? Value(row.layer.calls) : Value()},
                     {"memory_bound", is_memory_bound(row)},
                     {"versions", versions_of(row, context)},
                     {"environment", value_of(context, "environment")},
                     {"libraries", is_users ? Value() : value_of(context, "library_checksum")}};
  std::erase_if(diagnostics, [](const auto& diagnostic) {
    return diagnostic.second.is_unknown() || diagnostic.second == "" ||
           diagnostic.second == Record();
  });
  diagnostics.shrink_to_fit();
  return diagnostics;
}

std::string signature_of(const Value& input_shapes, const Value& attributes) {
  return signature_of(Record{{"shapes", shapes_text(input_shapes)}, {"attributes", attributes}});
}

std::string signature_of(const Record& diagnostics) {
  std::string text = field_text(diagnostics, "shapes");
  for (const auto& [key, value] : value_of(diagnostics, "attributes").fields()) {
    text += " " + key + ":" + value.text();
  }
  return text;
}

Record typical_diagnostics(std::span<const Record> of_each_row) {
  std::map<std::string, int> votes;
  for (const Record& diagnostics : of_each_row) ++votes[field_text(diagnostics, "engine")];
  Record typical = *std::ranges::max_element(of_each_row, {}, [&](const Record& diagnostics) {
    return votes[field_text(diagnostics, "engine")];
  });
  for (auto& [name, value] : typical) {
    if (!value.as_number()) continue;
    std::vector<double> numbers;
    for (const Record& diagnostics : of_each_row) {
      if (const auto number = value_of(diagnostics, name).as_number()) {
        numbers.push_back(*number);
      }
    }
    value = rounded(median(numbers), name == "occupancy" ? 2 : 3);
  }
  return typical;
}

std::string text_in_counter_name(const Row& row, const std::string& key) {
  const std::string start = key + ":";
  for (const auto& [name, value] : row.counters) {
    if (name.starts_with(start)) return name.substr(start.size());
  }
  return "";
}

}  // namespace layer_bench
