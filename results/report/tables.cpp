#include "results/report/tables.h"

#include <array>

namespace layer_bench {

std::span<const TableKind> table_kinds() {
  static constexpr std::array kKinds{
      TableKind{"cases", "Cases", cases_table},
      TableKind{"layers", "Layers and memory", layers_table},
      TableKind{"kernels", "Kernels", kernels_table},
      TableKind{"layer-kernels", "Kernels by layer", layer_kernels_table},
      TableKind{"kernel-names", "Kernels by name", kernel_names_table},
      TableKind{"operators", "Operators", operators_table},
      TableKind{"modules", "Modules", modules_table},
      TableKind{"types", "Types", types_table},
      TableKind{"model", "Model", model_table}};
  return kKinds;
}

const TableKind& table_kind(const std::string& name) {
  std::vector<std::string> names;
  for (const TableKind& kind : table_kinds()) {
    if (kind.name == name) return kind;
    names.emplace_back(kind.name);
  }
  throw InputError("--table: " + unknown_word("table", name, names));
}

}  // namespace layer_bench
